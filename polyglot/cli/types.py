"""polyglot types"""

from argparse import ArgumentParser, Namespace

from polyglot.cli import options
from polyglot.pipeline.type_paths import describe_type

EXAMPLE = "polyglot types Character game"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a type, as the schema spells it")
    options.add_project(parser)
    options.add_groups(parser)


def run(arguments: Namespace) -> int:
    print(describe_type(arguments.project, arguments.name, groups=arguments.groups))
    return 0
