"""Compiles and runs the libFuzzer program."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from fuzz.sample import Sample
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program

SEEDS = {
    "package": ("values.pkg", "containers.pkg", "world.pkg", "common.pkg"),
    "conversion": ("values.other.pkg", "containers.other.pkg", "world.other.pkg", "common.other.pkg"),
    "patch": ("changed.patch", "grown.patch", "common.other.patch"),
    "dependent": ("level.pkg", "level.other.pkg"),
    "dependency": ("common.pkg", "common.other.pkg"),
    "save": ("values.save", "containers.save", "world.save"),
    "delta": ("0.delta", "1.delta", "2.delta", "world.snapshot"),
}
"""Each target, and the sample's files that it starts from."""

_FLAGS = ("-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-fno-access-control")
_BOUNDS = ("-max_len=8192", "-timeout=60", "-malloc_limit_mb=256", "-rss_limit_mb=2048")
_QUIET = ("-reload=0", "-print_funcs=0")
_QUICK_ASAN = {"ASAN_OPTIONS": "malloc_context_size=0:quarantine_size_mb=16"}
"""Noting where each block was allocated would take most of the time."""
_LOG_LINES = 40


class Run(Struct, frozen=True):
    inputs: int
    edges: int
    """Those of the program that the corpus reaches."""
    all_edges: int
    crash: str
    """What the program said, if it failed."""


class Engine:
    """`folder` gets a corpus for each target, which later runs go on from, and the inputs that crash."""

    def __init__(self, sample: Sample, folder: Path, *, optimised: bool = True) -> None:
        sources = {name: (Path(__file__).parent / name).read_text("utf-8") for name in ("target.cpp", "reading.hpp")}
        flags = (*_FLAGS, *(("-O1", "-gline-tables-only") if optimised else ()))
        self._program = compile_program(sources, sample.generated / "cpp", Toolchain(("clang++-22",), flags))
        self._sample = sample
        self._folder = folder

    def explore(self, target: str, kept: Path, *, keep_every: int, seed: int, seconds: int = 0, runs: int = -1) -> Run:
        """Mutates until either bound is reached. One input in `keep_every` goes into `kept`, sealed."""
        # Changes piled on one another would hardly ever leave an input that opens.
        options = ["-mutate_depth=1", f"-seed={seed}", f"-max_total_time={seconds}", f"-runs={runs}"]
        return self._run(target, kept / "mutant", keep_every, options)

    def export_corpus(self, target: str, kept: Path) -> Run:
        """Puts the whole corpus into `kept`, sealed."""
        return self._run(target, kept / "corpus", 1, ["-runs=0"])

    def _run(self, target: str, kept: Path, keep_every: int, options: Sequence[str]) -> Run:
        corpus, crashes = self._folder / "corpus" / target, self._folder / "failures"
        for folder in (corpus, crashes, kept.parent):
            folder.mkdir(parents=True, exist_ok=True)
        for name in SEEDS[target]:
            shutil.copy(self._sample.files / name, corpus)
        variables = {"TARGET": target, "FILES": self._sample.files, "KEPT": kept, "KEEP_EVERY": keep_every}
        done = subprocess.run(
            [self._program, corpus, *_BOUNDS, *_QUIET, *options, f"-artifact_prefix={crashes / target}-"],
            env=_QUICK_ASAN | os.environ | {f"FUZZ_{name}": str(value) for name, value in variables.items()},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        log = done.stderr
        inputs, edges = [(0, 0), *re.findall(r"^#(\d+)\s.*? cov: (\d+)", log, re.MULTILINE)][-1]
        all_edges = [0, *re.findall(r"\((\d+) inline 8-bit counters\)", log)][-1]
        said = [line for line in log.splitlines() if not re.match(r"#\d|INFO:", line)]
        # The first lines say what went wrong, and the last where the input was saved.
        crash = "\n".join([*said[:-2][:_LOG_LINES], *said[-2:-1], f"exit status {done.returncode}"])
        return Run(int(inputs), int(edges), int(all_edges), crash if done.returncode else "")
