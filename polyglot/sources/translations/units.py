"""Finds every `loctext` value, with a context that says where it is."""

import re
from collections.abc import Callable
from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.runtime.columns import Column, Dataset, Items, Lists, Records, ranges
from polyglot.runtime.datasets import object_paths
from polyglot.sources.labels import labels

_LOCTEXT = ir.TextType(ir.Text.LOCTEXT)
_NUMBER = re.compile(r"(?<=/)[0-9]+(?=[:#])|(?<=\[)[0-9]+(?=\])")


class Unit(Struct, frozen=True, order=True, gc=False):
    """One text to translate."""

    context: str
    """The object's path and the field's, such as `items/sword:Hints[0]`."""
    source: str

    def wherever(self) -> Unit:
        """The same for a text that only moved to another numbered row, or to another place in its array."""
        return Unit(_NUMBER.sub("", self.context), self.source)


def units_of(schema: ir.Schema, dataset: Dataset) -> list[Unit]:
    found: list[Unit] = []

    def note(unit: Unit) -> str:
        found.append(unit)
        return unit.source

    rewrite_texts(schema, dataset, note)
    return found


def rewrite_texts(schema: ir.Schema, dataset: Dataset, change: Callable[[Unit], str]) -> Dataset:
    """Replaces each `loctext` that is not empty."""
    holders = _structs_with_text(schema)

    def rewritten(type_: ir.Type, column: Column, contexts: list[str], dot: str = ".") -> Column:
        if not contexts:
            return column
        if isinstance(type_, ir.StructType):
            fields = dict(cast(Records, column).fields)
            for field in schema.fields[type_.name]:
                if _has_text(field.type, holders):
                    inside = [f"{context}{dot}{field.name}" for context in contexts]
                    fields[field.name] = rewritten(field.type, fields[field.name], inside)
            return Records(len(column), fields)
        if not isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.OptionalType | ir.MapType):
            pairs = zip(contexts, cast(Items, column).tolist(), strict=True)
            return Items.of([text and change(Unit(context, text)) for context, text in pairs])
        lists = cast(Lists, column)
        owners = Items(contexts, np.repeat(np.arange(len(contexts)), lists.counts)).tolist()
        if isinstance(type_, ir.OptionalType) or not owners:
            return Lists(lists.counts, rewritten(type_.item, lists.items, owners))
        if isinstance(type_, ir.MapType):
            entries = cast(Records, lists.items).fields
            inside = list(map("{}[{}]".format, owners, labels(schema, type_.key, entries["key"])))
            item = rewritten(type_.item, entries["item"], inside)
            return Lists(lists.counts, Records(len(owners), {"key": entries["key"], "item": item}))
        inside = list(map("{}[{}]".format, owners, ranges(np.zeros_like(lists.counts), lists.counts).tolist()))
        return Lists(lists.counts, rewritten(type_.item, lists.items, inside))

    objects = [
        replace(one, records=rewritten(ir.StructType(one.struct), one.records, object_paths(schema, one), ":"))
        if one.struct in holders
        else one
        for one in dataset.objects
    ]
    return replace(dataset, objects=objects)


def _has_text(type_: ir.Type, holders: set[str]) -> bool:
    single = ir.innermost(type_)
    return single == _LOCTEXT or (isinstance(single, ir.StructType) and single.name in holders)


def _structs_with_text(schema: ir.Schema) -> set[str]:
    holders: set[str] = set()
    while more := {
        name
        for name, fields in schema.fields.items()
        if name not in holders and any(_has_text(field.type, holders) for field in fields)
    }:
        holders |= more
    return holders
