from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyglot.cli import options
from polyglot.cli.output import show
lazy from polyglot.pipeline.translating import export_texts, import_texts

EXAMPLE = """\
polyglot locale export game --locale sv --out sv.po
polyglot locale import sv.po game
polyglot build game --locale sv --out build"""


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", help="write every loctext to a PO or XLIFF file")
    options.add_project(export)
    export.add_argument("--out", metavar="FILE", type=Path, required=True, help="a .po, .pot, .xlf or .xliff file")
    export.add_argument("--locale", help="fill in this locale's translations so far")
    export.add_argument("--source-locale", metavar="LOCALE", default="en", help="for XLIFF (default: en)")
    options.add_groups(export)
    options.add_allow_stale(export)
    import_ = actions.add_parser("import", help="merge a PO or XLIFF file into the project's translations")
    import_.add_argument("file", metavar="FILE", type=Path)
    options.add_project(import_)
    import_.add_argument("--locale", help="the locale to store them under (default: the file's own)")


def run(arguments: Namespace) -> int:
    if arguments.action == "export":
        result = export_texts(
            arguments.project,
            arguments.out,
            locale=arguments.locale,
            source_locale=arguments.source_locale,
            groups=arguments.groups,
            allow_stale=arguments.allow_stale,
        )
    else:
        result = import_texts(arguments.project, arguments.file, locale=arguments.locale)
    show(result.warnings, arguments)
    if arguments.format == "text":
        print(f"{result.file}: {result.translated:,} of {result.units:,} {arguments.action}ed texts are translated")
    return 0
