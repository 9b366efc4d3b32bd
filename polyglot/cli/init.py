import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli.output import show
from polyglot.pipeline.starting import init

EXAMPLE = """\
polyglot init game
polyglot init game --from balance.xlsx --from names.csv"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, default=Path(), help="the project's folder")
    parser.add_argument(
        "--from",
        dest="tables",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="draft the schema from this table or workbook; may be repeated",
    )


def run(arguments: Namespace) -> int:
    result = init(arguments.folder, tables=arguments.tables)
    show(result.warnings, arguments)
    for file in result.files:
        print(f"wrote {file}")
    folder = shlex.quote(str(arguments.folder))
    print(f"\nNext:\n  polyglot build {folder} --out build\n  polyglot generate {folder} --out generated")
    return 0
