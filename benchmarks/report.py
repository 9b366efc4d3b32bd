"""Shows results: on the terminal, and in docs/performance.md."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.processes import BenchmarkError
from benchmarks.rendering import render
from benchmarks.results import Result
from benchmarks.rows import ROWS
from benchmarks.rows.row import Row, mean_ratio
from polyglot.files import write_files

DOCUMENT = Path(__file__).absolute().parents[1] / "docs/performance.md"

_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- /figures -->)", re.DOTALL)
_HEADINGS = ("Row", "Work", "Peer", "Ratio", "Lowest", "Target", "Verdict")
_PREFIXES = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "ms": ((1, "ms"),), "bytes": ((1e6, "MB"), (1e3, "kB"))}
_LEAST_WIDTH = 120
_CHART_LEFT, _CHART_WIDTH, _CHART_LINE = 130, 560, 22


def quantity(value: float, unit: str) -> str:
    size, name = next((prefix for prefix in _PREFIXES[unit] if value >= prefix[0]), _PREFIXES[unit][-1])
    return f"{_figure(value / size)} {name}"


def print_columns(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*line)
    Console(width=max(_LEAST_WIDTH, Console().width), markup=False).print(table)


def print_table(results: Sequence[Result]) -> None:
    if results:
        print_columns(_HEADINGS, list(_summary(results)))


def write_report(results: Sequence[Result], document: Path) -> None:
    """Replaces what lies between the document's two marks, and writes the chart beside it."""
    text = document.read_text(encoding="utf-8")
    if not _FIGURES.search(text):
        raise BenchmarkError(f"{document} has lost its marks, <!-- figures --> and <!-- /figures -->")
    if not any(row.target for row, _ in _by_row(results)):
        raise BenchmarkError("these results have no row with a target")
    chart = document.with_suffix(".svg")
    figures = render(
        "report/figures.md",
        chart=chart.name,
        headings=_HEADINGS,
        summary=_summary(results),
        results=results,
        quantity=quantity,
        figure=_figure,
    )
    write_files({document: _FIGURES.sub(lambda _: figures, text).encode(), chart: _chart(results).encode()})


def _figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def _by_row(results: Sequence[Result]) -> Iterator[tuple[Row, list[Result]]]:
    for row in ROWS:
        if own := [result for result in results if result.name == row.name]:
            yield row, own


def _summary(results: Sequence[Result]) -> Iterator[tuple[str, ...]]:
    for row, own in _by_row(results):
        peers = ", ".join(dict.fromkeys(result.peer for result in own))
        lowest = min(own, key=lambda result: result.ratio)
        worst = f"{_figure(lowest.ratio)} {lowest.workload}" if len(own) > 1 else ""
        verdict = quantity(lowest.ours, "ms") if lowest.unit == "ms" else row.verdict(own)
        if missing := [name for name in row.workloads if all(result.workload != name for result in own)]:
            verdict += f" (without {', '.join(missing)})"
        yield row.name, row.work, peers, _figure(mean_ratio(own)), worst, f"{row.target or ''}", verdict


def _chart(results: Sequence[Result]) -> str:
    """A bar from 1 to each row's ratio, on a logarithmic axis."""
    rows = [(row, mean_ratio(own)) for row, own in _by_row(results) if row.target]
    ends = [math.log2(value) for row, ratio in rows for value in (ratio, row.target or 1, 1)]
    low, high = math.floor(min(ends)), math.floor(max(ends)) + 1

    def x(ratio: float) -> int:
        return round(_CHART_LEFT + (math.log2(ratio) - low) / (high - low) * _CHART_WIDTH)

    bars = [
        {"row": row, "figure": _figure(ratio), "end": x(ratio), "mark": x(row.target or 1), "y": line * _CHART_LINE}
        for line, (row, ratio) in enumerate(rows, 2)
    ]
    ticks = {f"{2.0**power:g}": x(2.0**power) for power in range(low, high + 1)}
    size = {"width": _CHART_LEFT + _CHART_WIDTH + 70, "height": (len(bars) + 3) * _CHART_LINE}
    return render("report/chart.svg", bars=bars, ticks=ticks, one=x(1), **size)
