import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.packing.dumping import dump_json

EXAMPLE = """\
polyglot dump build/main.pkg
polyglot dump build/main.pkg --patch fix.patch | grep items/sword"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("package", metavar="PKG", type=Path)
    for option, dest, meaning in (
        ("--patch", "patches", "a patch to apply first; may be repeated, in order"),
        ("--dependency", "dependencies", "a package that this one points into; may be repeated"),
    ):
        parser.add_argument(option, dest=dest, metavar="FILE", type=Path, action="append", default=[], help=meaning)


def run(arguments: Namespace) -> int:
    sys.stdout.buffer.writelines(
        dump_json(arguments.package, patches=arguments.patches, dependencies=arguments.dependencies)
    )
    return 0
