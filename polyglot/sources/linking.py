"""The second stage of a build: numbers all objects and resolves their pointers."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from polyglot import ir
from polyglot.diagnostics import suggest
from polyglot.runtime.columns import NULL, Integers, Items, Numbers
from polyglot.runtime.texts import Texts
from polyglot.sources.batches import list_paths
from polyglot.sources.graph import Finding, Graph, Mask, Store
from polyglot.sources.keys import KeyTable
from polyglot.sources.paths import PathTable
from polyglot.sources.reading import Sources
from polyglot.sources.values import Converter
from polyglot.sources.walking import Site, is_pointer, rewrite

_SUGGESTION_BUDGET = 100_000
"""Paths and keys that one build compares with dangling pointers, in all."""


class LinkedGraph(Graph):
    """Its pointer columns hold numbers. `findings` has the faults of values, pointers, paths and keys."""

    def __init__(self, converter: Converter, sources: Sources) -> None:
        super().__init__(converter.schema, sources)
        self._converter = converter
        self._budget = _SUGGESTION_BUDGET
        self._index()
        self.unknown_keys: set[int] = set()
        """The objects with a dangling pointer to a type that has a key."""
        self.unfilled: list[Finding] = []
        """Those of `findings` that are about a `[no-in]` pointer which a build step has yet to set."""
        self.needed: Sequence[int] = ()
        """The objects whose wrong values stopped a build step, and must be shown whether they are packaged or not."""
        for store in self.stores.values():
            store.records = rewrite(self.schema, store.struct, store.records, is_pointer, partial(self._resolve, store))
        self._find_clashes()

    def spoiled(self) -> set[int]:
        """The objects that no build step may see."""
        waiting = {(finding.number, finding.fault.path) for finding in self.unfilled}
        return {number for number, paths in self._faulty.items() if any((number, one) not in waiting for one in paths)}

    def _index(self) -> None:
        self._key_table = cache(lambda index: KeyTable(self, self._converter, index))
        self.paths = PathTable(self, self._key_table)

    def _find_clashes(self) -> None:
        unique = (index for index in self.schema.indexes if index.kind is not ir.IndexKind.INDEX)
        clashes = [finding for index in unique for finding in self._key_table(index).clashes()]
        # Equal keys often give equal paths, and so do keys that could not be read. Once is enough.
        known = {finding.number for finding in clashes}.union(
            finding.number for finding in self.paths.clashes if self._has_wrong_value(finding.number)
        )
        self.clashes = clashes + [finding for finding in self.paths.clashes if finding.number not in known]
        self.findings += self.clashes

    def _has_wrong_value(self, number: int) -> bool:
        key = self.schema.key_of(self.struct_of(number))
        return key is not None and any(self.holds_stand_in(number, field) for field in key.fields)

    def _resolve(self, store: Store, site: Site) -> Numbers:
        type_, column = site.type, site.column
        assert isinstance(type_, ir.PointerType) and isinstance(column, Items)
        references, codes = column.distinct, column.codes
        if isinstance(references, Texts):
            texts, is_null = references, (references.lengths == 0)[codes]
        else:
            texts = Texts.of([one if isinstance(one, str) else "" for one in references])
            is_null = np.array([one is None or one == "" for one in references])[codes]
        by_path = self._by_path(store, site, texts, codes)
        keys = self.schema.keys_within(type_.target)
        candidates = [by_path, *(self._key_table(key).find(references)[codes] for key in keys)]
        targets, rivals = self._choose(type_.target, candidates)
        targets[is_null] = NULL
        dangling = np.flatnonzero((targets == NULL) & ~is_null)

        def refuse(index: int, message: str, *, stale: bool = False) -> None:
            for finding in self.finding(store, site, index, message, stale=stale):
                self.findings.append(finding)
                self.note_stand_in(finding.number, finding.fault.path)
            targets[index] = NULL

        for index in np.flatnonzero((rivals != NULL) & ~is_null).tolist():
            target, other = int(targets[index]), self.path_of(int(rivals[index]))
            first = "the path of one object" if target == by_path[index] else f"the key of '{self.path_of(target)}'"
            refuse(index, f"'{references[codes[index]]}' is both {first} and the key of '{other}'")
        for index in np.flatnonzero(~self._fits(type_.target, targets)).tolist():
            target = int(targets[index])
            refuse(index, f"'{self.path_of(target)}' is of type {self.struct_of(target)}, not {type_.target}")
        for index in dangling.tolist():
            reference = str(references[codes[index]])
            # What an unreadable file holds is unknown, so its own error is the one to show.
            if (
                self.unreadable
                and "#" in reference
                and (file := self.paths.find([reference.partition("#")[0]])[0]) >= self.count
            ):
                targets[index] = file
                continue
            if keys:
                self.unknown_keys.add(store.first + int(site.owners[index]))
            what = f"no {type_.target} has the path or key" if keys else "no object has the path"
            refuse(index, f"{what} '{reference}'{self._hint(reference, type_.target, keys)}", stale=type_.nullable)
        if not type_.nullable:
            known, is_for_steps = len(self.findings), any(one.field and one.field.no_in for one in site.lineage())
            why = (
                "but it is [no-in], and no build step has set it" if is_for_steps else "and cannot be null or left out"
            )
            for index in np.flatnonzero(is_null).tolist():
                refuse(index, f"it must point at a {type_.target}, {why}")
            self.unfilled += self.findings[known:] if is_for_steps else ()
        return Numbers(targets.astype(np.int32, copy=False))

    def _choose(self, struct: str, candidates: Sequence[Integers]) -> tuple[Integers, Integers]:
        """For each pointer: the first candidate of the right type, or else of any; and another of the right type."""
        targets, rivals = candidates[0].copy(), np.full(len(candidates[0]), NULL, np.int32)
        for others in candidates[1:]:
            targets = np.where(targets == NULL, others, targets)
            at = np.flatnonzero((others != targets) & (others != NULL))
            at = at[self._fits(struct, others[at])]
            is_taken = self._fits(struct, targets[at])
            rivals[at[is_taken]] = others[at[is_taken]]
            targets[at[~is_taken]] = others[at[~is_taken]]
        return targets, rivals

    def _by_path(self, store: Store, site: Site, texts: Texts, codes: Integers) -> Integers:
        """`#name` is short for an aux object of the same file."""
        targets = self.paths.find(texts)[codes]
        if len(local := np.flatnonzero((texts.data[texts.starts] == ord("#"))[codes])):
            owners = map(self.owner_of, (site.owners[local] + store.first).tolist())
            names = Items(texts, codes[local]).tolist()
            targets[local] = self.paths.find([owner + name for owner, name in zip(owners, names, strict=True)])
        return targets

    def _fits(self, struct: str, targets: Integers) -> Mask:
        family = self.family(struct)
        first, end = (family[0].first, family[-1].numbers.stop) if family else (0, 0)
        fits: Mask = (targets == NULL) | (targets >= self.count) | ((first <= targets) & (targets < end))
        return fits

    def _hint(self, reference: str, struct: str, indexes: Sequence[ir.Index]) -> str:
        size = sum(len(store.records) for store in self.family(struct))
        if size > self._budget // 10 or reference.isdigit():
            return ""
        self._budget -= size
        stretches = (stretch for stretch in self.stretches if self.schema.is_a(stretch.struct, struct))
        keys = (one for index in indexes for one in self._key_table(index).keys if isinstance(one, str))
        return suggest(reference, chain(keys, *(list_paths(stretch.paths) for stretch in stretches)))
