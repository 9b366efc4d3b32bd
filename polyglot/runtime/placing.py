"""Breaks columns down to the numbers, text, pointers and arrays at each offset of a section's element."""

from collections.abc import Sequence
from typing import Any, assert_never

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.ir.constants import bigint_bytes
from polyglot.runtime.columns import Column, Integers, Items, Lists, Numbers, Records, join, ranges, starts_of
from polyglot.runtime.container import Kind
from polyglot.runtime.datasets import repeated
from polyglot.runtime.indexing import sorted_entries
from polyglot.runtime.slots import Element, Entry, pool_element


class Part:
    """A section whose position is not known yet. Each list pairs an offset within the element with a value a row."""

    def __init__(self, kind: Kind, id_: int, slot: int, count: int, stride: int, depth: int = 0) -> None:
        self.kind, self.id, self.slot, self.count, self.stride, self.depth = kind, id_, slot, count, stride, depth
        self.numbers: list[tuple[int, NDArray[Any]]] = []
        self.texts: list[tuple[int, Items]] = []
        self.files: list[tuple[int, Items]] = []
        self.pointers: list[tuple[int, Integers]] = []
        self.arrays: list[tuple[int, Element, Lists]] = []
        self.pools: list[Part] | None = None

    def place(self, schema: ir.Schema, offset: int, element: Element, column: Column) -> None:
        match element, column:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() as plain, Numbers(values):
                self.numbers.append((offset, values.astype(schema.scalar_of(plain).code, copy=False)))
            case ir.PointerType(), Numbers(targets):
                self.pointers.append((offset, targets))
            case ir.TextType(), Items():
                self.texts.append((offset, column))
            case ir.FileType(), Items():
                self.files.append((offset, column))
            case ir.SubtypeType(), Items():
                self.numbers.append((offset, np.array([schema.struct[name].id for name in column.tolist()], "H")))
            case ir.BigIntType(), Items():
                self.arrays.append((offset, ir.BYTE, byte_lists([bigint_bytes(one) for one in column.tolist()])))
            case ir.StructType(name), Records(count, fields):
                if schema.struct[name].tagged:
                    self.numbers.append((offset, np.full(count, schema.struct[name].id, "H")))
                for field in schema.fields[name]:
                    self.place(schema, offset + field.offset, field.type, fields[field.name])
            case Entry(map_), Records(_, fields):
                self.place(schema, offset, map_.key, fields["key"])
                self.place(schema, offset + schema.entry_layout(map_).item_offset, map_.item, fields["item"])
            case ir.FixedArrayType(item, length), Lists(_, items):
                self._place_fixed(schema, offset, item, length, items)
            case ir.OptionalType(item) as optional, Lists(counts, items) if not optional.boxed:
                present = counts.astype(np.bool_)
                absent = repeated(schema, item, 1, "" if isinstance(item, ir.TextType) else None)
                rows = np.where(present, starts_of(counts), len(items))
                self.place(schema, offset, item, join([items, absent]).take(rows))
                self.numbers.append((offset + schema.extent(item).size, present))
            case ir.MapType() as map_, Lists(counts, items):
                if len(items):
                    ordered = items.take(sorted_entries(schema, map_, column)[0])
                    self.arrays.append((offset, Entry(map_), Lists(counts, ordered)))
            case ir.ArrayType() | ir.CurveType() | ir.OptionalType() as span, Lists():
                self.arrays.append((offset, pool_element(span), column))
            case _:
                raise TypeError(f"a {type(column).__name__} column cannot hold {element}")

    def _place_fixed(self, schema: ir.Schema, offset: int, item: ir.Type, length: int, items: Column) -> None:
        if isinstance(items, Numbers) and not isinstance(item, ir.PointerType):
            self.place(schema, offset, item, Numbers(items.values.reshape(self.count, -1)))
        else:
            size = schema.extent(item).size
            for position, stripe in enumerate(_stripes(items, length)):
                self.place(schema, offset + position * size, item, stripe)


def byte_lists(blobs: Sequence[bytes]) -> Lists:
    return Lists(np.fromiter(map(len, blobs), np.int64, len(blobs)), Numbers(np.frombuffer(b"".join(blobs), np.uint8)))


def _stripes(column: Column, length: int) -> list[Column]:
    """Rows 0, length, ...; then rows 1, length + 1, ...; and so on."""
    match column:
        case Numbers(values):
            return [Numbers(values[first::length]) for first in range(length)]
        case Items(distinct, codes):
            return [Items(distinct, codes[first::length]) for first in range(length)]
        case Lists(counts, items):
            starts = starts_of(counts)
            return [
                Lists(counts[first::length], items.take(ranges(starts[first::length], counts[first::length])))
                for first in range(length)
            ]
        case Records(count, fields):
            split = {name: _stripes(field, length) for name, field in fields.items()}
            return [Records(count // length, {name: split[name][first] for name in split}) for first in range(length)]
        case _:
            assert_never(column)
