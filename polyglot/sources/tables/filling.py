"""Fills a struct's columns from a grid, converting each distinct cell once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import Column, Integers, Records, join
from polyglot.sources.batches import Fault, FieldPath, Inline
from polyglot.sources.gathering import column_of
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.cells import CellReader, is_empty, without_optional
from polyglot.sources.tables.grid import Cell, Grid, cells_at
from polyglot.sources.tables.headers import Slot
from polyglot.sources.tables.quick import quick_column
from polyglot.sources.values import Converter

type _Cells = Mapping[int, Cell]
"""Some cells of one row, by column."""


class Filler:
    """For the rows of a grid that hold one struct."""

    def __init__(self, converter: Converter, reader: CellReader, grid: Grid, rows: Integers) -> None:
        self._converter = converter
        self._schema = converter.schema
        self._reader = reader
        self._grid = grid
        self._rows = rows
        self._converted: dict[tuple[Slot, Cell], tuple[Any, list[Fault]]] = {}
        self.faults: dict[int, list[Fault]] = {}

    def records(self, struct: str, slot: Slot, at: FieldPath = ()) -> Records:
        fields = {f.name: self._column(_slot_of(slot, f), (*at, f.name)) for f in self._schema.fields[struct]}
        return Records(len(self._rows), fields)

    def _column(self, slot: Slot, at: FieldPath) -> Column:
        if slot.parts and isinstance(slot.type, ir.StructType):
            return self.records(slot.type.name, slot, at)
        columns = {column: cells_at(self._grid.columns[column], self._rows) for column in slot.columns()}
        if slot.column is not None:
            cells = columns[slot.column]
            blanks = int(cells.distinct[0] == "")
            if (quick := quick_column(slot.type, cells.distinct[blanks:], self._reader)) is not None:
                blank = [self._convert(slot, at, [{slot.column: ""}], cells.codes)] if blanks else []
                return join([*blank, quick]).take(cells.codes)
        codes: Integers = np.zeros(len(self._rows), np.int64)
        firsts: Integers = np.zeros(1, np.int64)
        for cells in columns.values():
            combined = codes * len(cells.distinct) + cells.codes
            _, firsts, codes = np.unique(combined, return_index=True, return_inverse=True)
        chosen = [cells.take(firsts).tolist() for cells in columns.values()]
        distinct = [dict(zip(columns, row, strict=True)) for row in zip(*chosen, strict=True)] or [{}]
        return self._convert(slot, at, distinct, codes).take(codes)

    def _convert(self, slot: Slot, at: FieldPath, distinct: Sequence[_Cells], codes: Integers) -> Column:
        """A row for each of `distinct`. `codes` say which rows of the grid their faults belong to."""
        values, faulty = [], {}
        for code, cells in enumerate(distinct):
            faults: list[Fault] = []
            values.append(self._value(slot, cells, at, faults))
            if faults:
                faulty[code] = faults
        if faulty:
            wrong = np.isin(codes, list(faulty))
            for row, code in zip(self._rows[wrong].tolist(), codes[wrong].tolist(), strict=True):
                self.faults.setdefault(row, []).extend(faulty[code])
        self._converted.clear()
        return column_of(self._schema, slot.type, values)

    def _value(self, slot: Slot, cells: _Cells, at: FieldPath, faults: list[Fault]) -> Any:
        if not _is_given(slot, cells):
            return self._absent(slot, at, faults)
        if slot.column is None:
            return self._assembled(slot, cells, at, faults)
        key = (slot, cells[slot.column])
        if key not in self._converted:
            found: list[Fault] = []
            try:
                value = self._converter.convert(slot.type, self._reader.loose(slot.type, key[1]), at, found)
            except BadValueError as error:
                value, found = self._absent(slot, at, []), [Fault(at, str(error))]
            self._converted[key] = value, found
        faults += self._converted[key][1]
        return self._converted[key][0]

    def _absent(self, slot: Slot, at: FieldPath, faults: list[Fault]) -> Any:
        field = slot.field or ir.Field(name="", type=slot.type)
        if isinstance(slot.type, ir.OptionalType) and field.default is not None and slot.columns():
            return None
        return self._converter.omitted(field, at, faults)

    def _assembled(self, slot: Slot, cells: _Cells, at: FieldPath, faults: list[Fault]) -> Any:
        """The value that dotted headers give. At least one of its cells is not empty."""
        given = {key: part for key, part in slot.parts.items() if _is_given(part, cells)}

        def value(part: Slot, found: list[Fault] = faults) -> Any:
            return self._value(part, cells, (*at, part.step), found)

        match type_ := without_optional(slot.type):
            case ir.StructType(name):
                return {field.name: value(_slot_of(slot, field)) for field in self._schema.fields[name]}
            case ir.PointerType(name):
                inside: list[Fault] = []
                fields = {field.name: value(_slot_of(slot, field), inside) for field in self._schema.fields[name]}
                return Inline(name, fields, faults=[Fault(f.path[len(at) :], f.message, f.stale) for f in inside])
            case ir.MapType():
                return {key: value(part) for key, part in given.items()}
            case ir.ArrayType(item):
                return [value(slot.parts.get(index) or Slot(item, index)) for index in range(max(given) + 1)]
        default = slot.field.default if slot.field else None
        if isinstance(type_, ir.FixedArrayType):
            return [
                default[index]
                if isinstance(default, tuple) and index not in given
                else value(slot.parts.get(index) or Slot(type_.item, index))
                for index in range(type_.length)
            ]
        assert isinstance(type_, ir.VectorType)
        default = default or ((0.0, 0.0, 0.0, 1.0) if type_.vector is ir.Vector.COLOR else self._schema.zero(type_))
        assert isinstance(default, tuple)
        return tuple(value(given[index]) if index in given else one for index, one in enumerate(default))


def _slot_of(owner: Slot, field: ir.Field) -> Slot:
    return owner.parts.get(field.name) or Slot(field.type, field.name, field)


def _is_given(slot: Slot, cells: _Cells) -> bool:
    if slot.column is not None:
        return not is_empty(slot.type, cells[slot.column])
    return any(_is_given(part, cells) for part in slot.parts.values())
