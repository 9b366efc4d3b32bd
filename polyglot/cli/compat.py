from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.pipeline.compatibility import compat

EXAMPLE = "polyglot compat released/main.pkg game"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("released", metavar="RELEASED.pkg", type=Path, help="a package that shipped")
    options.add_project(parser)
    options.add_packages(parser)
    options.add_allow_stale(parser)


def run(arguments: Namespace) -> int:
    packages = dict(arguments.packages) or None
    show(compat(arguments.released, arguments.project, packages=packages, allow_stale=arguments.allow_stale), arguments)
    if arguments.format == "text":
        print(f"{arguments.released} and this project can read each other's data")
    return 0
