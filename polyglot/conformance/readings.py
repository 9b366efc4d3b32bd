"""The readings that a package must give, worked out from the builder's columns before they were packed."""

import math
import struct
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, assert_never

import numpy as np
import xxhash

from polyglot import ir
from polyglot.conformance.witness import Reading
from polyglot.runtime.columns import NULL, Column, Dataset, Items, Lists, Numbers, Objects, PathRun, Records

type Readings = Mapping[str, tuple[str, Reading]]
"""The runtime type and the reading of each object, by path."""

CURVE_KEY = ir.VectorType(ir.Vector.VEC4)
"""A type whose reading has the shape of one key of a curve."""


def float_bits(scalar: ir.Scalar, value: float) -> int:
    """The reading of the nearest f32 or f64."""
    try:
        return int.from_bytes(struct.pack(f"<{scalar.code}", value), "little")
    except OverflowError:
        return float_bits(scalar, math.copysign(math.inf, value))


def float_value(scalar: ir.Scalar, bits: int) -> float:
    value: float = struct.unpack(f"<{scalar.code}", bits.to_bytes(scalar.size, "little"))[0]
    return value


def rank(schema: ir.Schema, type_: ir.Type, key: Any) -> Any:
    """What the reading of a key, other than a pointer, is compared and ordered by."""
    match type_:
        case ir.TextType(text):
            return key.encode().lower() if text is ir.Text.NAME else key.encode()
        case ir.ScalarType(scalar) if scalar.is_float:
            return float_value(scalar, key)
        case ir.SubtypeType():
            return schema.struct[key].id
        case _:
            return key


def dataset_readings(schema: ir.Schema, dataset: Dataset) -> Readings:
    targets = [[path, objects.struct] for objects in dataset.objects for path in _paths(schema, objects)]
    reader = _ColumnReader(schema, dataset, targets + [[one.path, one.struct] for one in dataset.imports])
    rows = (row for objects in dataset.objects for row in reader.read(ir.StructType(objects.struct), objects.records))
    return {path: (name, row) for (path, name), row in zip(targets, rows, strict=True)}


def _paths(schema: ir.Schema, objects: Objects) -> list[str]:
    paths: list[str] = []
    for stretch in objects.paths:
        if not isinstance(stretch, PathRun):
            paths += stretch
        elif stretch.first_number:
            paths += (f"{stretch.prefix}{stretch.first_number + row}" for row in range(stretch.count))
        else:
            key = schema.key_of(objects.struct)
            assert key is not None
            keys = _values(objects.records.fields[key.fields[0]].take(np.arange(stretch.count) + len(paths)))
            paths += [f"{stretch.prefix}{value}" for value in keys]
    return paths


def _values(column: Column) -> list[Any]:
    if isinstance(column, Items):
        return column.tolist()
    assert isinstance(column, Numbers)
    values = column.values
    is_bits = values.dtype.kind in "fb"
    numbers: list[Any] = (values.view(f"u{values.itemsize}") if is_bits else values).tolist()
    return numbers


class _ColumnReader:
    def __init__(self, schema: ir.Schema, dataset: Dataset, targets: Sequence[Reading]) -> None:
        self._schema = schema
        self._targets = targets
        self._files = {
            path: [path, memoryview(data).nbytes, xxhash.xxh64_intdigest(memoryview(data))]
            for path, data in dataset.resources.items()
        }

    def read(self, type_: ir.Type, column: Column) -> list[Any]:
        """A reading for each row."""
        if not len(column):
            return []
        match type_:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() | ir.TextType() | ir.SubtypeType() | ir.BigIntType():
                return _values(column)
            case ir.FileType():
                return [self._files[path] if path else None for path in _values(column)]
            case ir.PointerType():
                return [None if number == NULL else self._targets[number] for number in _values(column)]
            case ir.StructType(name):
                return self._records({field.name: field.type for field in self._schema.fields[name]}, column)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return self._lists(item, column)
            case ir.CurveType():
                return self._lists(CURVE_KEY, column)
            case ir.OptionalType(item):
                return [row[0] if row else None for row in self._lists(item, column)]
            case ir.MapType(key, item):
                assert isinstance(column, Lists)
                rows = _split(column, self._records({"key": key, "item": item}, column.items))
                return [sorted(row, key=lambda entry: rank(self._schema, key, entry[0])) for row in rows]
            case _:
                assert_never(type_)

    def _records(self, types: Mapping[str, ir.Type], column: Column) -> list[Any]:
        assert isinstance(column, Records)
        if not types or not column.count:
            return [[] for _ in range(column.count)]
        fields = [self.read(type_, column.fields[name]) for name, type_ in types.items()]
        return list(map(list, zip(*fields, strict=True)))

    def _lists(self, item: ir.Type, column: Column) -> list[Any]:
        assert isinstance(column, Lists)
        return _split(column, self.read(item, column.items))


def _split(column: Lists, items: list[Any]) -> list[list[Any]]:
    return [items[start:end] for start, end in pairwise([0, *np.cumsum(column.counts).tolist()])]
