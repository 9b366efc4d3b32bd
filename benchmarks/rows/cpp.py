"""Reading from C++."""

from functools import partial

from benchmarks.programs.cpp import run_cpp
from benchmarks.results import Result, result_of
from benchmarks.rows.row import DATA, Row
from benchmarks.workload import Workload


def _measure(operation: str, peers: list[str], workload: Workload) -> Result:
    return result_of(workload.name, run_cpp(workload, operation, peers))


ROWS = [
    Row("cpp.read", "read every field", 2, DATA, partial(_measure, "read", ["FlatBuffers", "Cap'n Proto"])),
    Row("cpp.read-limit", "read every field", 0.9, DATA, partial(_measure, "read", ["plain structs"])),
    Row("cpp.follow", "follow references", 4, DATA, partial(_measure, "follow", ["FlatBuffers"])),
    Row("cpp.find", "look up by string key", 5, DATA, partial(_measure, "find", ["FlatBuffers"])),
    Row("cpp.open", "open with all checks", 2, DATA, partial(_measure, "open", ["FlatBuffers"])),
]
