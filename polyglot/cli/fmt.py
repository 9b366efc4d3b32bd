"""polyglot fmt"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.diagnostics import Diagnostic, InputError, Location
from polyglot.project.formatting import format_files

EXAMPLE = "polyglot fmt game\npolyglot fmt --check game/schemas/items.typedef"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "places", metavar="PATH", nargs="*", type=Path, default=[Path()], help="a project, a folder or a schema file"
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is not formatted")


def run(arguments: Namespace) -> int:
    changed = format_files(arguments.places, check=arguments.check)
    if arguments.check and changed:
        message = "this file is not formatted; run 'polyglot fmt'"
        raise InputError(Diagnostic("error", message, Location(str(path))) for path in changed)
    for path in changed:
        print(f"formatted {path}")
    return 0
