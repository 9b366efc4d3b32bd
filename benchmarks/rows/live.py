"""From saving a file to a running program seeing the change."""

import json
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

from msgspec.structs import replace

from benchmarks.commands import sandbox
from benchmarks.peers.tools import cpp_compiler
from benchmarks.processes import BenchmarkError
from benchmarks.programs.cpp import FLAGS
from benchmarks.rendering import TEMPLATES
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, Sample, race
from benchmarks.workload import POLYGLOT, Workload
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program
from polyglot.runtime.image import read_image

_EDITS = 9


def _edit(workload: Workload) -> Result:
    """Ours is the median of edits to a number, each in another file and after a pause, as a C++ program sees them."""
    source = {"live.cpp": (TEMPLATES / "cpp/live.cpp").read_text()}
    program = compile_program(source, workload.generated("cpp"), Toolchain([cpp_compiler()], [*FLAGS, "-pthread"]))
    with sandbox("build") as box:
        project = shutil.copytree(workload.folder, box.folder / "project")
        files = sorted((objects := project / "data/objs").rglob("*.json"))
        times = []
        with (
            _running(*POLYGLOT, "serve", project, "--port", "0") as server,
            _running(program, workload.package, _last_word(server)) as game,
        ):
            checksum = _last_word(game)
            for file in files[:: max(1, len(files) // _EDITS)][:_EDITS]:
                content = json.loads(file.read_bytes())
                content["data"]["Level"] = level = content["data"]["Level"] % 50 + 1
                time.sleep(workload.settings.seconds)
                print(file.relative_to(objects).with_suffix("").as_posix(), level, file=game.stdin, flush=True)
                start = time.perf_counter()
                file.write_text(json.dumps(content, indent=2), "utf-8")
                checksum = _last_word(game)
                times.append(time.perf_counter() - start)
        build = partial(box.polyglot, "build", project, "--out", box.out, "--no-cache")
        [full] = race({"our full build": build}, workload.settings.seconds, lambda _: box.forget())
        full = replace(full, checksum=str(read_image((box.out / "main.pkg").read_bytes()).checksum))
    return result_of(workload.name, [Sample(OURS, statistics.median(times), checksum), full])


@contextmanager
def _running(*command: str | Path) -> Iterator[Popen[str]]:
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def _last_word(process: Popen[str]) -> str:
    """Of its next line."""
    if not (process.stdout and (line := process.stdout.readline())):
        raise BenchmarkError(f"{process.args!r} ended early")
    return str(line.split()[-1])


ROWS = [Row("live.edit", "saving one of 50,000 files to a C++ program seeing it", 30, ["files"], _edit)]
