"""Rows of CSV and TSV files, which are edited cell by cell, and of workbooks, which are only read."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from typing import Any

import numpy as np
from msgspec import UNSET, UnsetType

from polyglot import ir
from polyglot.diagnostics import InputError, Location, Report
from polyglot.server.editing.cell_text import CellWriter, escaped
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.json_text import Splice, line_end, same, spliced
from polyglot.server.editing.sources import TableSource, Trees
from polyglot.server.editing.spelling import COLOR, comparable, default_of, loose_of
from polyglot.sources.batches import Entry
from polyglot.sources.lenient import Loose
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.cells import is_empty, without_optional
from polyglot.sources.tables.grid import Dialect, text_of
from polyglot.sources.tables.headers import Slot, steps_of
from polyglot.sources.tables.reading import Sheet, open_sheet
from polyglot.unsaved import UNSAVED, absolute

type _Maybe = Loose | UnsetType
type _Column = int | str
"""Its position, or the header of one that is to be added."""


class SheetTable(TableSource):
    @cached_property
    def sheet(self) -> Sheet:
        try:
            with UNSAVED.set({absolute(self.file): self.content}):
                return open_sheet(self.converter, self.table, Report())
        except InputError as error:
            raise EditError(f"{self.file.name}: {error.diagnostics[0].message}") from None

    def row_at(self, location: Location) -> int | None:
        grid = self.sheet.grid
        if not self.read_only:
            return bisect_right(range(grid.height), location.line, key=self._line) - 1 if location.line else None
        cell = re.fullmatch(r"(.*!)[A-Z]+([0-9]+)", location.cell)
        return int(cell[2]) - 1 if cell and grid.locate(0, 0)[0].cell == f"{cell[1]}A1" else None

    def cell_of(self, row: int, struct: str, field: str) -> str:
        """Such as `Moves!C4`, in a workbook. Empty if the field has no column."""
        column = self.sheet.roots[struct].column_at((field,))
        return "" if column is None else self.sheet.grid.locate(row, column)[0].cell

    def read(self, row: int, struct: str) -> Loose:
        value = self._value(self.sheet.roots[struct], row)
        return {} if value is UNSET else value

    def write(self, trees: Trees) -> bytes:
        cells: dict[int, dict[_Column, str]] = {}
        for row, (struct, tree) in trees.items():
            cells[row] = dict(self._changes(self.sheet.roots[struct], "", row, self.read(row, struct), tree))
        after = self.holding(self._with_cells(cells))
        self._check(after, trees)
        return after.content

    def with_row(self, struct: str, like: int | None = None) -> tuple[TableSource, int]:
        sheet, text = self.sheet, self.text
        last = int(sheet.rows[-1]) if len(sheet.rows) else sheet.header
        if like is None:
            cells = [struct * (column == sheet.type_column) for column in range(len(self._spans(sheet.header)))]
            row = self._dialect.separator.join(cells)
        else:
            row = text[self._spans(like)[0][0] : self._spans(like)[-1][1]]
        end = self._spans(last)[-1][1]
        return self.holding(self.encoded(text[:end] + line_end(text) + row + (text[end:] or line_end(text)))), last + 1

    def without_row(self, row: int) -> bytes:
        spans = self._spans(row)
        after = self.line_starts[bisect_right(self.line_starts, spans[-1][1])]
        return self.encoded(self.text[: spans[0][0]] + self.text[after:])

    def _value(self, slot: Slot, row: int) -> _Maybe:
        if slot.column is not None:
            cell = self.sheet.grid.cell(row, slot.column)
            try:
                if not is_empty(slot.type, cell):
                    return self.sheet.reader.loose(slot.type, cell)
            except BadValueError:
                return text_of(cell)
        found = {step: self._value(part, row) for step, part in _parts(slot).items()}
        given = {step: one for step, one in found.items() if one is not UNSET}
        if any(one is not None for one in given.values()) or (given and isinstance(slot.type, ir.StructType)):
            return self._assembled(slot, given)
        return None if isinstance(slot.type, ir.OptionalType) and slot.field else UNSET

    def _assembled(self, slot: Slot, given: dict[Any, Loose]) -> Loose:
        """The value that dotted headers give."""
        schema = self.converter.schema
        match type_ := without_optional(slot.type):
            case ir.StructType() | ir.MapType():
                return given
            case ir.PointerType(target):
                return {"type": target, "data": given}
            case ir.ArrayType(item):
                return [given.get(index, default_of(schema, item)) for index in range(max(given) + 1)]
        field = slot.field if slot.field and slot.field.default is not None else None
        default = [0, 0, 0, 1] if type_ == COLOR and not field else default_of(schema, type_, field)
        assert isinstance(default, list)
        return [given.get(index, one) for index, one in enumerate(default)]

    def _changes(self, slot: Slot, header: str, row: int, old: _Maybe, new: _Maybe) -> Iterator[tuple[_Column, str]]:
        if old is new or (old is not UNSET and new is not UNSET and same(old, new)):
            return
        if slot.parts:
            known, before, after = _parts(slot), self._split(slot, old), self._split(slot, new)
            for step in dict.fromkeys([*before, *after]):
                part = known.get(step) or self._new_slot(slot, step)
                name = (f"{header}.{step}" if part.field else f"{header}[{step}]").removeprefix(".")
                yield from self._changes(part, name, row, before.get(step, UNSET), after.get(step, UNSET))
        elif slot.column is None:
            if new is not UNSET:
                yield header, self._writer.text(slot, new)
        else:
            grid = self.sheet.grid
            title, cell = grid.cell(self.sheet.header, slot.column), text_of(grid.cell(row, slot.column))
            neighbours = (one for one in grid.columns[slot.column].distinct if one != title)
            if new is UNSET and isinstance(slot.type, ir.OptionalType) and slot.field:
                new = default_of(self.converter.schema, slot.type, slot.field)
            yield slot.column, "" if new is UNSET else self._writer.text(slot, new, cell, neighbours)

    def _split(self, slot: Slot, value: _Maybe) -> Mapping[Any, Loose]:
        type_ = without_optional(slot.type)
        if isinstance(type_, ir.VectorType) and isinstance(value, str):
            value = loose_of(self.converter.schema, type_, self.converter.convert(type_, value, (), []))
        if isinstance(value, dict):
            return value.get("data", value) if isinstance(type_, ir.PointerType) else value
        return dict(enumerate(value)) if isinstance(value, list) else {}

    def _new_slot(self, owner: Slot, step: Any) -> Slot:
        match without_optional(owner.type):
            case ir.StructType(name) | ir.PointerType(name):
                if (field := self.converter.fields(name).find(step)) is None:
                    raise EditError(f"the columns of {self.file.name} can only hold a {name}")
                return Slot(field.type, field.name, field)
            case ir.VectorType(vector):
                return Slot(ir.ScalarType(vector.scalar), step)
            case type_:
                assert isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.MapType)
                return Slot(type_.item, step)

    def _with_cells(self, cells: Mapping[int, Mapping[_Column, str]]) -> bytes:
        sheet = self.sheet
        added = list(dict.fromkeys(one for row in cells.values() for one in row if isinstance(one, str)))
        width = max(len(sheet.grid.columns), len(self._spans(sheet.header)))
        rows: dict[int, dict[_Column, str]] = {}
        if added:
            fill: dict[_Column, str] = {header: self._filling(header) for header in added}
            rows = {row: dict(fill) for row in sheet.rows.tolist()}
            rows[sheet.header] = {one: one for one in added}
        for row, texts in cells.items():
            rows[row] = rows.get(row, {}) | dict(texts)
        positions: dict[_Column, int] = {header: position for position, header in enumerate(added, width)}
        splices = [
            splice
            for row, texts in rows.items()
            for splice in self._splices(row, {positions.get(one) or int(one): text for one, text in texts.items()})
        ]
        return self.encoded(spliced(self.text, splices))

    def _filling(self, header: str) -> str:
        """Other rows keep their value. In a new column of an optional, an empty cell would be null, not the default."""
        for slot in self.sheet.roots.values():
            with suppress(EditError):
                slot = reduce(self._new_slot, steps_of(header), slot)
                if slot.field and isinstance(slot.type, ir.OptionalType):
                    return self._writer.text(slot, default_of(self.converter.schema, slot.type, slot.field))
        return ""

    @property
    def _writer(self) -> CellWriter:
        return CellWriter(self.converter, self.sheet.reader)

    def _splices(self, row: int, texts: Mapping[int, str]) -> Iterator[Splice]:
        spans, dialect = self._spans(row), self._dialect
        for column, (start, end) in enumerate(spans):
            if column in texts:
                was_quoted = self.text[start:end].lstrip(" ").startswith('"')
                yield start, end, escaped(texts[column], dialect, first=not column, quote=was_quoted)
        more = (escaped(texts.get(column, ""), dialect) for column in range(len(spans), max(texts, default=0) + 1))
        yield spans[-1][1], spans[-1][1], "".join(dialect.separator + cell for cell in more)

    @property
    def _dialect(self) -> Dialect:
        if self.sheet.grid.dialect is None:
            raise EditError(f"{self.file.name} is a workbook; edit it in a spreadsheet program")
        return self.sheet.grid.dialect

    def _line(self, row: int) -> int:
        return self.sheet.grid.locate(row, 0)[0].line

    def _spans(self, row: int) -> list[tuple[int, int]]:
        return self._dialect.spans(self.text, self.line_starts[self._line(row) - 1])

    def _check(self, after: SheetTable, trees: Trees) -> None:
        """The builder must find the same rows as before, holding what was asked for."""
        if not np.array_equal(after.sheet.rows, np.union1d(self.sheet.rows, list(trees))):
            raise EditError("this would make the row blank, a comment or a footer, which is no object")
        for row, (struct, tree) in trees.items():
            wanted, found = (self.converter.record(struct, one, (), []) for one in (tree, after.read(row, struct)))
            if comparable(wanted) != comparable(found):
                raise EditError(f"the columns of {self.file.name} cannot hold this value")


def _parts(slot: Slot) -> dict[Any, Slot]:
    return {part.step.key if isinstance(part.step, Entry) else part.step: part for part in slot.parts.values()}
