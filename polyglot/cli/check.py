"""`polyglot check`."""

from argparse import ArgumentParser, Namespace

from polyglot.cli import options
from polyglot.cli.output import show
lazy from polyglot.cli.progress import progress_bar
lazy from polyglot.pipeline.building import check

EXAMPLE = """\
polyglot check game
polyglot check game --format github"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    options.add_groups(parser)
    options.add_allow_stale(parser)
    options.add_workings(parser)


def run(arguments: Namespace) -> int:
    with progress_bar() as progress:
        warnings = check(
            arguments.project,
            groups=arguments.groups,
            allow_stale=arguments.allow_stale,
            progress=progress,
            **options.workings(arguments),
        )
    show(warnings, arguments)
    if arguments.format == "text":
        print(f"No errors; {len(warnings)} warning{'s' * (len(warnings) != 1)}." if warnings else "No errors.")
    return 0
