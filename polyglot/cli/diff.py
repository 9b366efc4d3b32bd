import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from polyglot.packing.diff_text import as_markdown, as_text
from polyglot.packing.diffing import diff

EXAMPLE = """\
polyglot diff released/main.pkg build/main.pkg
polyglot diff released/main.pkg build/main.pkg --format markdown > comment.md"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path)
    parser.add_argument("new", metavar="NEW", type=Path)
    parser.add_argument("--format", choices=("text", "markdown", "json"), default="text")


def run(arguments: Namespace) -> int:
    difference = diff(arguments.old, arguments.new)
    if arguments.format == "json":
        sys.stdout.buffer.write(msgspec.json.encode(difference) + b"\n")
    else:
        sys.stdout.buffer.write((as_markdown if arguments.format == "markdown" else as_text)(difference).encode())
    return 0
