"""polyglot conform"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
from polyglot.conformance.model.protocol import SCRIPTS
from polyglot.conformance.report import LANGUAGE_NAMES
from polyglot.files import write_files
lazy from polyglot.conformance.harness import conform

EXAMPLE = """\
polyglot conform game --junit conform.xml
polyglot conform game --lang python,cpp --package menu=ui/menu"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    options.add_packages(parser)
    options.add_groups(parser)
    options.add_config(parser)
    options.add_allow_stale(parser)
    parser.add_argument(
        "--lang",
        dest="languages",
        metavar="LANG,LANG",
        action="extend",
        type=options.comma_list,
        help=f"the readers to compare (default: {','.join(LANGUAGE_NAMES)})",
    )
    parser.add_argument("--junit", metavar="FILE", type=Path, help="also write the result as JUnit XML")
    parser.add_argument(
        "--vectors", metavar="DIR", type=Path, help="write valid and damaged packages, with their expected values"
    )
    parser.add_argument(
        "--generated", metavar="OUT", type=Path, help="try the code that generate wrote to OUT, not fresh code"
    )
    parser.add_argument(
        "--released",
        metavar="OLD.pkg",
        type=Path,
        action="append",
        default=[],
        help="also read an earlier build, as it is and with a patch to today's; may be repeated",
    )
    parser.add_argument("--seed", type=int, default=0, help="picks the scripts, and the samples of a large package")
    parser.add_argument(
        "--scripts",
        metavar="N",
        type=int,
        default=SCRIPTS,
        help=f"random scripts to play on a model (default: {SCRIPTS}); 0 leaves out the comparison of saves too",
    )


def run(arguments: Namespace) -> int:
    languages = list(LANGUAGE_NAMES) if arguments.languages is None else arguments.languages
    if not languages or not LANGUAGE_NAMES.keys() >= set(languages):
        arguments.usage_error(f"--lang takes some of {', '.join(LANGUAGE_NAMES)}")
    if arguments.scripts < 0:
        arguments.usage_error("--scripts takes 0 or more")
    report = conform(
        arguments.project,
        packages=dict(arguments.packages) or None,
        groups=arguments.groups,
        config=arguments.config,
        allow_stale=arguments.allow_stale,
        languages=languages,
        generated=arguments.generated,
        vectors=arguments.vectors,
        released=arguments.released,
        seed=arguments.seed,
        scripts=arguments.scripts,
    )
    if arguments.junit:
        write_files({arguments.junit: report.junit()})
    show(report.diagnostics(), arguments)
    print(report.summary(), file=sys.stdout if arguments.format == "text" else sys.stderr)
    return 0 if report.ok else 1
