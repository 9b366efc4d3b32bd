"""Runs Polyglot's commands as a user would, for the rows that time a whole process."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.processes import BenchmarkError, run
from benchmarks.timing import OURS
from benchmarks.workload import POLYGLOT
from benchmarks.workloads import write_workload
from polyglot.files import user_cache

_SAMPLE_SECONDS = 0.005


class Sandbox:
    """A scratch folder with a cache of its own, which knows the toolchains and templates, but no workload."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.out = folder / "out"
        self.peer_out = folder / "peer-out"
        self._cache = folder / "cache"
        # An installed copy has its bytecode, whatever this shell says about writing it.
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(user_cache("bench") / "bytecode")}
        self._environment = os.environ | bytecode | {"POLYGLOT_CACHE": str(self._cache)}
        self._cache.mkdir()
        (self._cache / "tools").symlink_to(user_cache("tools"))
        write_workload("ten-objects", folder / "primer", seed=0)

    def prime(self, commands: Iterable[str]) -> None:
        """Runs `build` or `generate` once on another project, as anyone who has used the tool before has."""
        for command in commands:
            self.polyglot(command, self.folder / "primer", "--out", self.out)
        shutil.copytree(self._cache, self.folder / "primed", symlinks=True)

    def forget(self, side: str = OURS) -> None:
        """Removes the side's output, and for ours all that was cached since `prime`."""
        shutil.rmtree(self.out if side == OURS else self.peer_out, ignore_errors=True)
        if side == OURS:
            shutil.rmtree(self._cache)
            shutil.copytree(self.folder / "primed", self._cache, symlinks=True)

    def polyglot(self, *arguments: str | Path) -> None:
        run([*POLYGLOT, *arguments], environment=self._environment, keep_output=False)

    def peak_memory(self, *arguments: str | Path) -> int:
        """The most resident bytes of a command and its children. Watching slows it, so this run is not timed."""
        peak = 0
        with psutil.Popen([*POLYGLOT, *arguments], env=self._environment, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.Error):  # A child may end while it is looked at.
                    peak = max(peak, _resident(process))
                time.sleep(_SAMPLE_SECONDS)
        if process.returncode:
            raise BenchmarkError(f"polyglot {arguments[0]} ended with {process.returncode}")
        return peak


@contextmanager
def sandbox(*primed: str) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="polyglot-bench-") as folder:
        box = Sandbox(Path(folder))
        box.prime(primed)
        yield box


def _resident(process: psutil.Process) -> int:
    """Pages that forked processes share count once, where the system can tell."""
    if children := process.children(recursive=True):
        usage = [member.memory_full_info() for member in (process, *children)]
        return int(sum(getattr(one, "pss", one.rss) for one in usage))
    return process.memory_info().rss
