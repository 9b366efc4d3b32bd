"""Reading from Python."""

from functools import partial

from benchmarks.programs.python import run_python
from benchmarks.results import Result, result_of
from benchmarks.rows.row import DATA, Row
from benchmarks.workload import Workload


def _measure(operation: str, peer: str, workload: Workload) -> Result:
    return result_of(workload.name, run_python(workload, operation, [peer]))


ROWS = [
    Row("py.read", "open and read every field", 12, DATA, partial(_measure, "read", "FlatBuffers")),
    Row("py.read-upb", "open and read every field", 1, DATA, partial(_measure, "read", "protobuf")),
    Row("py.column", "open and sum one field", 10, DATA, partial(_measure, "column", "protobuf")),
]
