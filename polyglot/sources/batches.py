"""What every source is read into: rows of one struct as columns, and a way back to where each value was written.

The columns are those of `runtime.columns`, for the project's whole schema, but a pointer is not resolved yet. It is
`Items` of `Reference`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Location, Severity
from polyglot.runtime.columns import Integers, Items, Numbers, Records


class Entry(Struct, frozen=True, gc=False):
    """A step to a map's entry."""

    key: str
    position: int


class Written(Struct, frozen=True, gc=False):
    """A step through a JSON key that is no field, such as `data`. As the last step, it stands for the key itself."""

    key: str
    occurrence: int = 0


type FieldPath = tuple[str | int | Entry | Written, ...]
"""From an object to a value in it: the schema's field names, and positions in arrays. Empty for the object."""


def describe(path: FieldPath) -> str:
    """Such as `Parts[2].Icon` or `Effects[Fire]`."""
    steps = (
        f".{step}" if isinstance(step, str) else f"[{step.key if isinstance(step, Entry) else step}]"
        for step in path
        if not isinstance(step, Written)
    )
    return "".join(steps).removeprefix(".")


class Place(Struct, frozen=True, gc=False):
    location: Location
    source_line: str = ""

    def diagnostic(self, message: str, severity: Severity = "error", notes: tuple[Diagnostic, ...] = ()) -> Diagnostic:
        return Diagnostic(severity, message, self.location, self.source_line, notes)


class Origin(Protocol):
    """Where rows came from. It is asked only when there is something to report, and can be pickled."""

    def place(self, row: int, path: FieldPath) -> Place:
        """The nearest place to a value. `row` is a number from `Batch.rows`."""


class Fault(Struct, frozen=True, gc=False):
    """Something wrong within one object. It is reported, after `describe(path)`, only if that object is judged."""

    path: FieldPath
    message: str
    stale: bool = False
    """`--allow-stale` makes it a warning."""


class Inline(Struct, frozen=True, eq=False):
    """An object that is written in the place of a pointer to it."""

    struct: str
    fields: Mapping[str, Any]
    enveloped: bool = False
    """Whether its fields were written under `data`."""
    faults: Sequence[Fault] = ()


type Reference = str | int | Inline | None
"""A path or a key as text, an integer key, an inline object, or null."""


class KeyedPaths(Struct, frozen=True, eq=False):
    """Each path is the prefix, then the object's `[key]`: one `string` or integer field."""

    prefix: str
    keys: Items | Numbers

    def __len__(self) -> int:
        return len(self.keys)


class NumberedPaths(Struct, frozen=True, eq=False):
    """Each path is the prefix, then a number from 1 up."""

    prefix: str
    numbers: Integers

    def __len__(self) -> int:
        return len(self.numbers)


type Paths = Sequence[str] | KeyedPaths | NumberedPaths


def take_paths(paths: Paths, rows: Integers) -> Paths:
    if isinstance(paths, KeyedPaths):
        return KeyedPaths(paths.prefix, paths.keys.take(rows))
    if isinstance(paths, NumberedPaths):
        return NumberedPaths(paths.prefix, paths.numbers[rows])
    return list(map(paths.__getitem__, rows.tolist()))


def list_paths(paths: Paths) -> Sequence[str]:
    """Forms every path."""
    if isinstance(paths, KeyedPaths):
        ends = paths.keys.tolist() if isinstance(paths.keys, Items) else paths.keys.values.tolist()
    elif isinstance(paths, NumberedPaths):
        ends = paths.numbers.tolist()
    else:
        return paths
    return [f"{paths.prefix}{end}" for end in ends]


class Batch(Struct, frozen=True, eq=False, kw_only=True):
    """Objects of exactly one struct."""

    struct: str
    records: Records
    paths: Paths
    rows: Integers
    """The number by which `origin` knows each object. No two are equal."""
    origin: Origin
    faults: Mapping[int, Sequence[Fault]] = {}
    """By a number from `rows`. A value with a fault holds a stand-in, which nothing else is said about."""
    groups: frozenset[str] = frozenset()
    """The objects are left out unless all of these are selected."""
    owners: Sequence[str] | None = None
    """For aux and inline objects: the path of the file or row that each is written in."""

    def take(self, rows: Integers) -> Batch:
        """Only the objects at these positions."""
        numbers = self.rows[rows]
        faulty = numbers[np.isin(numbers, list(self.faults))].tolist() if self.faults else []
        return Batch(
            struct=self.struct,
            records=self.records.take(rows),
            paths=take_paths(self.paths, rows),
            rows=numbers,
            origin=self.origin,
            faults={number: self.faults[number] for number in faulty},
            groups=self.groups,
            owners=None if self.owners is None else list_paths(take_paths(self.owners, rows)),
        )


class Unreadable(Struct, frozen=True):
    """An object whose path is known, and whose type or content is not."""

    path: str
    diagnostics: tuple[Diagnostic, ...]
    owner: str | None = None
    """For an aux object: the path of its file."""
    groups: frozenset[str] = frozenset()
