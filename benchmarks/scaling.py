"""How each command's time and memory grow when its input is ten times as large."""

import sys
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from benchmarks.commands import Sandbox, sandbox
from benchmarks.report import print_columns, quantity
from benchmarks.workload import Settings, Workload, read_dataset
from polyglot.runtime.datasets import object_paths

FACTOR = 10
MOST_GROWTH = 12

_DATA = ("items", "scene", "files")
_COMMANDS = {
    "check": ("check {project}", (*_DATA, "types")),
    "build": ("build {project} --out {out}", _DATA),
    "generate": ("generate {project} --out {out}", ("types",)),
    "dump": ("dump {package}", ("items", "scene")),
    "stats": ("stats {package}", ("items", "scene")),
    "why": ("why {package} {last}", ("scene",)),
    "diff": ("diff {package} {other}", ("scene",)),
    "patch": ("patch {package} {other} --out {out}/update.patch", ("scene",)),
    "compat": ("compat {package} {project}", ("scene",)),
    "conform": ("conform {project}", ("scene",)),
}
"""Each command's arguments and workloads. `other` is the package of another seed, and `last` an object's path."""
COMMANDS = tuple(_COMMANDS)


class Growth(Struct, frozen=True):
    command: str
    workload: str
    seconds: tuple[float, float]
    memory: tuple[int, int]


def measure_growth(commands: Collection[str], only: Collection[str] | None, settings: Settings) -> list[Growth]:
    growths = []
    with sandbox("build", "generate") as box:
        for command, (arguments, names) in _COMMANDS.items():
            for name in names:
                if command in commands and (not only or name in only):
                    print(f"{command} on {name}", file=sys.stderr)
                    small = _cost(box, arguments, Workload(name, settings))
                    large = _cost(box, arguments, Workload(name, replace(settings, scale=settings.scale * FACTOR)))
                    growths.append(Growth(command, name, (small[0], large[0]), (small[1], large[1])))
    return growths


def print_growth(growths: Sequence[Growth]) -> None:
    def cells(pair: tuple[float, float], unit: str) -> tuple[str, str]:
        return f"{quantity(pair[0], unit)} to {quantity(pair[1], unit)}", f"{pair[1] / pair[0]:.1f}"

    lines = []
    for growth in growths:
        is_linear = all(large <= small * MOST_GROWTH for small, large in (growth.seconds, growth.memory))
        measures = (*cells(growth.seconds, "s"), *cells(growth.memory, "bytes"))
        lines.append(
            (growth.command, growth.workload, *measures, "met" if is_linear else f"missed: over {MOST_GROWTH}")
        )
    print_columns(("Command", "Workload", "Time", "Growth", "Peak memory", "Growth", "Verdict"), lines)


def _cost(box: Sandbox, arguments: str, workload: Workload) -> tuple[float, int]:
    """The seconds of one cold run, and the peak memory of another."""
    values: dict[str, Path | str] = {"project": workload.folder, "out": box.out}
    if "{package}" in arguments:
        values["package"] = workload.package
    if "{other}" in arguments:
        values["other"] = Workload(workload.name, replace(workload.settings, seed=workload.settings.seed + 1)).package
    if "{last}" in arguments:
        values["last"] = object_paths(workload.job.schema, read_dataset(workload.package).objects[-1])[-1]
    command = [argument.format_map(values) for argument in arguments.split()]
    box.forget()
    memory = box.peak_memory(*command)
    box.forget()
    start = time.perf_counter()
    box.polyglot(*command)
    return time.perf_counter() - start, memory
