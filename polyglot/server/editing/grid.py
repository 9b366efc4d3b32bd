"""All objects of a type as rows of text: filtered, sorted and cut into pages from the builder's columns."""

import operator
import re
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Integers, Lists, Numbers, Records, join
from polyglot.server.editing.catalog import Catalog, natural
from polyglot.server.editing.json_text import dumps
from polyglot.server.editing.spelling import loose_of
from polyglot.sources.labels import labels
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.cells import without_optional

PATH = ""
"""The name of the column of paths."""

_TERM = re.compile(r'(?:(\w+)\s*(<=|>=|!=|[<>=:])\s*)?(?:"([^"]*)"|(\S+))')
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_SHOWN_ITEMS = 4


class ObjectGrid:
    def __init__(self, catalog: Catalog, struct: str) -> None:
        self.catalog = catalog
        self.struct = struct
        self.fields = {one.name: one for one in catalog.schema.fields[struct] if not one.hidden and not one.no_in}
        self._stores = catalog.graph.family(struct)
        self._first = self._stores[0].first if self._stores else 0
        self.count = sum(len(store.records) for store in self._stores)
        self._column = cache(lambda name: join([store.records.fields[name] for store in self._stores]))
        self._folded = cache(lambda name: [text.casefold() for text in self._texts(name, np.arange(self.count))])
        self._chosen: tuple[object, Integers] | None = None

    def select(self, query: str = "", sort: str | None = None, descending: bool = False) -> Integers:
        """The rows that match every term: a word anywhere, `Field:word`, or a comparison such as `Power>=50`."""
        if self._chosen is None or self._chosen[0] != (query, sort, descending):
            mask = np.ones(self.count, bool)
            for term in _TERM.finditer(query) if self.count else ():
                mask &= self._matching(term)
            rows: Integers = np.flatnonzero(mask)
            if len(rows) and sort is not None and (sort == PATH or sort in self.fields):
                rows = self._sorted(sort, rows)
            self._chosen = (query, sort, descending), rows[::-1] if descending else rows
        return self._chosen[1]

    def page(self, rows: Integers) -> list[list[str]]:
        """For each row its path, its type and its fields."""
        if not len(rows):
            return []
        structs = [self.catalog.graph.struct_of(self._first + row) for row in rows.tolist()]
        columns = [self._texts(PATH, rows), structs, *(self._texts(name, rows) for name in self.fields)]
        return list(map(list, zip(*columns, strict=True)))

    def _matching(self, term: re.Match[str]) -> NDArray[np.bool_]:
        field = self.catalog.converter.fields(self.struct).find(term[1] or "")
        word = term[4] or term[3]
        if field is None or field.name not in self.fields:
            word = (term[0] if term[1] else word).casefold()
            return np.logical_or.reduce([self._holding(name, word) for name in (PATH, *self.fields)])
        if term[2] == ":":
            return self._holding(field.name, word.casefold())
        compare = _COMPARISONS[term[2]]
        if numbers := self._numbers(field.name):
            type_ = without_optional(field.type)
            with suppress(BadValueError, ValueError):
                is_real = isinstance(type_, ir.ScalarType) and type_.scalar.is_float
                bound = float(word) if is_real else self.catalog.converter.key(type_, word)
                matching: NDArray[np.bool_] = compare(numbers[0], bound) & numbers[1]
                return matching
        return np.array([compare(text, word.casefold()) for text in self._folded(field.name)])

    def _holding(self, name: str, word: str) -> NDArray[np.bool_]:
        return np.array([word in text for text in self._folded(name)])

    def _numbers(self, name: str) -> tuple[NDArray[Any], NDArray[np.bool_]] | None:
        """For a field of single numbers: their values, and which are present."""
        if name == PATH or not isinstance(without_optional(self.fields[name].type), ir.ScalarType | ir.EnumType):
            return None
        column = self._column(name)
        present = column.counts > 0 if isinstance(column, Lists) else np.ones(self.count, bool)
        given = column.items if isinstance(column, Lists) else column
        assert isinstance(given, Numbers)
        values = np.zeros(self.count, given.values.dtype)
        values[present] = given.values
        return values, present

    def _sorted(self, name: str, rows: Integers) -> Integers:
        if numbers := self._numbers(name):
            return rows[np.lexsort((numbers[0][rows], numbers[1][rows]))]
        return np.array(sorted(rows.tolist(), key=[natural(text) for text in self._folded(name)].__getitem__))

    def _texts(self, name: str, rows: Integers) -> list[str]:
        if name != PATH:
            return self._cells(self.fields[name].type, self._column(name).take(rows))
        return self._names((rows + self._first).tolist(), captions=False)

    def _names(self, numbers: list[int], *, captions: bool) -> list[str]:
        catalog = self.catalog
        if len(numbers) < 1000:
            summaries = {number: catalog.summary(number) for number in set(numbers) - {NULL}}
            names = {number: (captions and one.caption) or one.path for number, one in summaries.items()}
            return [names.get(number, "") for number in numbers]
        return ["" if at == NULL else (captions and catalog.captions[at]) or catalog.paths[at] for at in numbers]

    def _cells(self, type_: ir.Type, column: Column) -> list[str]:
        schema = self.catalog.schema
        match type_, column:
            case _ if not len(column):
                return []
            case ir.PointerType(), Numbers(values):
                return self._names(values.tolist(), captions=True)
            case ir.VectorType(), Numbers(values):
                return [dumps(loose_of(schema, type_, vector))[1:-1] for vector in values.tolist()]
            case ir.EnumType(name), Numbers(values) if schema.enum[name].is_flags:
                return [dumps(loose_of(schema, type_, bits)).strip("[]").replace('"', "") for bits in values.tolist()]
            case ir.CurveType(), Lists(counts):
                return [f"{count} keys" if count else "" for count in counts.tolist()]
            case ir.StructType(name), Records():
                fields = [field for field in schema.fields[name] if not field.hidden][:_SHOWN_ITEMS]
                parts = [self._cells(field.type, column.fields[field.name]) for field in fields]
                return [", ".join(filter(None, row)) for row in zip(*parts, [""] * len(column), strict=True)]
            case ir.MapType(key, item), Lists(counts, Records(_, entries)):
                pairs = zip(self._cells(key, entries["key"]), self._cells(item, entries["item"]), strict=True)
                return _joined(counts, [f"{key}: {item}" for key, item in pairs])
            case ir.ArrayType(item) | ir.FixedArrayType(item) | ir.OptionalType(item), Lists(counts, items):
                return _joined(counts, self._cells(item, items))
        return labels(schema, type_, column)


def _joined(counts: Integers, items: list[str]) -> list[str]:
    texts, start = [], 0
    for count in counts.tolist():
        more = f", +{count - _SHOWN_ITEMS}" if count > _SHOWN_ITEMS else ""
        texts.append(", ".join(items[start : start + min(count, _SHOWN_ITEMS)]) + more)
        start += count
    return texts
