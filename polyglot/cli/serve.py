"""`polyglot serve`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.util import find_spec

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.diagnostics import Diagnostic, fail
from polyglot.runtime.live import DEFAULT_PORT
lazy from polyglot.server.app import serve

EXAMPLE = """\
polyglot serve game
POLYGLOT_TOKENS="$PHONE $MINE:*" polyglot serve game --host 0.0.0.0"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    parser.add_argument("--port", metavar="N", type=int, default=DEFAULT_PORT, help="%(default)s; 0 takes a free one")
    parser.add_argument("--host", metavar="ADDRESS", default="127.0.0.1", help="any but loopback needs a token")
    parser.add_argument(
        "--token",
        dest="tokens",
        metavar="SECRET[:GROUP,GROUP]",
        action="append",
        default=[],
        help="admit callers with this secret to these groups, or * for all; POLYGLOT_TOKENS takes the same",
    )
    parser.add_argument(
        "--allow-host", metavar="NAME", action="append", default=[], help="another name by which callers know this host"
    )
    parser.add_argument("--no-editor", action="store_true", help="only live updates and the HTTP API")
    options.add_packages(parser)
    options.add_allow_stale(parser)


def run(arguments: Namespace) -> int:
    if not all(map(find_spec, ("nicegui", "watchfiles"))):
        fail("the server is an extra: pip install 'polyglot-schema[serve]'")

    def report(diagnostics: Sequence[Diagnostic]) -> None:
        show(diagnostics, arguments)
        sys.stdout.flush()
        if not any(diagnostic.severity == "error" for diagnostic in diagnostics):
            print("The project has no errors.", file=sys.stderr)

    serve(
        arguments.project,
        host=arguments.host,
        port=arguments.port,
        # Taken out of the environment, which build steps and their tools inherit.
        tokens=[*os.environ.pop("POLYGLOT_TOKENS", "").split(), *arguments.tokens],
        allowed_hosts=arguments.allow_host,
        packages=dict(arguments.packages),
        allow_stale=arguments.allow_stale,
        editor=not arguments.no_editor,
        on_start=lambda address: print(f"Serving on {address}", flush=True),
        on_diagnostics=report,
    )
    return 0
