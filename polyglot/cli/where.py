from argparse import ArgumentParser, Namespace

from polyglot.resources import bundled

EXAMPLE = 'dotnet pack "$(polyglot where runtime-cs)" --artifacts-path scratch --output feed'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("part", choices=("runtime-cs", "runtime-cpp", "templates"))


def run(arguments: Namespace) -> int:
    print(bundled(arguments.part))
    return 0
