"""The third stage of a build: which objects a package holds, for one choice of groups."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from polyglot import ir
from polyglot.diagnostics import Report, suggest
from polyglot.project.settings import PackageSpec
from polyglot.runtime.columns import NULL, Integers, Items, Numbers, ranges, starts_of
from polyglot.sources.batches import list_paths
from polyglot.sources.graph import Finding, Mask
from polyglot.sources.linking import LinkedGraph

_WIDE_FRONT = 64
"""From this many objects on, a step of the search is quicker in NumPy than in Python."""
_MAX_SUGGESTED = 20_000


class Audience:
    """What is left of a project for some groups."""

    def __init__(self, graph: LinkedGraph, groups: Collection[str]) -> None:
        self.graph = graph
        self.schema = ir.select(graph.schema, groups)
        self.kept = self._has_type(self.schema) & graph.is_in(frozenset(groups))

    def select(self, name: str, spec: PackageSpec | None, report: Report) -> Mask:
        """The roots and all that they point at. With no spec, everything is a root."""
        search = Search(self)
        roots = self.roots(name, spec, report)
        if np.array_equal(roots, self.kept):
            return roots
        search.add(np.flatnonzero(roots))
        return search.reached

    def roots(self, name: str, spec: PackageSpec | None, report: Report) -> Mask:
        return (~self.graph.is_part if spec is None else self._roots(name, spec, report)) & self.kept

    def check(self, selected: Mask) -> list[Finding]:
        """Pointers and `type<>` values of the selected objects that aim at what is left out."""
        graph, findings = self.graph, []
        for store, site in graph.sites(self.schema):
            if isinstance(site.type, ir.PointerType) and isinstance(site.column, Numbers):
                targets = site.column.values
                for index in np.flatnonzero((targets != NULL) & (targets < graph.count) & ~self.kept[targets]).tolist():
                    if selected[store.first + site.owners[index]]:
                        target = int(targets[index])
                        reason = self._reason(graph.struct_of(target), graph.groups_of(target))
                        findings += graph.finding(store, site, index, f"'{graph.path_of(target)}' {reason}")
            elif isinstance(site.type, ir.SubtypeType) and isinstance(site.column, Items):
                for index, name in enumerate(site.column.tolist()):
                    if name not in self.schema.struct and selected[store.first + site.owners[index]]:
                        findings += graph.finding(store, site, index, f"the type {name} {self._reason(name)}")
        return findings

    def _reason(self, struct: str, groups: frozenset[str] = frozenset()) -> str:
        lineage = self.graph.schema.lineage(struct)
        if missing := groups.union(one.group for one in lineage if one.group).difference(self.schema.groups):
            return f"is only in the group '{min(missing)}', but this field is packaged without that group too"
        return f"cannot be packaged, since {struct} is no-out"

    def _has_type(self, schema: ir.Schema) -> Mask:
        mask = np.ones(len(self.graph), bool)
        for store in self.graph.stores.values():
            mask[store.numbers] = store.struct in schema.struct
        return mask

    @cached_property
    def _packable(self) -> Mask:
        """For some choice of groups."""
        return self._has_type(ir.select(self.graph.schema, self.graph.schema.groups))

    def _roots(self, name: str, spec: PackageSpec, report: Report) -> Mask:
        """A root may name objects of other groups, so that one list serves every audience."""
        graph = self.graph
        roots = np.zeros(len(graph), bool)
        for root in spec.roots:
            matched = graph.paths.matching(root)
            if not matched.any():
                paths = (path for one in graph.stretches for path in list_paths(one.paths))
                hint = suggest(root, paths) if graph.count <= _MAX_SUGGESTED else ""
                report.error(f"the root '{root}' of the package '{name}' matches no object{hint}", spec.location)
            elif not (matched & self.kept).any() and not (matched & self._packable).any():
                report.error(f"the root '{root}' of the package '{name}' matches only no-out objects", spec.location)
            roots |= matched
        return roots

    @cached_property
    def edges(self) -> tuple[Integers, Integers, Integers]:
        """For each object the start and count of its packaged pointers, and their targets."""
        sources, targets = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)]
        for store, site in self.graph.sites(self.schema):
            if isinstance(site.type, ir.PointerType) and isinstance(site.column, Numbers):
                followed = (site.column.values != NULL) & self.kept[site.column.values]
                sources.append(site.owners[followed] + store.first)
                targets.append(site.column.values[followed])
        owners = np.concatenate(sources)
        counts = np.bincount(owners, minlength=len(self.graph))
        return starts_of(counts), counts, np.concatenate(targets)[np.argsort(owners, kind="stable")]


class Search:
    """Follows an audience's pointers, but not those of `leaves`."""

    def __init__(self, audience: Audience, leaves: Mask | None = None) -> None:
        self._audience = audience
        self._leaves = np.zeros(len(audience.graph), bool) if leaves is None else leaves
        self.reached = np.zeros(len(audience.graph), bool)

    @cached_property
    def _edges(self) -> tuple[Integers, Integers, Integers]:
        starts, counts, targets = self._audience.edges
        return starts, np.where(self._leaves, 0, counts), targets

    def add(self, numbers: Integers) -> list[int]:
        """Goes on from these distinct objects, and returns the leaves that it reaches for the first time."""
        reached, leaves = self.reached, self._leaves
        starts, counts, targets = self._edges
        seen, is_leaf, start_of, count_of, target_at = (one.data for one in (reached, leaves, starts, counts, targets))
        front = numbers[self._audience.kept[numbers] & ~reached[numbers]]
        reached[front] = True
        met: list[int] = []
        while len(front):
            if len(front) >= _WIDE_FRONT:
                met += front[leaves[front]].tolist()
                found = targets[ranges(starts[front], counts[front])]
                front = np.unique(found[~reached[found]])
                reached[front] = True
                continue
            pending = front.tolist()
            while 0 < len(pending) < _WIDE_FRONT:
                if is_leaf[number := pending.pop()]:
                    met.append(number)
                for target in target_at[start_of[number] : start_of[number] + count_of[number]]:
                    if not seen[target]:
                        seen[target] = True
                        pending.append(target)
            front = np.array(pending, np.int64)
        return met
