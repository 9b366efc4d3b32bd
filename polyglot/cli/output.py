"""Prints diagnostics for people, CI and build systems."""

import sys
from argparse import Namespace
from collections.abc import Sequence

import msgspec

from polyglot.diagnostics import Diagnostic, record

FORMATS = ("text", "json", "github", "msbuild")


def show(diagnostics: Sequence[Diagnostic], arguments: Namespace) -> None:
    """Call it once a run. Text goes to standard error; the formats that programs read go to standard output."""
    match getattr(arguments, "format", "text"):
        case "json":
            print(msgspec.json.encode([record(diagnostic) for diagnostic in diagnostics]).decode())
        case "github":
            sys.stdout.writelines(f"{_annotation(diagnostic)}\n" for diagnostic in diagnostics)
        case "msbuild":
            sys.stdout.writelines(f"{_canonical(diagnostic)}\n" for diagnostic in diagnostics)
        case _:
            sys.stderr.writelines(f"{diagnostic.render()}\n" for diagnostic in diagnostics)


def _whole_message(diagnostic: Diagnostic) -> list[str]:
    """For formats that have no place for a cell or for notes."""
    cell = f"{diagnostic.location.cell}: " if diagnostic.location and diagnostic.location.cell else ""
    return [cell + diagnostic.message, *(f"{note.location or 'note'}: {note.message}" for note in diagnostic.notes)]


def _annotation(diagnostic: Diagnostic) -> str:
    """A GitHub Actions workflow command."""

    def escaped(text: str, special: str) -> str:
        return text.translate({ord(character): f"%{ord(character):02X}" for character in special})

    place = diagnostic.location
    where = f" file={escaped(place.file, '%\r\n:,')}" if place else ""
    if place and place.line and not place.cell:
        where += f",line={place.line},col={place.column or 1}"
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    return f"::{level}{where}::{escaped('\n'.join(_whole_message(diagnostic)), '%\r\n')}"


def _canonical(diagnostic: Diagnostic) -> str:
    """The line that MSBuild and Visual Studio recognise."""
    place = diagnostic.location
    origin = place.file if place else "polyglot"
    if place and place.line and not place.cell:
        origin += f"({place.line},{place.column or 1})"
    level = "error" if diagnostic.severity == "error" else "warning"
    return " ".join(f"{origin}: {level} PG0001: {'; '.join(_whole_message(diagnostic))}".splitlines())
