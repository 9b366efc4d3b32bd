"""What a row of the benchmark is."""

from collections.abc import Callable, Sequence
from statistics import geometric_mean

from msgspec import Struct

from benchmarks.results import Result
from benchmarks.workload import Workload

DATA = ("items", "items-small", "pokedex", "scene")
LARGE_DATA = ("items", "pokedex", "scene")


class Row(Struct, frozen=True):
    name: str
    work: str
    """A few words for the table."""
    target: float | None
    """The least ratio, or None for a row that only informs."""
    workloads: Sequence[str]
    measure: Callable[[Workload], Result]

    def verdict(self, results: Sequence[Result]) -> str:
        """The target holds for the geometric mean, and no workload may be below half of it."""
        faults = [f"{result.workload}: {fault}" for result in results for fault in result.faults]
        if self.target is None:
            return "; ".join(faults) or "no target"
        if mean_ratio(results) < self.target:
            faults.insert(0, "below the target")
        elif low := [result.workload for result in results if result.ratio < self.target / 2]:
            faults.insert(0, f"{', '.join(low)} below half the target")
        return f"missed: {'; '.join(faults)}" if faults else "met"


def mean_ratio(results: Sequence[Result]) -> float:
    return geometric_mean(result.ratio for result in results)
