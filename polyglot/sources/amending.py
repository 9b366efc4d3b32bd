"""A linked graph with the changes and additions that build steps made."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.diagnostics import Diagnostic
from polyglot.runtime.columns import NULL, Integers, Items, Numbers, Records, starts_of
from polyglot.sources.batches import Batch, Fault, FieldPath, KeyedPaths, Place, list_paths
from polyglot.sources.gathering import records_of
from polyglot.sources.graph import Finding, Mask, Store, Stretch
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.walking import Site, is_pointer, rewrite

type Fields = Mapping[str, Any]
"""Typed values, in which a pointer is None or its target's path and struct."""


class Added(Struct, frozen=True):
    struct: str
    fields: Fields
    source: int
    """The object as it is written whose steps led to this one."""


class Amendments(Struct):
    """Numbers are those of the graph before the steps."""

    changed: dict[int, Fields] = {}
    added: dict[str, Added] = {}
    resources: dict[str, tuple[str, bytes]] = {}
    """By name: the path of the object whose step made it, and its bytes."""
    unfinished: set[str] = set()
    """The paths of objects whose steps failed, or could not run."""
    spoiled: set[int] = set()
    """The objects whose wrong values stopped a step."""


class _AddedOrigin(Struct, frozen=True):
    base: LinkedGraph
    sources: Sequence[int]

    def place(self, row: int, path: FieldPath) -> Place:
        return self.base.place(self.sources[row])


class AmendedGraph(LinkedGraph):
    """Pointers keep their targets, whatever happens to keys. Added objects follow the others of their struct, by path.

    They count as aux objects, and have the groups of their source, so that only a packaged pointer can bring them in.
    """

    def __init__(self, base: LinkedGraph, numbers: Mapping[str, int], amendments: Amendments) -> None:
        """`numbers` has every path of `base`."""
        self.schema, self.unreadable, self._converter = base.schema, base.unreadable, base._converter
        self._base, self._base_numbers, self._amendments = base, numbers, amendments
        added: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(amendments.added):
            added[amendments.added[path].struct].append(path)
        self._number(added)
        self._fill(added)
        self._renumber_findings()
        self._index()
        self._find_clashes()
        self.needed = self._moved[sorted(amendments.spoiled)].tolist()

    def _number(self, added: Mapping[str, list[str]]) -> None:
        base = self._base
        self._moved = np.full(len(base) + 1, NULL, np.int32)
        self._added: dict[str, int] = {}
        self._batches, self.count = list(base._batches), 0
        positions: list[Integers] = [np.zeros(0, np.int64)]
        for struct in self.schema.structs:
            if store := base.stores.get(struct.name):
                self._moved[store.numbers] = np.arange(len(store.records)) + self.count
                positions.append(base._positions[store.numbers])
                self.count += len(store.records)
            for path in added.get(struct.name, ()):
                self._added[path] = self.count
                self.count += 1
            if struct.name in added:
                positions.append(self._add_batches(struct.name, added[struct.name]))
        self._moved[base.count : -1] = np.arange(self.count, len(self))
        self._positions = np.concatenate(positions)
        self._sizes = np.array([len(batch.records) for batch in self._batches], np.int64)
        self._firsts = starts_of(self._sizes).tolist()

    def _add_batches(self, struct: str, paths: list[str]) -> Integers:
        """They only say where each object came from. Returns its position among the rows of all batches."""
        base, sources = self._base, [self._amendments.added[path].source for path in paths]
        by_groups: defaultdict[frozenset[str], list[int]] = defaultdict(list)
        for row, source in enumerate(sources):
            typed = (one.group for one in self.schema.lineage(base.struct_of(source)) if one.group)
            by_groups[base.groups_of(source).union(typed)].append(row)
        positions = np.zeros(len(paths), np.int64)
        for groups, rows in by_groups.items():
            positions[rows] = np.arange(len(rows)) + sum(len(batch.records) for batch in self._batches)
            batch = Batch(
                struct=struct,
                records=Records(len(rows), {}),
                paths=[paths[row] for row in rows],
                rows=np.array(rows),
                origin=_AddedOrigin(base, sources),
                groups=groups,
                owners=[base.owner_of(sources[row]) for row in rows],
            )
            self._batches.append(batch)
        return positions

    def _fill(self, added: Mapping[str, list[str]]) -> None:
        base, amendments = self._base, self._amendments
        changed = np.array(sorted(amendments.changed), np.int64)
        self.stores, self.stretches = {}, []
        first = 0
        for struct in (struct.name for struct in self.schema.structs):
            parts = []
            if store := base.stores.get(struct):
                numbers = changed[slice(*np.searchsorted(changed, [store.first, store.numbers.stop]))]
                parts.append(self._changed(store, numbers))
                for stretch in (stretch for stretch in base.stretches if stretch.struct == struct):
                    self.stretches.append(self._kept(stretch, parts[0], stretch.first - store.first, len(numbers)))
            if paths := added.get(struct):
                parts.append(self._gathered(struct, [amendments.added[path].fields for path in paths]))
                self.stretches.append(Stretch(struct, self._added[paths[0]], paths))
            if parts:
                self.stores[struct] = Store(struct, first, Records.join(parts))
                first = self.stores[struct].numbers.stop

    def _changed(self, store: Store, numbers: Integers) -> Records:
        def moved(site: Site) -> Numbers:
            assert isinstance(site.column, Numbers)
            return Numbers(self._moved[site.column.values])

        records = rewrite(self.schema, store.struct, store.records, is_pointer, moved)
        if not len(numbers):
            return records
        rows = np.arange(len(records))
        rows[numbers - store.first] = np.arange(len(numbers)) + len(records)
        new = self._gathered(store.struct, [self._amendments.changed[number] for number in numbers.tolist()])
        return Records.join([records, new]).take(rows)

    def _gathered(self, struct: str, values: Sequence[Fields]) -> Records:
        def linked(site: Site) -> Numbers:
            assert isinstance(site.column, Items)
            return Numbers(np.array([self._find(one[0]) if one else NULL for one in site.column.tolist()], np.int32))

        return rewrite(self.schema, struct, records_of(self.schema, struct, values), is_pointer, linked)

    def _find(self, path: str) -> int:
        return self._added[path] if path in self._added else int(self._moved[self._base_numbers[path]])

    def _kept(self, stretch: Stretch, records: Records, row: int, changes: int) -> Stretch:
        """A path that was made from a key stays when a step changes that key."""
        paths, key = stretch.paths, self.schema.key_of(stretch.struct)
        if changes and key and isinstance(paths, KeyedPaths):
            keys = records.fields[key.fields[0]].take(np.arange(row, row + len(paths)))
            assert isinstance(keys, Items | Numbers)
            if list_paths(KeyedPaths(paths.prefix, keys)) != list_paths(paths):
                paths = list_paths(paths)
        return Stretch(stretch.struct, int(self._moved[stretch.first]), paths)

    def _renumber_findings(self) -> None:
        """Null pointers are judged anew wherever a step had its turn."""
        base, amendments, moved = self._base, self._amendments, self._moved.tolist()
        self._changed_numbers = {moved[number] for number in amendments.changed}
        self.unknown_keys = {moved[number] for number in base.unknown_keys}
        unfinished = set(map(self._find, amendments.unfinished))
        made = self._changed_numbers.union(self._added.values())
        waiting = {one for one in base.unfilled if moved[one.number] in made or moved[one.number] in unfinished}
        dropped = waiting.union(base.clashes)
        self.findings = [replace(one, number=moved[one.number]) for one in base.findings if one not in dropped]
        self._faulty = defaultdict(set, {moved[number]: set(paths) for number, paths in base._faulty.items()})
        for one in waiting:
            self._faulty[moved[one.number]].discard(one.fault.path)
        for number in unfinished:
            self._faulty[number] |= {(one.name,) for one in self.schema.fields[self.struct_of(number)] if one.no_in}
        is_made = np.zeros(len(self), bool)
        is_made[list(made)] = True
        for store, site in self.sites(self.schema):
            if isinstance(site.type, ir.PointerType) and not site.type.nullable and isinstance(site.column, Numbers):
                message = f"it must point at a {site.type.target}, and cannot be None"
                for index in np.flatnonzero((site.column.values == NULL) & is_made[site.owners + store.first]).tolist():
                    for finding in self.finding(store, site, index, message):
                        self.findings.append(finding)
                        self.note_stand_in(finding.number, finding.fault.path)

    @property
    def stepped(self) -> Collection[str]:
        return [*map(self.path_of, self._changed_numbers), *self._added]

    def added_resource(self, name: str, user: int | None = None) -> bytes | None:
        if name not in self._amendments.resources:
            return None
        maker, data = self._amendments.resources[name]
        if user is None or (path := self.path_of(user)) == maker:
            return data
        return data if path in self._added and path.startswith(f"{maker}-") else None

    def diagnostics(self, findings: Sequence[Finding], judged: Mask, *, allow_stale: bool) -> list[Diagnostic]:
        """A value may not be the one that is written at its place, so the message says who made it."""
        added = {number: path for path, number in self._added.items()}

        def explained(finding: Finding) -> Finding:
            fault = finding.fault
            if finding.number in added:
                remark = f"in '{added[finding.number]}', which a build step added"
            elif finding.number in self._changed_numbers and not fault.stale:
                remark = "after build steps"
            else:
                return finding
            return replace(finding, fault=Fault(fault.path, f"{fault.message} ({remark})", fault.stale))

        return super().diagnostics(list(map(explained, findings)), judged, allow_stale=allow_stale)
