"""The text for a table's cell that reads back as a given value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from polyglot import ir
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.json_text import dumps
from polyglot.server.editing.spelling import comparable
from polyglot.sources.batches import Fault
from polyglot.sources.lenient import Loose, Number
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.cells import CellReader, is_empty, without_optional
from polyglot.sources.tables.delimited import guarded
from polyglot.sources.tables.grid import Cell, Dialect
from polyglot.sources.tables.headers import Slot
from polyglot.sources.tables.numerals import TRUTHS
from polyglot.sources.values import Converter

_NEGATIVE = re.compile(r"-[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BETWEEN_ITEMS = re.compile(r"[;|] ?|, ")


class CellWriter:
    """It tries the plainest spellings first, and lets the builder's own reader judge them."""

    def __init__(self, converter: Converter, reader: CellReader) -> None:
        self._converter = converter
        self._reader = reader

    def text(self, slot: Slot, value: Loose, old: str = "", neighbours: Iterable[Cell] = ()) -> str:
        """`neighbours` are the cells of the column, whose words for true and false it uses."""
        wanted, problem = self._meaning(slot.type, value), "a table's cell cannot hold this value"
        for text in self._spellings(slot.type, value, old, neighbours):
            if is_empty(slot.type, text):
                if self._is_absent(slot, value):
                    return ""
                problem = "an empty cell would mean the field's default"
                continue
            try:
                if self._meaning(slot.type, self._reader.loose(slot.type, text)) == wanted:
                    return text
            except BadValueError as error:
                problem = f"this would not be read back: {error}"
        raise EditError(problem)

    def _is_absent(self, slot: Slot, value: Loose) -> bool:
        if isinstance(slot.type, ir.OptionalType) or slot.field is None:
            return value is None or not isinstance(slot.type, ir.OptionalType)
        return comparable(self._converter.omitted(slot.field, (), [])) == self._meaning(slot.type, value)[0]

    def _meaning(self, type_: ir.Type, value: Loose) -> tuple[object, int]:
        faults: list[Fault] = []
        return comparable(self._converter.convert(type_, value, (), faults)), len(faults)

    def _spellings(self, type_: ir.Type, value: Loose, old: str, neighbours: Iterable[Cell]) -> Iterator[str]:
        if value in (None, "", [], {}):
            yield ""
        match value:
            case bool():
                yield from (cell for cell in neighbours if type(cell) is str and TRUTHS.get(cell.casefold()) is value)
                if old in ("0", "1"):
                    yield str(int(value))
            case str() | Number():
                yield self._atom(value)
                # A fourth decimal place tells 1,500 from 1500.
                yield f"{self._atom(value)}0"
            case list() | dict() if not old.startswith(("[", "{")):
                is_flags = isinstance(without_optional(type_), ir.EnumType)
                usual = "|" if is_flags else "; " if self._reader.numerals.may_use_commas else ", "
                with suppress(TypeError):
                    items = self._items(value)
                    yield from (joint.join(items) for joint in (*_BETWEEN_ITEMS.findall(old)[:1], usual, "; "))
        yield dumps(value)

    def _items(self, value: list[Loose] | dict[str, Loose]) -> Sequence[str]:
        if isinstance(value, dict):
            return [f"{key}: {self._atom(item)}" for key, item in value.items()]
        return list(map(self._atom, value))

    def _atom(self, value: Loose) -> str:
        if isinstance(value, list | dict):
            raise TypeError
        if isinstance(value, Number) and self._reader.numerals.may_use_commas:
            return value.text.replace(".", ",")
        return str(value) if isinstance(value, str) else dumps(value)


def escaped(text: str, dialect: Dialect, *, first: bool = False, quote: bool = False) -> str:
    """As it stands in the file, where no spreadsheet takes it for a formula."""
    if not text:
        return ""
    text = text if _NEGATIVE.fullmatch(text) else guarded(text)
    if dialect.quoted and (quote or text != text.strip() or any(mark in text for mark in f'{dialect.separator}"\r\n')):
        text = f'"{text.replace('"', '""')}"'
    return f" {text}" if dialect.padded and not first else text
