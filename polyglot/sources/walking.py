"""Walks the columns of objects, knowing for each value which object and field it belongs to."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import Column, Integers, Lists, Records, starts_of
from polyglot.sources.batches import Entry, FieldPath
from polyglot.sources.labels import labels


class Site:
    """The values at one place in a struct, such as every `Parts[].Icon` of some objects."""

    def __init__(
        self,
        schema: ir.Schema,
        type_: ir.Type,
        column: Column,
        parent: Site | None = None,
        field: ir.Field | None = None,
    ) -> None:
        self.schema = schema
        self.type = type_
        self.column = column
        self.parent = parent
        self.field = field
        """The innermost field that holds these values. None for the objects themselves."""

    @property
    def is_field(self) -> bool:
        """Whether the values are those of `field` itself, not its elements."""
        return self.parent is not None and isinstance(self.parent.type, ir.StructType)

    def lineage(self) -> Iterator[Site]:
        """This site and those around it, outwards."""
        site: Site | None = self
        while site:
            yield site
            site = site.parent

    def children(self) -> list[Site]:
        """A map's child holds its items. Its keys are `keys`."""
        type_, column = self.type, self.column
        if isinstance(type_, ir.StructType) and isinstance(column, Records) and column.count:
            fields = self.schema.fields[type_.name]
            return [Site(self.schema, field.type, column.fields[field.name], self, field) for field in fields]
        if isinstance(column, Lists) and not isinstance(type_, ir.CurveType) and len(column.items):
            assert isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.OptionalType | ir.MapType)
            items = self._entries.fields["item"] if isinstance(type_, ir.MapType) else column.items
            return [Site(self.schema, type_.item, items, self, self.field)]
        return []

    @property
    def keys(self) -> Column:
        """Of a map that has entries."""
        return self._entries.fields["key"]

    @cached_property
    def holders(self) -> Integers:
        """For each element of these arrays, maps or optionals: the position of the one that it is in."""
        return np.repeat(np.arange(len(self.column)), self._lists.counts)

    @cached_property
    def owners(self) -> Integers:
        """For each value: the row of its object."""
        if self.parent is None:
            return np.arange(len(self.column))
        return self.parent.owners if self.is_field else self.parent.owners[self.parent.holders]

    def path(self, index: int) -> FieldPath:
        """From its object to one value."""
        parent = self.parent
        if parent is None or self.field is None:
            return ()
        if self.is_field:
            return (*parent.path(index), self.field.name)
        holder = int(parent.holders[index])
        if isinstance(parent.type, ir.OptionalType):
            return parent.path(holder)
        position = index - int(parent._starts[holder])
        if isinstance(parent.type, ir.MapType):
            return (*parent.path(holder), Entry(parent._labels[index], position))
        return (*parent.path(holder), position)

    def with_children(self, columns: list[Column]) -> Column:
        """This column, with these in place of those of `children`."""
        if isinstance(self.type, ir.StructType) and isinstance(self.column, Records):
            names = (field.name for field in self.schema.fields[self.type.name])
            return Records(self.column.count, {**self.column.fields, **dict(zip(names, columns, strict=True))})
        (items,) = columns
        if isinstance(self.type, ir.MapType):
            items = Records(len(items), {"key": self.keys, "item": items})
        return Lists(self._lists.counts, items)

    @property
    def _lists(self) -> Lists:
        assert isinstance(self.column, Lists)
        return self.column

    @property
    def _entries(self) -> Records:
        assert isinstance(self._lists.items, Records)
        return self._lists.items

    @cached_property
    def _starts(self) -> Integers:
        return starts_of(self._lists.counts)

    @cached_property
    def _labels(self) -> list[str]:
        assert isinstance(self.type, ir.MapType)
        return labels(self.schema, self.type.key, self.keys)


def sites(schema: ir.Schema, struct: str, records: Records) -> Iterator[Site]:
    """Every site that has values, outer ones first. Columns that the schema does not name are passed over."""
    pending = Site(schema, ir.StructType(struct), records).children()[::-1]
    while pending:
        site = pending.pop()
        yield site
        pending += site.children()[::-1]


def rewrite(
    schema: ir.Schema,
    struct: str,
    records: Records,
    wanted: Callable[[ir.Type], bool],
    change: Callable[[Site], Column],
) -> Records:
    """The records, with `change` applied to every site of a wanted type that has values."""

    def rewritten(site: Site) -> Column:
        if wanted(site.type):
            return change(site)
        children = site.children()
        return site.with_children([rewritten(child) for child in children]) if children else site.column

    result = rewritten(Site(schema, ir.StructType(struct), records))
    assert isinstance(result, Records)
    return result


def is_pointer(type_: ir.Type) -> bool:
    return isinstance(type_, ir.PointerType)
