"""Columns seen together with their schema: defaults, and the paths that runs stand for."""

from typing import assert_never

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Items, Lists, Numbers, Objects, PathRun, Records


def repeated(schema: ir.Schema, type_: ir.Type, count: int, value: ir.Constant | None = None) -> Column:
    """A column that holds one constant `count` times; with none, the type's zero. Pointers are null."""
    if isinstance(type_, ir.OptionalType):
        present = count if value is not None else 0
        return Lists(np.full(count, value is not None, np.int32), repeated(schema, type_.item, present, value))
    if value is None:
        value = schema.zero(type_)
    match type_:
        case ir.ScalarType() | ir.EnumType() | ir.VectorType():
            one = np.array(value, schema.scalar_of(type_).code)
            return Numbers(np.broadcast_to(one, (count, *one.shape)))
        case ir.PointerType():
            return Numbers(np.full(count, NULL, np.int32))
        case ir.TextType() | ir.SubtypeType() | ir.BigIntType() | ir.FileType():
            return Items(["" if value is None else value], np.zeros(count, np.int32))
        case ir.StructType(name):
            fields = schema.fields[name] if count else ()
            return Records(count, {field.name: repeated(schema, field.type, count, field.default) for field in fields})
        case ir.ArrayType(item) | ir.FixedArrayType(item):
            if isinstance(value, tuple) and value and isinstance(item, ir.ScalarType | ir.EnumType | ir.VectorType):
                row = Numbers(np.array(value, schema.scalar_of(item).code))
                return Lists(np.full(count, len(value), np.int32), row.take(np.tile(np.arange(len(value)), count)))
            length = type_.length if isinstance(type_, ir.FixedArrayType) else 0
            return Lists(np.full(count, length, np.int32), repeated(schema, item, count * length))
        case ir.CurveType():
            return Lists(np.zeros(count, np.int32), Numbers(np.zeros((0, 4), np.float32)))
        case ir.MapType(key, item):
            entries = Records(0, {"key": repeated(schema, key, 0), "item": repeated(schema, item, 0)})
            return Lists(np.zeros(count, np.int32), entries)
        case _:
            assert_never(type_)


def object_paths(schema: ir.Schema, objects: Objects) -> list[str]:
    """The path of each row."""
    paths: list[str] = []
    for stretch in objects.paths:
        paths += run_paths(schema, objects, stretch, len(paths)) if isinstance(stretch, PathRun) else stretch
    return paths


def run_paths(schema: ir.Schema, objects: Objects, run: PathRun, first_row: int) -> list[str]:
    if run.first_number:
        return [f"{run.prefix}{number}" for number in range(run.first_number, run.first_number + run.count)]
    key = schema.key_of(objects.struct)
    assert key is not None
    column = objects.records.fields[key.fields[0]].take(np.arange(first_row, first_row + run.count))
    assert isinstance(column, Items | Numbers)
    return [f"{run.prefix}{one}" for one in (column if isinstance(column, Items) else column.values).tolist()]
