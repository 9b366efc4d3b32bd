"""Orders keys and builds hash tables, exactly as docs/format.md tells a writer to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xxhash
from msgspec import Struct
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Integers, Items, Lists, Numbers
from polyglot.runtime.container import HASH_TAIL


class HashTable(Struct, frozen=True, eq=False):
    buckets: int
    rows: Integers
    """For each slot, the position of its key among those given, or `NULL`."""
    tags: NDArray[np.uint8]


def hash_table(keys: Sequence[str]) -> HashTable:
    count = len(keys)
    hashes = np.fromiter(map(xxhash.xxh64_intdigest, map(str.encode, keys)), np.uint64, count)
    buckets = _buckets(count)
    # The row is packed below the starting slot, so a plain sort is a stable one.
    ordered = np.sort(((hashes >> 32) * np.uint64(buckets) >> 32 << 32).astype(np.int64) | np.arange(count))
    order, steps = ordered & 0xFFFFFFFF, np.arange(count)
    places = np.maximum.accumulate((ordered >> 32) - steps) + steps
    rows = np.full(max(buckets, int(places[-1]) + 1) + HASH_TAIL, NULL, np.int32)
    tags = np.zeros(len(rows), np.uint8)
    rows[places] = order
    tags[places] = hashes.astype(np.uint8)[order] | 0x80
    return HashTable(buckets, rows, tags)


def _buckets(count: int) -> int:
    """It grows in steps, so that adding a key seldom moves the others and patches stay small."""
    wanted = max(4, count + count // 3)
    step = 1 << (wanted.bit_length() - 3)
    return -(-wanted // step) * step


def sort_key(schema: ir.Schema, type_: ir.Type, column: Column) -> NDArray[Any]:
    """Numbers that order and compare as the column's values do."""
    if isinstance(column, Numbers):
        return column.values
    assert isinstance(column, Items)
    used, codes = np.unique(column.codes, return_inverse=True)
    values = Items(column.distinct, used).tolist()
    if isinstance(type_, ir.SubtypeType):
        values = [schema.struct[name].id for name in values]
    elif type_ == ir.TextType(ir.Text.NAME):
        values = [name.encode().lower() for name in values]
    # Code points order as their UTF-8 does.
    ranks = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return np.fromiter(map(ranks.__getitem__, values), np.int32, len(values))[codes]


def index_keys(schema: ir.Schema, index: ir.Index, columns: Sequence[Column]) -> tuple[Integers, list[NDArray[Any]]]:
    """The rows that a sorted index holds, in its order, and their sort keys, from a column for each of its fields."""
    held = np.ones(len(columns[0]), np.bool_)
    keys = []
    for name, column in zip(index.fields, columns, strict=True):
        type_ = schema.field(index.struct, name).type
        if isinstance(type_, ir.OptionalType) and isinstance(column, Lists):
            present = column.counts.astype(np.bool_)
            values = sort_key(schema, type_.item, column.items)
            key = np.zeros(len(present), values.dtype)
            key[present] = values
            held &= present
        else:
            key = sort_key(schema, type_, column)
        if isinstance(type_, ir.PointerType):
            held &= key != NULL
        elif key.dtype.kind == "f":
            held &= ~np.isnan(key)
        keys.append(key)
    rows = np.flatnonzero(held)
    rows = rows[np.lexsort([key[rows] for key in reversed(keys)])]
    return rows, [key[rows] for key in keys]


def sorted_entries(schema: ir.Schema, map_: ir.MapType, column: Lists) -> tuple[Integers, bool]:
    """The order of a map column's entries that sorts each map by key, and whether a map has a key twice."""
    assert not isinstance(column.items, Numbers | Items | Lists)
    keys = sort_key(schema, map_.key, column.items.fields["key"])
    owners = np.repeat(np.arange(len(column)), column.counts)
    order = np.lexsort((keys, owners))
    return order, has_repeats([owners, keys[order]])


def has_repeats(sorted_keys: Sequence[NDArray[Any]]) -> bool:
    return bool(np.logical_and.reduce([key[1:] == key[:-1] for key in sorted_keys]).any())
