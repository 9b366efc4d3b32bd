"""Keys and unique indexes: which object has a value, and which objects share one."""

import string
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Integers, Items, Lists, Numbers, join
from polyglot.runtime.texts import TextIndex, Texts
from polyglot.sources.batches import Fault
from polyglot.sources.graph import Finding, Graph
from polyglot.sources.labels import labels
from polyglot.sources.scalars import BadValueError
from polyglot.sources.values import Converter, integer_in

NAME = ir.TextType(ir.Text.NAME)

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def comparable(type_: ir.Type, column: Column) -> Sequence[Any]:
    """Values that are equal exactly if readers take them as equal. None for those that no index holds."""
    if isinstance(column, Lists) and isinstance(type_, ir.OptionalType):
        present = iter(comparable(type_.item, column.items))
        return [next(present) if count else None for count in column.counts.tolist()]
    if isinstance(column, Items):
        return [name.translate(_ASCII_LOWER) for name in column.tolist()] if type_ == NAME else column.tolist()
    assert isinstance(column, Numbers)
    values: list[Any] = column.values.tolist()
    if isinstance(type_, ir.PointerType):
        return [None if value == NULL else value for value in values]
    return [value if value == value else None for value in values] if column.values.dtype.kind == "f" else values


def look_up(table: dict[Any, int], keys: Sequence[Any]) -> Integers:
    """The number of each key, or `NULL`."""
    return np.fromiter(map(table.get, keys, repeat(NULL), strict=False), np.int32, len(keys))


class KeyTable:
    """The objects of a hierarchy by the fields of one key or unique index."""

    def __init__(self, graph: Graph, converter: Converter, index: ir.Index) -> None:
        self._graph = graph
        self._converter = converter
        self._index = index
        self._fields = [graph.schema.field(index.struct, name) for name in index.fields]
        self._stores = graph.family(index.struct)
        self._first = self._stores[0].first if self._stores else 0

    @cached_property
    def _columns(self) -> list[Column]:
        return [join([store.records.fields[field.name] for store in self._stores]) for field in self._fields]

    @cached_property
    def _texts(self) -> TextIndex | None:
        """For the usual key, one string. Others are Python values, in `_numbers`."""
        if self._stores and self._graph.schema.is_hashed(self._index) and isinstance(self._columns[0], Items):
            return TextIndex(self._columns[0].texts())
        return None

    @cached_property
    def keys(self) -> Sequence[Any]:
        if not self._stores:
            return []
        parts = [comparable(field.type, column) for field, column in zip(self._fields, self._columns, strict=True)]
        return parts[0] if len(parts) == 1 else [None if None in key else key for key in zip(*parts, strict=True)]

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        spoiled = {number for number in self._graph.faulty if self._is_spoiled(number)}
        pairs = zip(reversed(self.keys), reversed(range(self._first, self._first + len(self.keys))), strict=True)
        numbers = {key: number for key, number in pairs if number not in spoiled} if spoiled else dict(pairs)
        numbers.pop(None, None)
        return numbers

    def _is_spoiled(self, number: int) -> bool:
        return any(self._graph.holds_stand_in(number, field.name) for field in self._fields)

    def find(self, references: Sequence[str | int | None]) -> Integers:
        """The first object that has each reference as its key, or `NULL`."""
        if self._texts:
            if not isinstance(references, Texts):
                references = Texts.of(["" if reference is None else str(reference) for reference in references])
            rows = self._texts.find(references)
            return np.where(rows == NULL, NULL, rows + self._first)
        type_ = self._fields[0].type
        type_ = type_.item if isinstance(type_, ir.OptionalType) else type_
        if len(self._fields) > 1 or isinstance(type_, ir.PointerType):
            return np.full(len(references), NULL, np.int32)
        if isinstance(type_, ir.ScalarType) and type_.scalar.is_integer:
            return look_up(self._numbers, [integer_in(one) if isinstance(one, str) else one for one in references])
        keys = {reference: self._key(type_, reference) for reference in set(references)}
        return look_up(self._numbers, list(map(keys.__getitem__, references)))

    def _key(self, type_: ir.Type, reference: str | int | None) -> Any:
        if reference is None:
            return None
        try:
            key = self._converter.key(type_, str(reference))
        except BadValueError:
            return None
        return key.translate(_ASCII_LOWER) if type_ == NAME else key

    def clashes(self) -> list[Finding]:
        if not self._stores or self._are_distinct_numbers():
            return []
        findings = []
        firsts = self._texts.firsts + self._first if self._texts else look_up(self._numbers, self.keys)
        for row in np.flatnonzero((firsts != NULL) & (firsts != np.arange(len(firsts)) + self._first)).tolist():
            if self._is_spoiled(self._first + row) or self._is_spoiled(int(firsts[row])):
                continue
            shown = ", ".join(self._shown(*pair, row) for pair in zip(self._fields, self._columns, strict=True))
            what = "key" if self._index.kind is ir.IndexKind.KEY else "unique value"
            together = f" ({', '.join(self._index.fields)})" if len(self._fields) > 1 else ""
            message = f"the {what}{together} {shown} is also that of '{self._graph.path_of(int(firsts[row]))}'"
            findings.append(Finding(self._first + row, Fault((self._fields[0].name,), message), int(firsts[row])))
        return findings

    def _are_distinct_numbers(self) -> bool:
        """Settles the usual case without a Python object for each row."""
        arrays = [column.values for column in self._columns if isinstance(column, Numbers)]
        if len(arrays) < len(self._columns):
            return False
        order = np.lexsort(arrays)
        same = [ordered[1:] == ordered[:-1] for ordered in (array[order] for array in arrays)]
        return not np.logical_and.reduce(same).any()

    def _shown(self, field: ir.Field, column: Column, row: int) -> str:
        value = column.take(np.array([row]))
        if isinstance(field.type, ir.PointerType) and isinstance(value, Numbers):
            return f"'{self._graph.path_of(int(value.values[0]))}'"
        return f"'{labels(self._graph.schema, field.type, value)[0]}'"
