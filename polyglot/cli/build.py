"""`polyglot build`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
lazy from polyglot.cli.progress import progress_bar
lazy from polyglot.pipeline.building import build

EXAMPLE = """\
polyglot build game --out build
polyglot build game --out build --group server
polyglot build game --out build --package 'menu=ui/menu,fonts/*'"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    parser.add_argument("--out", metavar="OUT", type=Path, required=True, help="the folder for NAME.pkg")
    options.add_packages(parser)
    options.add_groups(parser)
    options.add_allow_stale(parser)
    parser.add_argument("--locale", metavar="LOCALE", help="translate each loctext; the file is NAME.LOCALE.pkg")


def run(arguments: Namespace) -> int:
    packages = dict(arguments.packages)
    if len(packages) < len(arguments.packages):
        arguments.usage_error("two --package options have the same name; roots are separated by commas")
    with progress_bar() as progress:
        result = build(
            arguments.project,
            arguments.out,
            packages=packages,
            groups=arguments.groups,
            allow_stale=arguments.allow_stale,
            locale=arguments.locale,
            progress=progress,
        )
    show(result.warnings, arguments)
    if arguments.format == "text":
        for name, file in result.files.items():
            count = sum(len(objects.records) for objects in result.datasets[name].objects)
            print(f"{file}: {count:,} object{'s' * (count != 1)}, {len(result.buffers[name]):,} bytes")
    return 0
