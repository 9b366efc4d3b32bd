"""Measures Polyglot against its peers. The peers are installed on first use."""

import argparse
import sys
from pathlib import Path

from benchmarks import results
from benchmarks.processes import BenchmarkError
from benchmarks.report import DOCUMENT, print_table, write_report
from benchmarks.rows import ROWS
from benchmarks.running import measure
from benchmarks.scaling import COMMANDS, measure_growth, print_growth
from benchmarks.workload import Settings
from polyglot.diagnostics import InputError

_QUICK_SCALE = 0.1
_QUICK_SECONDS = 0.2


def _parser() -> argparse.ArgumentParser:
    workloads = dict.fromkeys(name for row in ROWS for name in row.workloads)
    parser = argparse.ArgumentParser(
        prog="python dev.py bench", description=__doc__, epilog=f"Rows: {', '.join(row.name for row in ROWS)}."
    )
    add = parser.add_argument
    add(
        "mode", nargs="?", choices=["scale"], help="run each command at 1 and 10 times the input, and report the growth"
    )
    add("--json", type=Path, metavar="FILE", help="write the results here")
    add("--only", action="append", metavar="NAME", help="a row, or else all that start with NAME; for scale, a command")
    add("--workload", action="append", choices=workloads, help="only this workload; may be repeated, like --only")
    add("--seed", type=int, default=1, help="changes the generated data")
    add("--quick", action="store_true", help="a tenth of the data and fewer rounds")
    add("--pokedex", type=Path, metavar="DIR", default=Settings().pokedex, help="the pokedex project")
    add("--report", type=Path, metavar="FILE", help="measure nothing, and put this file's results in the docs")
    return parser


def _chosen(parser: argparse.ArgumentParser, wanted: list[str] | None, names: list[str]) -> set[str]:
    chosen = set() if wanted else set(names)
    for name in wanted or ():
        matches = [name] if name in names else [other for other in names if other.startswith(name)]
        chosen.update(matches or parser.error(f"no name starts with '{name}'; there are {', '.join(names)}"))
    return chosen


def main(arguments: list[str] | None = None) -> int:
    """Exits with 1 if something could not be measured. A missed target shows in the table only."""
    parser = _parser()
    options = parser.parse_args(arguments)
    pace = {"scale": _QUICK_SCALE, "seconds": _QUICK_SECONDS} if options.quick else {}
    settings = Settings(seed=options.seed, pokedex=options.pokedex, **pace)
    try:
        if options.report:
            write_report(results.load(options.report), DOCUMENT)
            print(f"Wrote {DOCUMENT}")
        elif options.mode == "scale":
            commands = _chosen(parser, options.only, list(COMMANDS))
            growths = measure_growth(commands, options.workload, settings)
            print_growth(growths)
            if options.json:
                results.save(growths, options.json)
        else:
            names = _chosen(parser, options.only, [row.name for row in ROWS])
            found, complete = measure([row for row in ROWS if row.name in names], options.workload, settings)
            print_table(found)
            if options.json:
                results.save(found, options.json)
            return 0 if complete else 1
    except (BenchmarkError, InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
