from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from polyglot.diagnostics import printable
from polyglot.packing.statistics import stats

EXAMPLE = "polyglot stats build/main.pkg"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("package", metavar="PKG", type=Path)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: Namespace) -> int:
    result = stats(arguments.package)
    if arguments.format == "json":
        print(msgspec.json.encode(result).decode())
        return 0
    rows = [msgspec.structs.astuple(row) for row in result.rows]
    rows.append(("total", *map(sum, list(zip(*rows, strict=True))[1:])))
    table = [["type", "count", "fields", "arrays", "text", "indexes", "bytes", "share"]]
    table += ([printable(name), *map(str, sizes), f"{sizes[-1] / result.size:.1%}"] for name, *sizes in rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *cells in table:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True), sep="  ")
    return 0
