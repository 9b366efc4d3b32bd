"""Finds the field that a diagnostic is about."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from polyglot import ir
from polyglot.diagnostics import Diagnostic
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.values import INSIDE, Record, Steps, Value
from polyglot.sources.names import fold
from polyglot.sources.tables.headers import steps_of


def problems_in(record: Record, diagnostics: Iterable[Diagnostic]) -> list[tuple[Steps, Diagnostic]]:
    """Those in a file or row, each with the nearest value. The message loses the name of its field."""
    source, found = record.source, []
    for diagnostic in diagnostics:
        place = diagnostic.location
        if place and place.file == str(source.file) and source.row_at(place) == record.row:
            found.append(_placed(record, source.keys_at(record.row, place), diagnostic))
    return found


def _placed(record: Record, keys: Steps, diagnostic: Diagnostic) -> tuple[Steps, Diagnostic]:
    """A message starts with the way from its object to its value, and its place tells which object that is."""

    def depth(one: Value) -> int:
        return len(one.written) if keys[: len(one.written)] == one.written else -1

    objects = sorted(record.objects(), key=depth, reverse=True)
    way, _, message = diagnostic.message.partition(": ")
    for one in objects if message else ():
        if (value := _followed(one, steps_of(way))) is not one:
            return value.steps, replace(diagnostic, message=message)
    return objects[0].steps, diagnostic


def _followed(value: Value, words: list[str]) -> Value:
    with suppress(EditError, StopIteration):
        for word in words:
            inner = value.child(INSIDE) if isinstance(value.type, ir.OptionalType) else value
            steps = inner.child_steps()
            value = inner.child(word if word in steps else next(one for one in steps if fold(str(one)) == fold(word)))
    return value
