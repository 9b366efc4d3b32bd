"""Gathers typed values into columns."""

from collections.abc import Sequence
from itertools import chain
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


def lengths(values: Sequence[Any]) -> Integers:
    return np.fromiter(map(len, values), np.int32, len(values))
