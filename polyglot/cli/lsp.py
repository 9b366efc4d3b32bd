"""polyglot lsp"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from polyglot.diagnostics import fail
lazy from polyglot.lsp.server import serve

EXAMPLE = "polyglot lsp"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")


def run(arguments: Namespace) -> int:
    if find_spec("pygls") is None:
        fail("the language server needs pygls: install the extra polyglot-schema[lsp]")
    serve()
    return 0
