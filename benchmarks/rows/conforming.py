"""The conformance harness, beside the least that a check through pythonnet could cost."""

from benchmarks.cache import cached
from benchmarks.programs.python import run_script
from benchmarks.rendering import render
from benchmarks.results import Result, result_of
from benchmarks.rows.row import LARGE_DATA, Row
from benchmarks.timing import parse_samples
from benchmarks.workload import Workload
from polyglot.conformance.csharp.toolchain import compile_csharp


def _measure(workload: Workload) -> Result:
    csharp, python = workload.generated("csharp"), workload.generated("python")
    library = cached(
        f"cs-library/{workload.name}",
        [csharp],
        lambda folder: compile_csharp(csharp.rglob("*.cs"), folder / "Generated.dll"),
    )
    source = render("python/conform.py", shapes=workload.shapes, job=workload.job)
    inputs = (workload.package, library / "Generated.dll", python, csharp, str(workload.settings.seconds))
    return result_of(workload.name, parse_samples(run_script(source, [], *inputs)))


ROWS = [Row("conform", "compare Python with .NET", 0.33, LARGE_DATA, _measure)]
