"""Runs rows on their workloads."""

import sys
import time
from collections.abc import Collection, Sequence

from benchmarks.processes import BenchmarkError
from benchmarks.report import quantity
from benchmarks.results import Result
from benchmarks.rows.row import Row
from benchmarks.setting import describe_setting
from benchmarks.workload import Settings, Workload
from polyglot.diagnostics import InputError


def measure(rows: Sequence[Row], only: Collection[str] | None, settings: Settings) -> tuple[list[Result], bool]:
    """The results, and whether nothing failed. One failure does not stop the others. `only` names workloads."""
    names = dict.fromkeys(name for row in rows for name in row.workloads if not only or name in only)
    workloads = {name: Workload(name, settings) for name in names}
    for name in names:
        if not workloads[name].exists:
            print(f"{name} is left out: there is no project in {settings.pokedex}; see --pokedex", file=sys.stderr)
            del workloads[name]
    if not workloads:
        raise BenchmarkError("none of these rows has a workload to run on")

    results, complete, setting = [], True, describe_setting(settings)
    for row in rows:
        for name in filter(workloads.__contains__, row.workloads):
            start = time.monotonic()
            try:
                result = row.measure(workloads[name])
            except (BenchmarkError, InputError) as error:
                print(f"{row.name} on {name} failed: {error}", file=sys.stderr)
                complete = False
                continue
            result.name, result.setting = row.name, setting
            results.append(result)
            print(f"{_summary(result)}  [{time.monotonic() - start:.0f} s]", file=sys.stderr)
    return results, complete


def _summary(result: Result) -> str:
    peers = ", ".join(f"{peer} {quantity(value, result.unit)}" for peer, value in result.peers.items())
    memory = f"; peak memory {quantity(result.peak_memory, 'bytes')}" if result.peak_memory else ""
    ours = quantity(result.ours, result.unit)
    return f"{result.name:15} {result.workload:12} {result.ratio:7.2f}  ours {ours}, {peers}{memory}"
