"""What a build gives, and how an edit of numbers is carried into it without building again."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.diagnostics import Diagnostic
from polyglot.project.settings import PackageSpec
lazy from polyglot.packing.retuning import retune
lazy from polyglot.runtime.columns import Dataset
lazy from polyglot.runtime.container import Kind
lazy from polyglot.runtime.image import Image, KnownSchema, read_image
lazy from polyglot.runtime.unpacking import unpack
lazy from polyglot.sources.edits import Retuned


class BuildResult(Struct, frozen=True, kw_only=True, dict=True):
    buffers: Mapping[str, bytearray]
    """Each package, by its name."""
    warnings: tuple[Diagnostic, ...]
    schema: ir.Schema
    """The run-time schema."""
    datasets: Mapping[str, Dataset]
    """What each package holds, as columns."""
    specs: Mapping[str, PackageSpec | None]
    """None stands for everything."""
    depends: Mapping[str, tuple[str, ...]]
    """For each package, all that must be opened with it, each after its own dependencies."""
    stepped: frozenset[str] = frozenset()
    """The paths of the objects that build steps changed or added."""
    files: Mapping[str, Path] = {}
    """Where each package is, if an output folder was given."""
    patches: Mapping[str, Path] = {}
    """With `patch_from`, where the patch of each package that has changed is."""

    @cached_property
    def packages(self) -> Mapping[str, bytes]:
        """Copies of `buffers` that cannot change."""
        return {name: bytes(buffer) for name, buffer in self.buffers.items()}

    def count(self, package: str) -> int:
        """How many objects a package holds."""
        sections = _image(self.buffers[package], self.schema).sections
        return sum(section.count for section in sections if section.kind == Kind.OBJECTS)

    def retuned(self, objects: Mapping[str, Retuned]) -> BuildResult:
        if not objects:
            return self
        known = KnownSchema(ir.encode_schema(self.schema), self.schema)
        buffers = {name: retune(buffer, known, objects) for name, buffer in self.buffers.items()}
        return replace(self, buffers=buffers, datasets=Unpacked(buffers, self.schema))


class Unpacked(Mapping[str, "Dataset"]):
    """Each package's columns, read back from its bytes when they are asked for."""

    def __init__(self, buffers: Mapping[str, bytearray], schema: ir.Schema) -> None:
        self._buffers = buffers
        self._schema = schema

    def __getitem__(self, name: str) -> Dataset:
        return unpack(_image(self._buffers[name], self._schema))

    def __iter__(self) -> Iterator[str]:
        return iter(self._buffers)

    def __len__(self) -> int:
        return len(self._buffers)


def _image(package: bytearray, schema: ir.Schema) -> Image:
    return read_image(package, known=KnownSchema(ir.encode_schema(schema), schema), trusted=True)


class Reliance(Struct):
    """What a build or a check has looked at, beyond what the schema says of each object on its own."""

    files: set[str] = set()
    """The tables, resources, assets and translations."""
    paths: set[str] = set()
    """The objects that build steps ran on, or read."""
    everything: bool = False
    """Rules, and functions that declare packages, may read any object."""

    def allows(self, objects: Mapping[str, Retuned], diagnostics: Iterable[Diagnostic], folder: Path) -> bool:
        """Whether the outcome stands, but for the new numbers. A diagnostic in an edited file may have moved."""
        if not objects:
            return True
        owners = {folder / one.owner for one in objects.values()}
        return not self.everything and self.paths.isdisjoint(objects) and not _lie_in(diagnostics, owners)


def _lie_in(diagnostics: Iterable[Diagnostic], stems: Collection[Path]) -> bool:
    places = {one.location.file for whole in diagnostics for one in (whole, *whole.notes) if one.location}
    return any(Path(file.rpartition(".")[0]) in stems for file in places)
