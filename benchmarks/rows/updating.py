"""Opening with a small patch, and opening a package of another schema, beside protobuf's parse of the same data."""

from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.peers.data import peer_code, peer_data
from benchmarks.programs.cpp import run_cpp_update
from benchmarks.programs.python import run_script
from benchmarks.rendering import render
from benchmarks.results import Result, result_of
from benchmarks.rows.row import DATA, Row
from benchmarks.timing import Sample, parse_samples
from benchmarks.updates import update_inputs
from benchmarks.workload import Workload

type Program = Callable[[Workload, str], Sequence[Sample]]


def update_rows(language: str, program: Program, target: float | None) -> list[Row]:
    """The program times the sides Polyglot, protobuf and copy, for the operation `patch` or `convert`."""
    works = {"patch": "open and apply a small patch", "convert": "open and convert another schema"}
    return [
        Row(f"{language}.{name}", work, target, DATA, partial(_measure, program, name)) for name, work in works.items()
    ]


def _measure(program: Program, operation: str, workload: Workload) -> Result:
    """A plain copy of the bytes reads nothing, so it is no peer. Its time is kept beside the peer's."""
    samples = program(workload, operation)
    result = result_of(workload.name, [sample for sample in samples if sample.side != "copy"])
    result.peers |= {sample.side: sample.value for sample in samples if sample.side == "copy"}
    return result


def _run_python(workload: Workload, operation: str) -> list[Sample]:
    source = render("python/updates.py", shapes=workload.shapes, job=workload.job)
    inputs = (update_inputs(workload), peer_data(workload), str(workload.settings.seconds))
    paths = (workload.generated("python"), peer_code(workload) / "python")
    return parse_samples(run_script(source, paths, *inputs, operation))


ROWS = [*update_rows("cpp", run_cpp_update, 2), *update_rows("py", _run_python, None)]
