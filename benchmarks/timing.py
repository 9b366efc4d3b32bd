"""Times sides against each other."""

import time
from collections.abc import Callable, Mapping

from msgspec import Struct

type Sides = Mapping[str, Callable[[], object]]

OURS = "Polyglot"

_LEAST_ROUNDS = 3
_PATIENCE_SECONDS = 5
"""A side that has taken this long in all sits out the remaining rounds."""


class Sample(Struct, frozen=True):
    """One side's best round."""

    side: str
    value: float
    checksum: str
    allocated: int | None = None


def race(sides: Sides, seconds: float, reset: Callable[[str], None] | None = None) -> list[Sample]:
    """Runs the sides in turn. Each returns its checksum; `reset` is called with its name first, and is not timed."""
    times: dict[str, list[float]] = {side: [] for side in sides}
    checksums = {}
    rounds = 0
    while rounds < _LEAST_ROUNDS or sum(map(sum, times.values())) < min(seconds, _PATIENCE_SECONDS):
        rounds += 1
        for side, work in sides.items():
            if sum(times[side]) < _PATIENCE_SECONDS:
                if reset:
                    reset(side)
                start = time.perf_counter()
                checksums[side] = work()
                times[side].append(time.perf_counter() - start)
    return [Sample(side, min(times[side]), str(checksums[side])) for side in sides]


def parse_samples(output: str) -> list[Sample]:
    """A program's lines: side, seconds, checksum and perhaps bytes allocated, with tabs between."""
    lines = (line.split("\t") for line in output.splitlines())
    return [Sample(side, float(seconds), checksum, *map(int, rest)) for side, seconds, checksum, *rest in lines]
