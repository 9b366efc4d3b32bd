"""From source data to a package, as a whole process."""

import re
import shutil
import sys
from functools import partial
from itertools import count

from msgspec.structs import replace

from benchmarks.cache import digest
from benchmarks.commands import sandbox
from benchmarks.peers.data import flatc_binary, peer_code, peer_data
from benchmarks.processes import run
from benchmarks.programs.python import flatbuffers_digest
from benchmarks.rendering import render
from benchmarks.results import Result, result_of
from benchmarks.rows.row import LARGE_DATA, Row
from benchmarks.timing import OURS, Sides, race
from benchmarks.workload import Workload, package_digest

_MOST_MEMORY = {"items": 5}
"""In multiples of the input's size."""


def _table(workload: Workload) -> Result:
    with sandbox("build") as box:
        build = ("build", workload.folder, "--out", box.out)
        flatc = flatc_binary(peer_code(workload), peer_data(workload), box.peer_out)
        sides: Sides = {OURS: partial(box.polyglot, *build), "flatc": partial(run, flatc)}
        ours, theirs = race(sides, workload.settings.seconds, box.forget)
        ours = replace(ours, checksum=package_digest(workload, box.out / "main.pkg"))
        theirs = replace(theirs, checksum=flatbuffers_digest(workload, box.peer_out / "rows.bin"))
        result = result_of(workload.name, [ours, theirs])
        box.forget()
        result.peak_memory = box.peak_memory(*build)
    result.input_size = sum(file.stat().st_size for file in (workload.folder / "data").iterdir())
    if (factor := result.peak_memory / result.input_size) > _MOST_MEMORY.get(workload.name, factor):
        result.faults.append(f"peak memory is {factor:.1f} times the input")
    return result


def _files(workload: Workload) -> Result:
    with sandbox("build") as box:
        loop = render("python/load_files.py", probe=workload.shapes.largest.probe.name)
        sides: Sides = {
            OURS: partial(box.polyglot, "build", workload.folder, "--out", box.out),
            "json.loads": partial(run, [sys.executable, "-c", loop, workload.folder / "data/objs"]),
        }
        ours, theirs = race(sides, workload.settings.seconds, box.forget)
        ours = replace(ours, checksum=package_digest(workload, box.out / "main.pkg"))
    return result_of(workload.name, [ours, theirs])


def _edit(workload: Workload) -> Result:
    with sandbox("build") as box:
        project = shutil.copytree(workload.folder, box.folder / "project")
        files, numbers = sorted((project / "data/objs").rglob("*.json")), count()
        probe = re.compile(rf'("{workload.shapes.largest.probe.name}": )[0-9]+')
        full = partial(box.polyglot, "build", project, "--out", box.peer_out, "--no-cache")
        again = partial(box.polyglot, "build", project, "--out", box.out)

        def edit(side: str) -> None:
            if side == OURS:
                number = next(numbers)
                file = files[number * 7919 % len(files)]
                file.write_text(probe.sub(rf"\g<1>{number % 100}", file.read_text("utf-8"), 1), "utf-8")
            else:
                box.forget(side)

        full()
        again()
        ours, theirs = race({OURS: again, "our full build": full}, workload.settings.seconds, edit)
        # One side may have had more rounds than the other.
        again()
        full()
        ours = replace(ours, checksum=digest([box.out]))
        theirs = replace(theirs, checksum=digest([box.peer_out]))
    return result_of(workload.name, [ours, theirs])


ROWS = [
    Row("build.table", "rows to a package", 2, LARGE_DATA, _table),
    Row("build.files", "50,000 files to a package", 0.8, ["files"], _files),
    Row("build.edit", "rebuild after a number in one of 50,000 files changes", 3, ["files"], _edit),
]
