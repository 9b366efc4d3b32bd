"""The size of a package."""

from benchmarks.peers.data import peer_data
from benchmarks.programs.python import flatbuffers_digest
from benchmarks.results import Result, result_of
from benchmarks.rows.row import DATA, Row
from benchmarks.timing import OURS, Sample
from benchmarks.workload import Workload, package_digest


def _measure(workload: Workload) -> Result:
    ours, theirs = workload.package, peer_data(workload) / "indexed.fb"
    samples = [
        Sample(OURS, ours.stat().st_size, package_digest(workload, ours)),
        Sample("FlatBuffers", theirs.stat().st_size, flatbuffers_digest(workload, theirs)),
    ]
    return result_of(workload.name, samples, unit="bytes")


ROWS = [Row("size", "bytes, indexes included", 1, DATA, _measure)]
