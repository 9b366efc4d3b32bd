"""Setting a field of a Python node that has one listener."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import psygnal
import traitlets

from benchmarks.results import Result, result_of
from benchmarks.rows.row import Row
from benchmarks.timing import OURS, race
from benchmarks.workload import Workload
from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.targets.python import load
from polyglot.targets.rendering import Job

_SCHEMA = "Character model { [event, event-storage] i32 Health }"
_SETS = 20_000


class _Observed(traitlets.HasTraits):
    health = traitlets.Int()


@dataclass
class _Evented:
    events: ClassVar[psygnal.SignalGroupDescriptor] = psygnal.SignalGroupDescriptor()
    health: int = 0


def _side(character: Any, heard: list[int]) -> Callable[[], int]:
    def work() -> int:
        heard.clear()
        for health in range(1, _SETS + 1):
            character.health = health
        return sum(heard)

    return work


def _measure(workload: Workload) -> Result:
    """Every listener takes the new value from what it is given."""
    heard: list[int] = []
    ours = load(Job(name="Bench", schema=ir.select(compile_schema({"bench.typedef": _SCHEMA})))).Character()
    ours.bind("HealthChanged", lambda event: heard.append(event.value))
    observed = _Observed()
    observed.observe(lambda change: heard.append(change["new"]), names="health")
    evented = _Evented()
    evented.events.health.connect(lambda value: heard.append(value))
    characters = {OURS: ours, "traitlets": observed, "psygnal": evented}
    sides = {name: _side(character, heard) for name, character in characters.items()}
    return result_of(workload.name, race(sides, workload.settings.seconds))


ROWS = [Row("model.py", "set a field with one listener", 2, ["ten-objects"], _measure)]
