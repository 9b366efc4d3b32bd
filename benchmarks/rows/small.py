"""How long the commands take on a project of ten objects, beside the start of Python itself."""

import sys
from functools import partial

from msgspec.structs import replace

from benchmarks.commands import sandbox
from benchmarks.processes import run
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, Sides, race
from benchmarks.workload import Workload


def _measure(command: str, workload: Workload) -> Result:
    with sandbox("build", "generate") as box:
        out = [] if command in ("check", "dump") else ["--out", str(box.out)]
        subject = workload.package if command == "dump" else workload.folder
        sides: Sides = {
            OURS: partial(box.polyglot, command, subject, *out),
            "python -c pass": partial(run, [sys.executable, "-c", "pass"]),
        }
        samples = race(sides, workload.settings.seconds, box.forget)
    # The peer only shows the floor. It does no work, so there is no checksum to compare.
    return result_of(workload.name, [replace(one, value=one.value * 1000, checksum="") for one in samples], unit="ms")


ROWS = [
    Row(f"small.{command}", f"{command} ten objects", None, ["ten-objects"], partial(_measure, command))
    for command in ("check", "build", "generate", "dump")
]
