"""From saving a file to a running program seeing the change."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from benchmarks.commands import sandbox
from benchmarks.processes import BenchmarkError
from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, Sample, race
from benchmarks.workload import POLYGLOT, Workload
from polyglot.runtime.live import Live
from polyglot.targets.python import load

_EDITS = 9
_PAUSE_SECONDS = 1
"""As between a person's saves, the server has time to check the whole project."""
_PATIENCE_SECONDS = 120


def _edit(workload: Workload) -> Result:
    """Ours is the median edit, each to another file. The program is the Python client, which is the slowest."""
    with sandbox("build") as box:
        project = Path(shutil.copytree(workload.folder, box.folder / "project"))
        objects = project / "data/objs"
        files = sorted(objects.rglob("*.json"))
        code = load(workload.job)
        times = []
        with _serving(project) as url, Live(code.open(workload.package), url) as live:
            deadline = time.monotonic() + _PATIENCE_SECONDS

            def wait(seconds: float) -> None:
                if time.monotonic() > deadline:
                    raise BenchmarkError(f"the program saw no update: {live.message}")
                time.sleep(seconds)
                live.poll()

            while not live.connected:
                wait(0.1)
            for file in files[:: max(1, len(files) // _EDITS)][:_EDITS]:
                wait(min(_PAUSE_SECONDS, 2 * workload.settings.seconds))
                path = file.relative_to(objects).with_suffix("").as_posix()
                content = json.loads(file.read_bytes())
                content["data"]["Level"] = level = content["data"]["Level"] % 50 + 1
                start = time.perf_counter()
                file.write_text(json.dumps(content, indent=2), "utf-8")
                while live.package.find(code.ItemView, path).level != level:
                    wait(0.0005)
                times.append(time.perf_counter() - start)
        build = partial(box.polyglot, "build", project, "--out", box.out)
        [full] = race({"our full build": build}, workload.settings.seconds, lambda _: box.forget())
        full = replace(full, checksum=f"{code.open(box.out / 'main.pkg').checksum:016x}")
    return result_of(workload.name, [Sample(OURS, statistics.median(times), f"{live.package.checksum:016x}"), full])


@contextmanager
def _serving(project: Path) -> Iterator[str]:
    with subprocess.Popen([*POLYGLOT, "serve", project, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (server.stdout and (greeting := server.stdout.readline())):
                raise BenchmarkError("polyglot serve did not start")
            yield greeting.split()[-1]
        finally:
            server.terminate()


ROWS = [Row("live.edit", "saving one of 50,000 files to a program seeing it", 30, ["files"], _edit)]
