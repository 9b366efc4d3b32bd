"""`polyglot build`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.diagnostics import InputError
lazy from polyglot.cli.progress import progress_bar
lazy from polyglot.pipeline.building import build
lazy from polyglot.pipeline.publishing import publish
lazy from polyglot.pipeline.results import BuildResult
lazy from polyglot.pipeline.session import Session
lazy from polyglot.pipeline.watching import revisions

EXAMPLE = """\
polyglot build game --out build
polyglot build game --out build --group server
polyglot build game --out build --package 'menu=ui/menu,fonts/*'
polyglot build game --out build --config Mobile --watch
polyglot build game --out build --patch-from released"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    parser.add_argument("--out", metavar="OUT", type=Path, required=True, help="the folder for NAME.pkg")
    options.add_packages(parser)
    options.add_groups(parser)
    options.add_config(parser)
    options.add_allow_stale(parser)
    parser.add_argument("--locale", metavar="LOCALE", help="translate each loctext; the file is NAME.LOCALE.pkg")
    parser.add_argument(
        "--patch-from",
        metavar="RELEASED",
        type=Path,
        help="also write NAME.N.patch, from a released package or a folder of them, and the patches beside it",
    )
    parser.add_argument("--watch", action="store_true", help="build again whenever a source changes")
    options.add_workings(parser)


def run(arguments: Namespace) -> int:
    packages = dict(arguments.packages)
    if len(packages) < len(arguments.packages):
        arguments.usage_error("two --package options have the same name; roots are separated by commas")
    common = {"packages": packages, "allow_stale": arguments.allow_stale} | options.workings(arguments)
    if arguments.watch:
        _watch(Session(arguments.project, **common), arguments)
        return 0
    with progress_bar() as progress:
        result = build(
            arguments.project,
            arguments.out,
            groups=arguments.groups,
            config=arguments.config,
            locale=arguments.locale,
            patch_from=arguments.patch_from,
            progress=progress,
            **common,
        )
    _show(result, arguments)
    return 0


def _watch(session: Session, arguments: Namespace) -> None:
    last = None
    for _ in revisions(session):
        outcome = session.build(arguments.groups, arguments.config, locale=arguments.locale)
        # The output may lie among the sources, where writing it looks like a change.
        if (state := (outcome.diagnostics, outcome.result and outcome.result.buffers)) == last:
            continue
        last = state
        try:
            if outcome.failed or outcome.result is None:
                raise InputError(outcome.diagnostics)
            _show(publish(outcome.result, arguments.out, arguments.locale, arguments.patch_from), arguments)
        except InputError as error:
            show(error.diagnostics, arguments)
        sys.stdout.flush()


def _show(result: BuildResult, arguments: Namespace) -> None:
    show(result.warnings, arguments)
    if arguments.format == "text":
        for name, file in result.files.items():
            count = result.count(name)
            print(f"{file}: {count:,} object{'s' * (count != 1)}, {len(result.buffers[name]):,} bytes")
            if patch := result.patches.get(name):
                print(f"{patch}: {patch.stat().st_size:,} bytes")
        if arguments.patch_from and not result.patches:
            print("No patch: nothing that was released has changed.")
