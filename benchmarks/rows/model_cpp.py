"""Setting a field of a C++ node that has one listener."""

from pathlib import Path

from benchmarks.cache import cached
from benchmarks.peers import tools
from benchmarks.processes import run
from benchmarks.programs.cpp import FLAGS
from benchmarks.rendering import TEMPLATES
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, parse_samples
from benchmarks.workload import Workload
from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.files import write_files
from polyglot.targets import cpp
from polyglot.targets.rendering import Job

_SCHEMA = "Character model { [event, event-storage] i32 Health }"
_SOURCES = [TEMPLATES / "cpp" / name for name in ("model.cpp", "main.cpp")]


def _program() -> Path:
    headers = cpp.generate(Job(name="Sets", schema=ir.select(compile_schema({"sets.typedef": _SCHEMA}))))
    command = [tools.cpp_compiler(), *FLAGS, "-I.", f"-I{tools.boost() / 'include'}"]

    def make(folder: Path) -> None:
        write_files({folder / name: text.encode() for name, text in headers.items()}, durable=False)
        run([*command, *_SOURCES, "-o", "bench"], folder=folder)

    ingredients: list[str | Path] = [*command, *headers.values(), *_SOURCES, TEMPLATES / "cpp/harness.hpp"]
    return cached("cpp-program/model", ingredients, make) / "bench"


def _measure(workload: Workload) -> Result:
    """The program reads no package and no peer's data, so it is given neither."""
    output = run([_program(), "", "", str(workload.settings.seconds), "set", OURS, "Boost.Signals2"])
    return result_of(workload.name, parse_samples(output))


ROWS = [Row("model.cpp", "set a field with one listener", 2, ["ten-objects"], _measure)]
