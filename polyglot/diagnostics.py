"""Errors and warnings about users' input, each with its place."""

from collections.abc import Iterable
from typing import Literal, NoReturn
lazy import difflib

from msgspec import Struct

type Severity = Literal["error", "warning", "note"]

_EXCERPT_WIDTH = 160


class Location(Struct, frozen=True, gc=False, omit_defaults=True):
    """A place in a file. Lines and columns count from 1, in characters; 0 means the file as a whole."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    cell: str = ""
    """A workbook's `Sheet!B7`, shown in place of the line and column."""

    def __str__(self) -> str:
        if self.cell:
            return f"{self.file}:{self.cell}"
        return f"{self.file}:{self.line}:{self.column or 1}" if self.line else self.file


class Diagnostic(Struct, frozen=True, omit_defaults=True):
    severity: Severity
    message: str
    location: Location | None = None
    source_line: str = ""
    notes: tuple[Diagnostic, ...] = ()

    def render(self) -> str:
        """`file:line:col: error: message`, then the source line with a caret, then the notes."""
        lines = [f"{self.location or 'polyglot'}: {self.severity}: {printable(self.message)}"]
        if self.source_line and self.location and self.location.column:
            lines += _excerpt(self.source_line, self.location)
        return "\n".join(lines + [note.render() for note in self.notes])


class InputError(Exception):
    """The input is wrong. Holds everything that was found, warnings included."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(diagnostic.render() for diagnostic in self.diagnostics)


class Report:
    """Collects diagnostics, so that one run shows them all."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []

    def error(
        self, message: str, location: Location | None = None, source_line: str = "", notes: Iterable[Diagnostic] = ()
    ) -> None:
        self.diagnostics.append(Diagnostic("error", message, location, source_line, tuple(notes)))

    def warning(self, message: str, location: Location | None = None, source_line: str = "") -> None:
        self.diagnostics.append(Diagnostic("warning", message, location, source_line))

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def raise_if_failed(self) -> None:
        if self.failed:
            raise InputError(self.diagnostics)


def fail(message: str, location: Location | None = None) -> NoReturn:
    """Stops at an error that nothing can follow."""
    raise InputError([Diagnostic("error", message, location)]) from None


def record(diagnostic: Diagnostic) -> dict[str, object]:
    """As JSON shows it."""
    place = diagnostic.location
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "file": place and place.file,
        "line": (place and place.line) or None,
        "column": (place and place.column) or None,
        "cell": (place and place.cell) or None,
        "notes": [record(note) for note in diagnostic.notes],
    }


def suggest(word: str, candidates: Iterable[str]) -> str:
    """The end of a message that offers the nearest candidate, or nothing if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.casefold()[:200], by_folded, n=1)
    return f"; did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def printable(text: str) -> str:
    """Keeps users' text from moving the cursor or starting a line of its own."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _excerpt(line: str, location: Location) -> list[str]:
    first = max(0, location.column - 1 - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    shown = "".join(c if c.isprintable() else " " for c in line[first : first + _EXCERPT_WIDTH])
    indent = location.column - 1 - first
    return [f"    {shown}".rstrip(), "    " + " " * indent + "^" * max(1, min(location.length, len(shown) - indent))]
