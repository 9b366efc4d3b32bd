"""Data by column: what the builder makes from sources, what the writer packs, and what a package unpacks to.

| Type | Column |
| --- | --- |
| numbers, `bool`, `fixed` (millionths), enums, flags | `Numbers`, of the stored dtype |
| vectors | `Numbers`, a row for each value |
| pointers | `Numbers` of int32: the target's number in its `Dataset`, or `NULL` |
| text; `file` (its path, or "" for none); `type<>` (the struct's name) | `Items` of str |
| `bigint` | `Items` of int |
| structs | `Records`, by the schema's field names, inherited fields included |
| `T[]`, `T[N]` | `Lists` |
| `T?` | `Lists` with counts of 0 or 1 |
| `curve` | `Lists` of `Numbers` with four float32 a row |
| maps | `Lists` of `Records` with the fields `key` and `item`, in any order, keys distinct |
"""

from collections.abc import Buffer, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from polyglot.runtime.texts import Texts

type Integers = NDArray[np.integer[Any]]

NULL = -1


class Numbers(Struct, frozen=True, eq=False):
    values: NDArray[Any]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Integers) -> Numbers:
        return Numbers(self.values[rows])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Numbers:
        return Numbers(np.concatenate([part.values for part in parts]))


class Items(Struct, frozen=True, eq=False):
    """Python values, each row a position in `distinct`, so that a repeated string is handled once.

    `distinct` may hold repeats, and values that no row uses. Many strings are best kept as `Texts`.
    """

    distinct: Sequence[Any]
    codes: Integers

    @classmethod
    def of(cls, values: Sequence[Any]) -> Items:
        return Items(values, np.arange(len(values), dtype=np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def tolist(self) -> list[Any]:
        distinct = self.distinct
        if isinstance(distinct, Texts) and len(self) * 16 > len(distinct):
            distinct = distinct.strings
        return list(distinct) if self.is_plain else list(map(distinct.__getitem__, self.codes.tolist()))

    @property
    def is_plain(self) -> bool:
        """Whether the rows are just `distinct`, in order."""
        return len(self) == len(self.distinct) and bool((self.codes[1:] > self.codes[:-1]).all())

    def texts(self) -> Texts:
        """The string of each row."""
        if isinstance(self.distinct, Texts):
            return self.distinct if self.is_plain else self.distinct.take(self.codes)
        return Texts.of(self.tolist())

    def take(self, rows: Integers) -> Items:
        return Items(self.distinct, self.codes[rows])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Items:
        tables = {id(part.distinct): part.distinct for part in parts}
        firsts = dict(zip(tables, starts_of(np.array([len(table) for table in tables.values()])).tolist(), strict=True))
        codes = np.concatenate([part.codes + firsts[id(part.distinct)] for part in parts])
        if len(tables) == 1:
            return Items(parts[0].distinct, codes)
        if any(isinstance(table, Texts) for table in tables.values()):
            with suppress(TypeError):
                return Items(Texts.join([Texts.of(table) for table in tables.values()]), codes)
        return Items(list(chain(*tables.values())), codes)


class Lists(Struct, frozen=True, eq=False):
    counts: Integers
    items: Column
    """The elements of all rows, one row after another."""

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Integers) -> Lists:
        counts = self.counts[rows]
        return Lists(counts, self.items.take(ranges(starts_of(self.counts)[rows], counts)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Lists:
        filled = [part.items for part in parts if len(part.items)]
        return Lists(np.concatenate([part.counts for part in parts]), join(filled or [parts[0].items]))


class Records(Struct, frozen=True, eq=False):
    count: int
    fields: Mapping[str, Column]
    """With no rows it may be empty, which is where a recursive type ends."""

    def __len__(self) -> int:
        return self.count

    def take(self, rows: Integers) -> Records:
        return Records(len(rows), {name: column.take(rows) for name, column in self.fields.items()})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Records:
        filled = [part for part in parts if part.count] or parts[:1]
        fields = {name: join([part.fields[name] for part in filled]) for name in filled[0].fields}
        return Records(sum(part.count for part in filled), fields)


type Column = Numbers | Items | Lists | Records


class PathRun(Struct, frozen=True, eq=False):
    """The paths of `count` neighbouring objects: the prefix, then each one's key or number."""

    prefix: str
    count: int
    first_number: int = 0
    """0 if the key follows the prefix. That key is a single `string` or integer field."""


class Objects(Struct, frozen=True, eq=False):
    """Objects of exactly one struct."""

    struct: str
    records: Records
    paths: Sequence[PathRun | Sequence[str]]
    """Stretches of paths that together cover the rows, in order."""


class Import(Struct, frozen=True):
    """An object that another package holds."""

    path: str
    package: str
    struct: str


class Dataset(Struct, frozen=True, eq=False):
    """Objects are numbered from 0 through `objects`, and on through `imports`.

    `objects` has at most one entry for a struct, in order of id.
    """

    objects: Sequence[Objects]
    resources: Mapping[str, Buffer] = {}
    imports: Sequence[Import] = ()


def join(parts: Sequence[Column]) -> Column:
    """Columns of one type, one after another. There must be at least one."""
    return parts[0] if len(parts) == 1 else type(parts[0]).join(parts)  # type: ignore[arg-type]


def starts_of(counts: Integers) -> NDArray[np.int64]:
    """Where each row's elements begin."""
    starts: NDArray[np.int64] = np.cumsum(counts, dtype=np.int64) - counts
    return starts


def ranges(starts: Integers, counts: Integers) -> NDArray[np.int64]:
    """`start, start + 1, ...` for each row, joined."""
    shifts = np.repeat(starts - starts_of(counts), counts)
    return np.arange(len(shifts), dtype=np.int64) + shifts.astype(np.int64, copy=False)
