"""Finds, for each element of a new package, the element of the old one that it came from."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.packing.alignment import MIX, align
from polyglot.runtime.columns import NULL, Integers, PathRun, ranges, starts_of
from polyglot.runtime.container import Kind
from polyglot.runtime.datasets import object_paths
from polyglot.runtime.image import Image
from polyglot.runtime.patch_file import Copy
from polyglot.runtime.patching import references
from polyglot.runtime.unpacking import Unpacker, targets_of

_SHORT_ARRAY = 16
"""Up to this length, sending an array's tail again is cheaper than finding what moved."""
_SHORT_KEPT_ARRAY = 128
"""Up to so many differences, an array that keeps its length is taken to have changed in place."""


class _Side:
    """One package, with its strings numbered alike on both sides."""

    def __init__(self, image: Image, numbers: dict[str, int], fresh: Iterator[int]) -> None:
        self.image = image
        self.unpacker = Unpacker(image)
        self.numbers, self.fresh = numbers, fresh
        self._texts: dict[tuple[int, int], Integers] = {}

    def numbered(self, texts: list[str]) -> Integers:
        return np.fromiter(map(self.numbers.setdefault, texts, self.fresh, strict=False), np.int64, len(texts))

    def texts(self, number: int, offset: int) -> Integers:
        if (number, offset) not in self._texts:
            column = self.unpacker.texts(self.image.sections[number], offset)
            self._texts[number, offset] = self.numbered(list(column.distinct))[column.codes]
        return self._texts[number, offset]

    @cached_property
    def names(self) -> Integers:
        """Each object's and import's path, then a 0 for null. A row number is no identity, so such paths are 0 too."""
        dataset = self.unpacker.dataset()
        names = []
        for objects in dataset.objects:
            numbered = [isinstance(stretch, PathRun) and stretch.first_number > 0 for stretch in objects.paths]
            counts = [stretch.count if isinstance(stretch, PathRun) else len(stretch) for stretch in objects.paths]
            if all(numbered):
                names.append(np.zeros(objects.records.count, np.int64))
            else:
                paths = self.numbered(object_paths(self.image.schema, objects))
                names.append(np.where(np.repeat(numbered, counts), 0, paths))
        return np.concatenate([*names, self.numbered([one.path for one in dataset.imports]), [0]])

    def contents(self, number: int) -> Integers:
        """A hash of each element that does not depend on where anything lies."""
        image, section = self.image, self.image.sections[number]
        slots = references(image, number)
        if not slots and section.stride in (1, 2, 4, 8):
            return image.values(section, 0, f"u{section.stride}")
        rows = np.zeros((section.count, -(-section.stride // 8) * 8), np.uint8)
        rows[:, : section.stride] = image.values(section, 0, "B", section.stride)
        for offset, type_ in slots:
            stable: Integers = np.zeros(section.count, np.int64)
            if isinstance(type_, ir.TextType):
                stable = self.texts(number, offset)
            elif isinstance(type_, ir.PointerType):
                stable = self.names[self.unpacker.object_numbers(targets_of(image, section, offset, 1))]
            rows.view(np.uint32)[:, offset // 4] = stable
        words = rows.view(np.uint64) * MIX
        hashes: Integers = ((words ^ words >> 29) * (2 * np.arange(words.shape[1], dtype=np.uint64) + 1) * MIX).sum(1)
        return hashes

    def identities(self, number: int) -> Integers:
        """Each object's path or, if that is only its row number, its content."""
        first = sum(section.count for section in self.image.sections[:number])
        names = self.names[first : first + self.image.sections[number].count].astype(np.uint64)
        return names if names.all() else np.where(names, names, self.contents(number).astype(np.uint64))

    def strings(self) -> tuple[Integers, Integers, Integers]:
        """The number, start and length of each string that is used, in the text section's order."""
        image = self.image
        found = [np.zeros((3, 0), np.int64)]
        for number, section in enumerate(image.sections):
            for offset, type_ in references(image, number):
                if isinstance(type_, ir.TextType):
                    starts = targets_of(image, section, offset, 0) - image.sections[-1].position
                    found.append(np.array([self.texts(number, offset), starts, image.values(section, offset + 4, "I")]))
        spans = np.concatenate(found, axis=1)
        spans = spans[:, spans[2] > 0]
        spans = spans[:, np.unique(spans[0], return_index=True)[1]]
        numbers, starts, lengths = spans[:, np.argsort(spans[1])]
        return numbers, starts, lengths


class Pairing:
    """`sources[n]` is the old section that new section n draws on; `copies[n]` maps new rows to what they copy."""

    def __init__(self, old: Image, new: Image) -> None:
        numbers: dict[str, int] = {}
        fresh = count(1)
        self.old, self.new = _Side(old, numbers, fresh), _Side(new, numbers, fresh)
        self.sources: dict[int, int] = {}
        self.copies: dict[int, dict[int, Copy]] = {}
        self._pairs: dict[int, NDArray[np.int64]] = {}
        self._old_indexes = {(index.struct, index.fields): id_ for id_, index in enumerate(old.schema.indexes)}
        for number, section in enumerate(new.sections):
            source = self._source(number)
            if source is None or old.sections[source].stride != section.stride:
                continue
            self.sources[number] = source
            if section.kind == Kind.TEXT:
                self.copies[number] = self._text_copies()
            else:
                self._pairs[number] = pairs = self._pair(source, number)
                rows = np.flatnonzero(pairs != NULL)
                self.copies[number] = _merged(rows, pairs[rows], np.ones(len(rows), np.int64))

    def _source(self, number: int) -> int | None:
        old, new, section = self.old.image, self.new.image, self.new.image.sections[number]
        kind = Kind(section.kind)
        if kind is Kind.OBJECTS:
            struct = old.schema.struct.get(new.schema.structs[section.id].name)
            return old.number_of(kind, struct.id) if struct else None
        if kind is Kind.POOL:
            return old.number_of(kind, self.sources[section.id], section.slot) if section.id in self.sources else None
        hashed = kind in (Kind.HASH_SLOTS, Kind.HASH_TAGS)
        id_ = 0
        if kind is Kind.SORTED or (hashed and section.id):
            index = new.schema.indexes[section.id - hashed]
            if (index.struct, index.fields) not in self._old_indexes:
                return None
            id_ = self._old_indexes[index.struct, index.fields] + hashed
        source = old.number_of(kind, id_)
        return source if source is not None and old.sections[source].slot == section.slot else None

    def _pair(self, source: int, number: int) -> NDArray[np.int64]:
        old, new = self.old.image.sections[source], self.new.image.sections[number]
        match new.kind:
            case Kind.OBJECTS:
                return align(self.old.identities(source), self.new.identities(number))
            case Kind.POOL:
                return self._pair_pool(source, number)
            case Kind.SORTED:
                targets = self.new.unpacker.object_numbers(targets_of(self.new.image, new, 0, 1))
                return align(targets_of(self.old.image, old, 0, 1), self._old_positions[targets])
            case Kind.HASH_SLOTS | Kind.HASH_TAGS:
                rows = np.arange(new.count)
                return np.where(rows < old.count, rows, NULL)
            case _:
                return align(self.old.texts(source, 0), self.new.texts(number, 0))

    @cached_property
    def _old_positions(self) -> Integers:
        """Where each new object was, or 0."""
        positions = [np.zeros(0, np.int64)]
        for number, section in enumerate(self.new.image.sections):
            if section.kind == Kind.OBJECTS:
                pairs = self._pairs.get(number, np.full(section.count, NULL))
                first = self.old.image.sections[self.sources[number]].position if number in self.sources else 0
                positions.append(np.where(pairs == NULL, 0, first + pairs * section.stride))
        return np.concatenate(positions)

    def _pair_pool(self, source: int, number: int) -> NDArray[np.int64]:
        """An array's elements come from the same array of the owner's old self."""
        old, new = self.old.image, self.new.image
        pool = new.sections[number]
        old_counts = old.values(old.sections[old.sections[source].id], pool.slot + 4, "i")
        new_counts = new.values(new.sections[pool.id], pool.slot + 4, "i")
        owners = self._pairs[pool.id]
        kept = np.flatnonzero(owners != NULL)
        old_starts, old_counts = starts_of(old_counts)[owners[kept]], old_counts[owners[kept]]
        new_starts, new_counts = starts_of(new_counts)[kept], new_counts[kept]
        pairs = np.full(pool.count, NULL, np.int64)
        shared = np.minimum(old_counts, new_counts)
        pairs[ranges(new_starts, shared)] = ranges(old_starts, shared)
        is_resized = old_counts != new_counts
        if len(long := np.flatnonzero(shared > np.where(is_resized, _SHORT_ARRAY, _SHORT_KEPT_ARRAY))):
            old_contents, new_contents = self.old.contents(source), self.new.contents(number)
            for row in long:
                old_rows = slice(old_starts[row], old_starts[row] + old_counts[row])
                new_rows = slice(new_starts[row], new_starts[row] + new_counts[row])
                before, after = old_contents[old_rows], new_contents[new_rows]
                if not is_resized[row] and np.count_nonzero(before != after) <= _SHORT_KEPT_ARRAY:
                    continue
                found = align(before, after)
                pairs[new_rows] = np.where(found == NULL, NULL, found + old_rows.start)
        return pairs

    def _text_copies(self) -> dict[int, Copy]:
        old_numbers, old_starts, _ = self.old.strings()
        numbers, starts, lengths = self.new.strings()
        _, in_old, in_new = np.intersect1d(old_numbers, numbers, assume_unique=True, return_indices=True)
        order = np.argsort(in_new)
        return _merged(starts[in_new[order]], old_starts[in_old[order]], lengths[in_new[order]] + 1)


def _merged(rows: Integers, firsts: Integers, counts: Integers) -> dict[int, Copy]:
    """Joins the copies that follow one another on both sides. `rows` rise."""
    if not len(rows):
        return {}
    follows = (np.diff(rows) == counts[:-1]) & (np.diff(firsts) == counts[:-1])
    heads = np.flatnonzero(np.concatenate(([True], ~follows)))
    totals = np.add.reduceat(counts, heads)
    return dict(zip(rows[heads].tolist(), map(Copy, firsts[heads].tolist(), totals.tolist(), strict=True), strict=True))
