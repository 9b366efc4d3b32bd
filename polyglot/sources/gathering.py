"""Gathers typed values into columns."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, assert_never

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import Column, Integers, Items, Lists, Numbers, Records


def column_of(schema: ir.Schema, type_: ir.Type, values: Sequence[Any]) -> Column:
    """`values` are as `Converter` gives them."""
    match type_:
        case ir.ScalarType() | ir.EnumType():
            return Numbers(np.array(values, schema.scalar_of(type_).code))
        case ir.VectorType(vector):
            return Numbers(np.array(values, vector.scalar.code).reshape(-1, len(vector.components)))
        case ir.TextType() | ir.FileType() | ir.SubtypeType() | ir.BigIntType() | ir.PointerType():
            return Items.of(values)
        case ir.StructType(name):
            return records_of(schema, name, values)
        case ir.ArrayType(item) | ir.FixedArrayType(item):
            return Lists(lengths(values), column_of(schema, item, list(chain.from_iterable(values))))
        case ir.CurveType():
            return Lists(lengths(values), Numbers(np.array(list(chain.from_iterable(values)), "f").reshape(-1, 4)))
        case ir.OptionalType(item):
            counts = np.array([value is not None for value in values], np.int32)
            return Lists(counts, column_of(schema, item, [value for value in values if value is not None]))
        case ir.MapType(key, item):
            keys = column_of(schema, key, list(chain.from_iterable(values)))
            items = column_of(schema, item, list(chain.from_iterable(map(dict.values, values))))
            return Lists(lengths(values), Records(len(keys), {"key": keys, "item": items}))
        case _:
            assert_never(type_)


def records_of(schema: ir.Schema, struct: str, values: Sequence[Any]) -> Records:
    fields = schema.fields[struct] if values else ()
    return Records(
        len(values),
        {field.name: column_of(schema, field.type, [value[field.name] for value in values]) for field in fields},
    )


def values_of(schema: ir.Schema, type_: ir.Type, column: Column) -> list[Any]:
    """The reverse of `column_of`. A vector is a list."""
    if not len(column):
        return []
    if isinstance(column, Records):
        assert isinstance(type_, ir.StructType)
        fields = {one.name: values_of(schema, one.type, column.fields[one.name]) for one in schema.fields[type_.name]}
        return [{name: values[row] for name, values in fields.items()} for row in range(column.count)]
    if not isinstance(column, Lists):
        return column.tolist() if isinstance(column, Items) else column.values.tolist()
    bounds = list(pairwise([0, *np.cumsum(column.counts).tolist()]))
    if isinstance(type_, ir.MapType):
        entries = column.items.fields if isinstance(column.items, Records) and len(column.items) else None
        keys = values_of(schema, type_.key, entries["key"]) if entries else []
        items = values_of(schema, type_.item, entries["item"]) if entries else []
        return [dict(zip(keys[start:end], items[start:end], strict=True)) for start, end in bounds]
    inner = type_.item if isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.OptionalType) else type_
    items = values_of(schema, inner, column.items)
    if isinstance(type_, ir.OptionalType):
        return [items[start] if end > start else None for start, end in bounds]
    return [items[start:end] for start, end in bounds]


def lengths(values: Sequence[Any]) -> Integers:
    return np.fromiter(map(len, values), np.int32, len(values))
