"""One Python program for each workload, run in a process of its own."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.peers.data import peer_code, peer_data
from benchmarks.processes import run
from benchmarks.rendering import render
from benchmarks.timing import OURS, Sample, parse_samples
from benchmarks.workload import Workload


def run_python(workload: Workload, operation: str, peers: list[str]) -> list[Sample]:
    source = render("python/sides.py", shapes=workload.shapes, job=workload.job)
    inputs = (workload.package, peer_data(workload), str(workload.settings.seconds))
    paths = (workload.generated("python"), peer_code(workload) / "python")
    return parse_samples(run_script(source, paths, *inputs, operation, OURS, *peers))


def flatbuffers_digest(workload: Workload, file: Path) -> str:
    """What `package_digest` gives, read from a FlatBuffers file."""
    source = render("python/flatbuffers_digest.py", table=workload.shapes.largest)
    return run_script(source, [peer_code(workload) / "python"], file)


def run_script(source: str, paths: Iterable[Path], *arguments: str | Path) -> str:
    """The script can import from `paths`, and from the benchmarks."""
    search = os.pathsep.join(map(str, (*paths, Path(__file__).parents[2])))
    return run([sys.executable, "-P", "-c", source, *arguments], environment=os.environ | {"PYTHONPATH": search})
