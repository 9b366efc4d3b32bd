"""The sample project's code, and a sound file of each kind that a reader takes."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

import polyglot
from polyglot.conformance.python.player import Operation, Stage
from polyglot.conformance.python.witness import import_generated
from polyglot.files import write_files
from polyglot.runtime.saving.documents import Record
from polyglot.targets.rendering import Job

PROJECT = Path(__file__).parent / "project"

type _Edits = Mapping[str, Sequence[tuple[str, str]]]

_OTHER_SCHEMA: _Edits = {
    "schemas/sample.typedef": [
        ("Calm, Angry,", "Sad, Angry, Calm,"),
        ("Low = 1, High = 65536", "Low = 4, High = 2, Gone = 1"),
        ("u8 Byte; i64 Long;", "bigint Long; f64 Byte;"),
        ("i8 I8; u16 U16; i32 I32;", "fixed I32; i64? I8; string Gone; [alias(U16)] f32 Wide;"),
        ("name Name; loctext Title;", "string Name; name Title;"),
        ("string?[2] Pair", "name?[2] Pair"),
        ("map<name, ptr Shape>", "map<string, ptr Shape>"),
        ("u16[][] Grid", "u8[2] Gone; i32[][] Grid"),
        ("[index] i16 Rank", "i32 Rank"),
        ("[key] u16 Id", "[key] i64 Id"),
        ("Special : Row { file File }", "Special : Row { file File }\nRare : Special { bool Shiny }"),
    ],
    "data/objs/special.json": [("Special", "Rare")],
}
_SMALL_CHANGE: _Edits = {"data/rows.csv": [("3,2.5", "4,2.5")], "data/notes.csv": [("zebra", "yak")]}
_MORE_ROWS: _Edits = {
    "data/rows.csv": [("bow,", "".join(f"r{n},{n * 7 % 11},,t{n},1\n" for n in range(24)) + "bow,")],
    "data/numbers.csv": [("700", "9\n700")],
}
_CHANGES: Sequence[Sequence[Operation]] = (
    [("set", 0, "Turn", 7), ("set", 1, "Health", -1), ("insert", 1, "Log", 0, 0.5)],
    [("remove", 0, "Queue", 0), ("put", 0, "Parts", "9", Record(Label="nine"))],
    [("remove", 0, "Units", "ann"), ("insert", 0, "Queue", 1, 2), ("new", "Hero"), ("set", 1, "Pet", 6)],
)
"""Of the world, which is node 0. The others are numbered parents first: the leader, Ann, her pet, the queue."""
SAVED = {"Values": "values", "Containers": "containers", "World": "world"}
"""The types that have a save, and the path of the object saved."""


class Sample(Struct, frozen=True):
    job: Job
    generated: Path
    """Has a folder for each language."""
    files: Path
    """`NAME.pkg`, `NAME.other.pkg` in another schema, `*.patch` for common.pkg, `*.save`, `world.snapshot`, `*.delta`.

    A patch leads to the package of its name, and each delta follows the snapshot.
    """


def make_sample(folder: Path) -> Sample:
    built = polyglot.build(PROJECT, cache=False)
    job = Job(name="Sample", schema=built.schema)
    polyglot.generate(PROJECT, folder / "generated")
    other = _packages(_OTHER_SCHEMA)
    files = {f"{name}.pkg": package for name, package in built.packages.items()}
    files |= {f"{name}.other.pkg": package for name, package in other.items()}
    files |= {"changed.pkg": _packages(_SMALL_CHANGE)["common"], "grown.pkg": _packages(_MORE_ROWS)["common"]}
    for name in ("changed", "grown", "common.other"):
        files[f"{name}.patch"] = polyglot.patch(files["common.pkg"], files[f"{name}.pkg"])
    module = import_generated(job, folder / "generated/python")
    for number, changes in enumerate(_CHANGES):
        stage = Stage(module)
        for operation in [("package", files["main.pkg"]), ("convert", "world"), ("replicator", 0, [])]:
            _result(stage, operation)
        files |= {f"{path}.save": _result(stage, ("export", name, path, "bytes")) for name, path in SAVED.items()}
        for change in changes:
            _result(stage, change)
        files["world.snapshot"] = _result(stage, ("snapshot", 0))
        files[f"{number}.delta"] = _result(stage, ("delta", 0))
    write_files({folder / "files" / name: content for name, content in files.items()}, durable=False)
    return Sample(job, folder / "generated", folder / "files")


def _packages(edits: _Edits) -> Mapping[str, bytes]:
    with TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(PROJECT, Path(scratch, "project")))
        for name, replacements in edits.items():
            text = (project / name).read_text("utf-8")
            for old, new in replacements:
                assert old in text, old
                text = text.replace(old, new, 1)
            (project / name).write_text(text, "utf-8")
        return polyglot.build(project, cache=False).packages


def _result(stage: Stage, operation: Operation) -> bytes:
    """Empty unless the operation gives bytes."""
    [entry] = stage.perform(operation)
    assert entry[0] == "ok", (operation, entry)
    return entry[1] if isinstance(entry[1], bytes) else b""
