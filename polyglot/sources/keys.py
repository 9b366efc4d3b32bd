"""Keys and unique indexes: which object has a value, and which objects share one."""

import string
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Integers, Items, Lists, Numbers, join
from polyglot.sources.batches import Fault
from polyglot.sources.graph import Finding, Graph
from polyglot.sources.labels import labels
from polyglot.sources.scalars import BadValueError
from polyglot.sources.values import Converter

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
    def _keys(self) -> Sequence[Any]:
        if not self._stores:
            return []
        parts = [comparable(field.type, column) for field, column in zip(self._fields, self._columns, strict=True)]
        keys = list(parts[0]) if len(parts) == 1 else [None if None in key else key for key in zip(*parts, strict=True)]
        for number in self._graph.faulty:
            if 0 <= number - self._first < len(keys) and any(
                self._graph.holds_stand_in(number, field.name) for field in self._fields
            ):
                keys[number - self._first] = None
        return keys

    @cached_property
    def numbers(self) -> dict[Any, int]:
        """Of objects that share a key, the first."""
        last = self._first + len(self._keys) - 1
        numbers = dict(zip(reversed(self._keys), range(last, self._first - 1, -1), strict=True))
        numbers.pop(None, None)
        return numbers

    def find(self, references: Sequence[Any], kinds: set[type]) -> Integers:
        """The object that has each reference as its key, or `NULL`. `kinds` are the references' classes."""
        type_ = self._fields[0].type
        type_ = type_.item if isinstance(type_, ir.OptionalType) else type_
        if len(self._fields) > 1 or isinstance(type_, ir.PointerType):
            return np.full(len(references), NULL, np.int32)
        is_integer = isinstance(type_, ir.ScalarType) and type_.scalar.is_integer
        is_text = isinstance(type_, ir.TextType) and type_ != NAME
        if not ((is_integer and str not in kinds) or (is_text and int not in kinds)):
            keys = {reference: self._key(type_, reference) for reference in set(references)}
            references = list(map(keys.__getitem__, references))
        return look_up(self.numbers, references)

    def _key(self, type_: ir.Type, reference: str | int | None) -> Any:
        if reference is None:
            return None
        try:
            key = self._converter.key(type_, str(reference))
        except BadValueError:
            return None
        return key.translate(_ASCII_LOWER) if type_ == NAME else key

    def clashes(self) -> list[Finding]:
        if not self._stores or self._are_distinct_numbers() or len(self.numbers) == len(self._keys):
            return []
        findings = []
        firsts = look_up(self.numbers, self._keys)
        for row in np.flatnonzero((firsts != NULL) & (firsts != np.arange(len(firsts)) + self._first)).tolist():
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
