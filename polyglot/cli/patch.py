from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.packing.patches import patch

EXAMPLE = """\
polyglot patch released/main.pkg build/main.pkg --out 1.patch
polyglot patch released/main.pkg build/main.pkg --after 1.patch --out 2.patch"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the package that players have")
    parser.add_argument("new", metavar="NEW", type=Path, help="the package that they should get")
    parser.add_argument("--out", metavar="PATCH", type=Path, required=True)
    parser.add_argument(
        "--after",
        metavar="PATCH",
        type=Path,
        action="append",
        default=[],
        help="a patch that players have applied to OLD already; may be repeated, in order",
    )


def run(arguments: Namespace) -> int:
    if any(arguments.out.resolve() == path.resolve() for path in (arguments.old, arguments.new, *arguments.after)):
        arguments.usage_error("--out names one of the inputs")
    made = patch(arguments.old, arguments.new, arguments.out, after=arguments.after)
    print(f"{arguments.out}: {len(made):,} bytes")
    return 0
