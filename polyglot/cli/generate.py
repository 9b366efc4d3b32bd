from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.diagnostics import suggest
from polyglot.pipeline.generating import LANGUAGES, TARGETS, generate

EXAMPLE = """\
polyglot generate game --out generated --lang csharp,cpp
polyglot generate game --out generated --check"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    parser.add_argument("--out", type=Path, required=True, help="gets a folder for each language")
    parser.add_argument(
        "--lang",
        metavar="NAME,NAME",
        action="extend",
        type=options.comma_list,
        help=f"any of {', '.join(TARGETS)} (default: {','.join(LANGUAGES)})",
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the output is stale")
    parser.add_argument("--no-runtime", action="store_true", help="leave the C++ and C# runtimes out")
    options.add_groups(parser)


def run(arguments: Namespace) -> int:
    languages = arguments.lang or LANGUAGES
    for name in languages:
        if name not in TARGETS:
            arguments.usage_error(f"there is no language '{name}'{suggest(name, TARGETS)}")
    result = generate(
        arguments.project,
        arguments.out,
        languages=languages,
        groups=arguments.groups,
        runtime=not arguments.no_runtime,
        check=arguments.check,
    )
    show(result.warnings, arguments)
    if arguments.format == "text":
        changes = "up to date" if arguments.check else f"{len(result.written)} written, {len(result.removed)} removed"
        print(f"{arguments.out}: {len(result.files)} files, {changes}")
    return 0
