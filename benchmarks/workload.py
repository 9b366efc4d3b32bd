"""A workload on disk, and what Polyglot makes of it."""

import sys
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

import polyglot
from benchmarks import workloads
from benchmarks.cache import cached, digest
from benchmarks.peers.shapes import Shapes, shapes_of
from benchmarks.processes import run
from polyglot.project.loading import load_project
from polyglot.resources import bundled
from polyglot.runtime.columns import Dataset, Numbers, join
from polyglot.runtime.image import read_image
from polyglot.runtime.unpacking import unpack
from polyglot.targets.rendering import Job

POLYGLOT = (sys.executable, "-m", "polyglot")


class Settings(Struct, frozen=True, kw_only=True):
    seed: int = 1
    scale: float = 1
    """Multiplies the size of every generated workload."""
    seconds: float = 1
    """How long a row goes on timing one workload, once it has had its least number of rounds."""
    pokedex: Path = Path(__file__).absolute().parents[2] / "shared/pokedex"


class Workload:
    """Everything here is made on first use, and cached on disk."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings

    @property
    def exists(self) -> bool:
        return self.name in workloads.GENERATED or (self.settings.pokedex / "polyglot.toml").is_file()

    @cached_property
    def folder(self) -> Path:
        """The project. Nothing may be written into it."""
        if self.name not in workloads.GENERATED:
            return self.settings.pokedex.absolute()
        scale, seed = self.settings.scale, self.settings.seed
        return cached(
            f"workloads/{self.name}",
            [Path(workloads.__file__).parent, f"{scale:g} {seed}"],
            lambda folder: workloads.write_workload(self.name, folder, scale=scale, seed=seed),
        )

    @cached_property
    def package(self) -> Path:
        return self._output("package", "build") / "main.pkg"

    def generated(self, language: str) -> Path:
        """The code for one language."""
        return self._output(language, "generate", "--lang", language) / language

    @cached_property
    def job(self) -> Job:
        """The project's name and run-time schema."""
        return Job(name=load_project(self.folder).name, schema=read_image(self.package.read_bytes()).schema)

    @cached_property
    def shapes(self) -> Shapes:
        dataset = read_dataset(self.package)
        return shapes_of(self.job.schema, {objects.struct: len(objects.records) for objects in dataset.objects})

    def _output(self, name: str, *command: str) -> Path:
        # A generated workload's folder is already named after its content.
        content = str(self.folder) if self.name in workloads.GENERATED else self.folder
        return cached(
            f"{name}/{self.name}",
            [content, _product()],
            lambda out: run([*POLYGLOT, *command, self.folder, "--out", out]),
        )


def read_dataset(package: Path) -> Dataset:
    return unpack(read_image(package.read_bytes()))


def package_digest(workload: Workload, package: Path) -> str:
    """The number of rows in the largest table, and the sum of one field: the checksum of the rows that make a file."""
    table = workload.shapes.largest
    dataset = read_dataset(package)
    parts = [objects.records for objects in dataset.objects if workload.job.schema.is_a(objects.struct, table.name)]
    column = join([records.fields[table.probe.name] for records in parts])
    assert isinstance(column, Numbers)
    return f"{len(column)} {column.values.sum()}"


@cache
def _product() -> str:
    """Changes whenever Polyglot does."""
    return digest([Path(polyglot.__file__).parent, *map(bundled, ("templates", "runtime-cs", "runtime-cpp"))])
