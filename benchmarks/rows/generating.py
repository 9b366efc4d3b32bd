"""From a large schema to code in three languages, as a whole process."""

import re
import shutil
from functools import partial
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from benchmarks.commands import sandbox
from benchmarks.peers.modules import write_modules
from benchmarks.peers.tools import flatc
from benchmarks.processes import run
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, Sides, race
from benchmarks.workload import Workload
from polyglot.project.loading import load_project, load_schema


def _measure(workload: Workload, *, after_edit: bool) -> Result:
    with sandbox("generate") as box:
        project = shutil.copytree(workload.folder, box.folder / "project")
        schema = load_schema(load_project(project))
        modules = write_modules(schema, box.folder / "fbs")
        sides: Sides = {
            OURS: partial(box.polyglot, "generate", project, "--out", box.out),
            "flatc": partial(run, [flatc(), "--cpp", "--csharp", "--python", "-o", box.peer_out, *modules]),
        }
        edited = modules[len(modules) // 2]
        edits = count()

        def edit(side: str) -> None:
            """Gives the file's last struct one more field."""
            if side == OURS:
                _extend(project / "schemas" / f"{edited.stem}.typedef", f"    i32 Added{next(edits)}\n")
            else:
                _extend(edited, f"  added{next(edits)}: int32;\n")

        if after_edit:
            for work in sides.values():
                work()
        samples = race(sides, workload.settings.seconds, edit if after_edit else box.forget)
        names = {struct.name for struct in schema.structs}
        declared = [_classes(names, folder) for folder in (box.out, box.peer_out)]
    return result_of(workload.name, [replace(one, checksum=n) for one, n in zip(samples, declared, strict=True)])


def _extend(file: Path, line: str) -> None:
    before, brace, after = file.read_text().rpartition("}")
    file.write_text(before + line + brace + after)


def _classes(names: set[str], out: Path) -> str:
    """How many of the structs are named in each language's output."""
    wanted = {name.lower() for name in names}
    found = []
    for pattern in ("*.h*", "*.cs", "*.py"):
        text = " ".join(file.read_text(encoding="utf-8") for file in out.rglob(pattern)).lower()
        found.append(len(wanted & set(re.findall(r"\w+", text))))
    return " ".join(map(str, found))


ROWS = [
    Row("generate", "1,000 types, three languages", 0.4, ["types"], partial(_measure, after_edit=False)),
    Row("generate.edit", "the same after one edit", 1, ["types"], partial(_measure, after_edit=True)),
]
