"""Picks the command, and turns its failures into messages and exit codes.

Each command is a module of this package with `EXAMPLE`, `add_arguments(parser)` and `run(arguments) -> int`. Only the
chosen one is imported. The parser is argparse, since cyclopts and typer each take longer to import than a small
project takes to build.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from polyglot import __version__
from polyglot.cli.output import show
from polyglot.diagnostics import Diagnostic, InputError, Location

COMMANDS = {
    "init": "Start a small working project, or draft one from a table.",
    "check": "Report every error in schemas and data.",
    "generate": "Write Python, C++ and C# bindings.",
    "build": "Build object files and tables into packages.",
    "conform": "Prove that Python, C# and C++ read every field alike.",
    "dump": "Print a package as JSON.",
    "diff": "List the objects and fields that differ between two packages.",
    "why": "Show the chain of pointers that puts an object in a package.",
    "stats": "Show a package's bytes by type.",
    "locale": "Export and import translations.",
    "patch": "Make a patch from one package to another.",
    "compat": "Check that released programs and this project can read each other's data.",
    "types": "Show a type's fields and links, and the paths that lead to it.",
    "serve": "Run the editor, live updates and the HTTP API.",
    "inputs": "List the files that a project is built from, for a build system.",
    "where": "Print the folder of a runtime or of the templates.",
    "fmt": "Format schemas.",
    "lsp": "Run the language server on standard input and output.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: fine. 1: the input is wrong. 2: the call is wrong."""
    # No command multiplies matrices, and starting BLAS's threads slows every import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser(words[0] if words else "").parse_args(words)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        show(error.diagnostics, arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = Location(str(error.filename)) if error.filename else None
        show([Diagnostic("error", error.strerror or str(error), place)], arguments)
    except MemoryError:
        show([Diagnostic("error", "out of memory")], arguments)
    except KeyboardInterrupt:
        return 130
    else:
        return status
    return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="polyglot",
        description="One schema for game data: bindings for three languages, and packages that load in place.",
        epilog="example:\n  polyglot init game && polyglot build game --out build",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"polyglot {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        if name == chosen:
            module = import_module(f"polyglot.cli.{name}")
            example = "example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines())
            command = commands.add_parser(
                name, description=summary, epilog=example, formatter_class=parser.formatter_class
            )
            module.add_arguments(command)
            command.set_defaults(run=module.run, usage_error=command.error)
        elif chosen not in COMMANDS:
            commands.add_parser(name, help=summary)
    return parser
