"""Setting a field of a C# node that has one listener."""

from pathlib import Path

from benchmarks.cache import cached
from benchmarks.processes import run
from benchmarks.programs.csharp import HARNESS, TIERED
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, parse_samples
from benchmarks.workload import Workload
from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.conformance.csharp.toolchain import compile_csharp, find_sdk, run_command
from polyglot.targets.csharp import generate
from polyglot.targets.rendering import Job

_SCHEMA = "Character model { [event, event-storage] i32 Health }"
_SIDES = HARNESS.with_name("Model.cs")


def _program() -> Path:
    files = generate(Job(name="Live", schema=ir.select(compile_schema({"bench.typedef": _SCHEMA}))))

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        compile_csharp([HARNESS, _SIDES, *(folder / name for name in files)], folder / "Bench.exe", program=True)

    return cached("cs-model", [*files.values(), HARNESS, _SIDES], make) / "Bench.exe"


def _measure(workload: Workload) -> Result:
    arguments = ["", "", str(workload.settings.seconds), "set", OURS, "INotifyPropertyChanged"]
    output = run([*run_command(_program()), *arguments], environment=find_sdk().environment | TIERED)
    return result_of(workload.name, parse_samples(output))


ROWS = [Row("model.cs", "set a field with one listener", 1, ["ten-objects"], _measure)]
