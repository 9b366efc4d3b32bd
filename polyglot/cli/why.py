from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.diagnostics import printable
from polyglot.pipeline.explaining import why

EXAMPLE = """\
polyglot why game effects/burn
polyglot why build/main.pkg effects/burn --root 'items/*'"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="DIR|PKG", nargs="?", type=Path, default=Path(), help="a project or package")
    parser.add_argument("path", metavar="PATH", help="the object's path")
    parser.add_argument(
        "--root",
        dest="roots",
        metavar="ROOT",
        action="append",
        default=[],
        help="start the chain at this path or pattern; may be repeated",
    )
    options.add_packages(parser)
    options.add_groups(parser)
    options.add_allow_stale(parser)


def run(arguments: Namespace) -> int:
    chains = why(
        arguments.source,
        arguments.path,
        roots=arguments.roots,
        packages=dict(arguments.packages),
        groups=arguments.groups,
        allow_stale=arguments.allow_stale,
    )
    for chain in chains:
        first, *rest = chain.steps
        print(printable(f"{chain.package}: {first.path} ({first.type}){', a root' * chain.from_root}"))
        for owner, step in zip(chain.steps, rest, strict=False):
            print(printable(f"  {owner.field} -> {step.path} ({step.type})"))
        if not chain.from_root:
            print("A package does not record its roots. Name them with --root, or ask the project.")
    return 0
