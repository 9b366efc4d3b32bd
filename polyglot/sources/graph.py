"""All objects of a project under one numbering, and what has been found wrong with them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Severity
from polyglot.runtime.columns import Integers, Records, starts_of
from polyglot.sources.batches import Batch, Fault, FieldPath, Paths, Place, Written, describe, list_paths, take_paths
from polyglot.sources.inlining import take_out_inline
from polyglot.sources.reading import Sources
from polyglot.sources.walking import Site, sites

MAX_ALIKE = 200
"""How often one table gets the same message, each with its place."""

type Mask = NDArray[np.bool_]
"""A flag for each number of a `Graph`, those of unreadable objects included."""


class Store(Struct):
    """The objects of exactly one struct."""

    struct: str
    first: int
    records: Records

    @property
    def numbers(self) -> slice:
        return slice(self.first, self.first + len(self.records))


class Stretch(Struct, frozen=True):
    """The paths of neighbouring objects of one struct."""

    struct: str
    first: int
    paths: Paths

    @property
    def numbers(self) -> slice:
        return slice(self.first, self.first + len(self.paths))


class Finding(Struct, frozen=True):
    number: int
    fault: Fault
    rival: int | None = None
    """The other object of a clash. Judging either reports it."""


class Graph:
    """Objects are numbered by struct. Within one, those of files come first, by path, then each table's as they come.

    The numbers from `count` up are those of unreadable objects. Pointer columns are `Reference`s until `link` has run.
    """

    def __init__(self, schema: ir.Schema, sources: Sources) -> None:
        self.schema = schema
        self.stores: dict[str, Store] = {}
        self.stretches: list[Stretch] = []
        self.unreadable = sorted(sources.unreadable, key=lambda one: one.path)
        self.findings: list[Finding] = []
        self.count = 0
        self._batches: list[Batch] = []
        self._faulty: defaultdict[int, set[FieldPath]] = defaultdict(set)
        by_path: defaultdict[str, list[Batch]] = defaultdict(list)
        by_row: defaultdict[str, list[Batch]] = defaultdict(list)
        for kind, batches in (by_path, sources.files), *((by_row, table.batches) for table in sources.tables):
            for batch in batches:
                if len(batch.records):
                    outer, inner = take_out_inline(schema, batch)
                    kind[batch.struct].append(outer)
                    for part in inner:
                        by_path[part.struct].append(part)
        orders: list[Integers] = [np.zeros(0, np.int64)]
        for struct in schema.structs:
            if struct.name in by_path or struct.name in by_row:
                orders.append(self._add(struct.name, by_path[struct.name], by_row[struct.name]))
        # Where each object lies among the rows of all batches, one after another.
        self._positions = np.concatenate(orders)
        self._sizes = np.array([len(batch.records) for batch in self._batches], np.int64)
        self._firsts: list[int] = starts_of(self._sizes).tolist()
        self._take_faults()

    def __len__(self) -> int:
        return self.count + len(self.unreadable)

    def _add(self, struct: str, by_path: list[Batch], by_row: list[Batch]) -> Integers:
        records = Records.join([batch.records for batch in by_path + by_row])
        order = np.arange(len(records))
        paths = list(chain.from_iterable(list_paths(batch.paths) for batch in by_path))
        # The order of code points is that of UTF-8 bytes.
        if (ordered := sorted(paths)) != paths:
            order[: len(paths)] = sorted(range(len(paths)), key=paths.__getitem__)
            records = records.take(order)
        first = self.count
        self.stores[struct] = Store(struct, first, records)
        self._batches += by_path + by_row
        for stretch in ([ordered] if ordered else []) + [batch.paths for batch in by_row]:
            self.stretches.append(Stretch(struct, self.count, stretch))
            self.count += len(stretch)
        return order + first

    def _take_faults(self) -> None:
        if not any(batch.faults for batch in self._batches):
            return
        numbers = np.argsort(self._positions)
        for batch, first in zip(self._batches, self._firsts, strict=True):
            for index in np.flatnonzero(np.isin(batch.rows, list(batch.faults))).tolist() if batch.faults else ():
                number, faults = int(numbers[first + index]), batch.faults[int(batch.rows[index])]
                self.findings += [Finding(number, fault) for fault in faults]
                self._faulty[number] |= {_plain(fault.path) for fault in faults if not _is_about_key(fault)}

    def _source(self, number: int) -> tuple[Batch, int]:
        position = int(self._positions[number])
        index = bisect_right(self._firsts, position) - 1
        return self._batches[index], position - self._firsts[index]

    def _mask(self, batches: Iterable[bool], unreadable: Iterable[bool]) -> Mask:
        readable = np.repeat(np.array(list(batches), bool), self._sizes)[self._positions]
        return np.concatenate([readable, np.array(list(unreadable), bool)])

    @cached_property
    def is_part(self) -> Mask:
        """Whether each is an aux or inline object."""
        return self._mask(
            (batch.owners is not None for batch in self._batches), (bool(one.owner) for one in self.unreadable)
        )

    @cached_property
    def groups(self) -> frozenset[str]:
        """Those that objects are marked with."""
        return frozenset().union(*(batch.groups for batch in self._batches), *(one.groups for one in self.unreadable))

    @property
    def stepped(self) -> Collection[str]:
        """The paths of the objects that build steps changed or added."""
        return ()

    def added_resource(self, name: str, user: int | None = None) -> bytes | None:
        """The bytes of a resource that a build step made. With `user`, only if that object may name it."""
        return None

    def is_in(self, groups: frozenset[str]) -> Mask:
        """Whether each is marked with no group but these."""
        return self._mask(
            (batch.groups <= groups for batch in self._batches), (one.groups <= groups for one in self.unreadable)
        )

    def family(self, struct: str) -> list[Store]:
        """The objects of a struct and of its subtypes, whose numbers are one range."""
        return [self.stores[member.name] for member in self.schema.family(struct) if member.name in self.stores]

    def sites(self, schema: ir.Schema) -> Iterator[tuple[Store, Site]]:
        """`schema` is the whole schema or a selection of it."""
        for store in self.stores.values():
            if store.struct in schema.struct:
                for site in sites(schema, store.struct, store.records):
                    yield store, site

    def struct_of(self, number: int) -> str:
        return self._source(number)[0].struct

    def groups_of(self, number: int) -> frozenset[str]:
        return self._source(number)[0].groups

    def path_of(self, number: int) -> str:
        if number >= self.count:
            return self.unreadable[number - self.count].path
        batch, index = self._source(number)
        return list_paths(take_paths(batch.paths, np.array([index])))[0]

    def owner_of(self, number: int) -> str:
        """The path of the file or row that an object is written in."""
        batch, index = self._source(number)
        return self.path_of(number) if batch.owners is None else batch.owners[index]

    def place(self, number: int, path: FieldPath = ()) -> Place:
        batch, index = self._source(number)
        return batch.origin.place(int(batch.rows[index]), path)

    @property
    def faulty(self) -> Iterable[int]:
        """The objects that may hold a stand-in."""
        return self._faulty.keys()

    def is_stand_in(self, number: int, path: FieldPath) -> bool:
        """Whether a value, or one that it is in, stands in for one that was wrong."""
        faulty = self._faulty.get(number)
        return bool(faulty) and any(path[:length] in (faulty or ()) for length in range(len(path) + 1))

    def holds_stand_in(self, number: int, field: str) -> bool:
        return any(path[:1] in ((), (field,)) for path in self._faulty.get(number, ()))

    def note_stand_in(self, number: int, path: FieldPath) -> None:
        self._faulty[number].add(path)

    def accept_stale(self) -> None:
        """Dangling pointers become nulls like any other, for checks and rules."""
        for finding in self.findings:
            if finding.fault.stale and finding.number in self._faulty:
                self._faulty[finding.number].discard(finding.fault.path)

    def finding(self, store: Store, site: Site, index: int, message: str, *, stale: bool = False) -> list[Finding]:
        """What to report about one value of a site: nothing if it is only a stand-in."""
        number, path = store.first + int(site.owners[index]), site.path(index)
        return [] if self.is_stand_in(number, path) else [Finding(number, Fault(path, message, stale))]

    def diagnostics(self, findings: Sequence[Finding], judged: Mask, *, allow_stale: bool) -> list[Diagnostic]:
        """Those of the findings, and of the unreadable objects, that are judged."""
        found = [
            diagnostic
            for number, one in enumerate(self.unreadable, self.count)
            if judged[number]
            for diagnostic in one.diagnostics
        ]
        counts: Counter[tuple[int, str]] = Counter()
        last_shown: dict[tuple[int, str], int] = {}
        for finding in sorted(dict.fromkeys(findings), key=lambda finding: finding.number):
            fault, rival = finding.fault, finding.rival
            if not (judged[finding.number] or (rival is not None and judged[rival])):
                continue
            message = f"{field}: {fault.message}" if (field := describe(fault.path)) else fault.message
            kind = id(self._source(finding.number)[0].origin), message
            counts[kind] += 1
            if counts[kind] <= MAX_ALIKE:
                other = None if rival is None else self.place(rival, fault.path)
                notes = (other.diagnostic("the other is here", "note"),) if other else ()
                severity: Severity = "warning" if fault.stale and allow_stale else "error"
                last_shown[kind] = len(found)
                found.append(self.place(finding.number, fault.path).diagnostic(message, severity, notes))
        for kind, count in counts.items():
            if count > MAX_ALIKE:
                more = Diagnostic("note", f"{count - MAX_ALIKE} more objects have the same fault")
                found[last_shown[kind]] = replace(found[last_shown[kind]], notes=(more,))
        return found


def _plain(path: FieldPath) -> FieldPath:
    return tuple(step for step in path if not isinstance(step, Written))


def _is_about_key(fault: Fault) -> bool:
    """An unknown or repeated key spoils no value."""
    return bool(fault.path) and isinstance(fault.path[-1], Written)
