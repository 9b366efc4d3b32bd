from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.pipeline.generating import LANGUAGES, TARGETS, generate, target_fault
from polyglot.project.loading import load_project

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
        help=f"any of {', '.join(TARGETS)} and the project's own (default: {','.join(LANGUAGES)})",
    )
    parser.add_argument("--unity", action="store_true", help="write a Unity package; the same as --lang unity")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the output is stale")
    parser.add_argument("--no-runtime", action="store_true", help="leave the C++ and C# runtimes out")
    options.add_groups(parser)


def run(arguments: Namespace) -> int:
    project = load_project(arguments.project)
    languages = [*(arguments.lang or ()), *["unity"] * arguments.unity] or LANGUAGES
    for name in languages:
        if fault := target_fault(project, name):
            arguments.usage_error(fault)
    result = generate(
        project,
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
