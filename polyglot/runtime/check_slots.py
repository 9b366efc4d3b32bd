"""Checks the values, text spans, array spans and pointers of a package's sections.

A section is taken a block of rows at a time, small enough to stay in the cache. The columns that matter are copied
side by side, and then judged by a few reductions; only a fault pays for finding its row. Positions are u32 and wrap:
a package is under 2 GiB, so one that wraps lands outside it.
"""

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.check_plans import Aim, Plan, ValueGroup
from polyglot.runtime.container import Kind, Section
from polyglot.runtime.image import Image, damaged
from polyglot.runtime.slots import Slot, slots_of

type Words = NDArray[np.uint32]

_BLOCK_BYTES = 2**19
BLOCK_ROWS = 2**14
_UNSIGNED = {size: np.dtype(f"<u{size}") for size in (1, 2, 4, 8)}
_NO_TEXT = Section(Kind.TEXT, 0, 0, 1, 0, 1)
"""Stands in for a missing text section: no span fits in one byte, and the file's first is not zero."""
_count = np.count_nonzero
_max, _min, _sum, _or = np.maximum.reduce, np.minimum.reduce, np.add.reduce, np.bitwise_or.reduce


class _Fault(Exception):
    """`where` has a row for each of `slots`, and a column for each element of the block."""

    def __init__(self, what: str, slots: Sequence[Slot], where: NDArray[Any]) -> None:
        slot, self.row = (int(index) for index in np.unravel_index(np.argmax(where != 0), where.shape))
        self.slot = slots[slot]
        self.what = what


class SlotChecker:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.objects = [section for section in image.sections if section.kind == Kind.OBJECTS]
        self.text_section = image.section(Kind.TEXT) or _NO_TEXT
        self.text = np.frombuffer(image.data, np.uint8, self.text_section.size, self.text_section.position)
        self.text_is_ascii = False
        """Once known, it spares the check that a span starts on a whole character."""
        self.text_use = 0
        self._ids = [section.id for section in self.objects]

    def check(self, number: int, plan: Plan) -> None:
        """Every slot of one section."""
        section = self.image.sections[number]
        stride = section.size // section.count
        arrays = plan.references[plan.texts : plan.texts + plan.arrays]
        pools = [self.image.section(Kind.POOL, number, slot.offset) for slot in arrays]
        # Where each array's next elements must lie, and how many have been claimed.
        following = np.array([[pool.position if pool else 0] for pool in pools], np.uint32)
        claimed = [0] * plan.arrays
        step = max(1, min(BLOCK_ROWS, _BLOCK_BYTES // stride))
        for first in range(0, section.count, step):
            rows, position = min(step, section.count - first), section.position + first * stride
            try:
                for group in plan.values:
                    _check_values(group, self._columns(position, rows, stride, group.allowed.size, group.columns))
                if plan.references:
                    words = self._columns(position, rows, stride, 4, plan.words)
                    elements = np.arange(position, position + rows * stride, stride, dtype=np.uint32)
                    self._check_references(section, plan, words, elements, following, claimed)
            except _Fault as fault:
                self.refuse(number, first + fault.row, fault.slot.name, fault.what)
        for slot, pool, total in zip(arrays, pools, claimed, strict=True):
            if total != (pool.count if pool else 0):
                self.refuse(number, None, slot.name, "has arrays that do not cover their pool exactly")

    def _columns(self, position: int, rows: int, stride: int, size: int, columns: NDArray[np.intp]) -> NDArray[Any]:
        """A row for each of the columns."""
        return np.ndarray((stride // size, rows), _UNSIGNED[size], self.image.data, position, (size, stride))[columns]

    def _check_references(
        self, section: Section, plan: Plan, words: Words, elements: Words, following: Words, claimed: list[int]
    ) -> None:
        slots, texts, spans = plan.references, plan.texts, plan.texts + plan.arrays
        is_set = words != 0
        targets, counts, filled = words[: len(slots)], words[len(slots) :], is_set[len(slots) :]
        targets += elements
        targets += plan.origins
        if spans:
            # A filled span with offset 0 aims at itself and fails below, so equal tallies settle the empty ones.
            if (tally := _count(filled)) != _count(is_set[:spans]):
                raise _Fault("has an offset that does not fit its count", slots, filled != is_set[:spans])
            wide = np.uint64 if int(_max(counts, None)) * counts.size >> 32 else np.uint32
            totals = _sum(counts, 1, wide).tolist()
            if texts:
                self.text_use += sum(totals[:texts])
                self._check_texts(slots, targets[:texts], counts[:texts], None if tally == filled.size else filled)
            if plan.arrays:
                _check_arrays(plan, targets[texts:spans], counts[texts:], filled[texts:], following)
                claimed[:] = map(operator.add, claimed, totals[texts:], strict=True)
        for aim, stretch in plan.aims:
            wrong = self._misaimed_pointers(section, aim, targets[stretch], is_set[stretch])
            if wrong is not None:
                raise _Fault("does not point at an object of its type", slots[stretch], wrong)

    def _check_texts(self, slots: Sequence[Slot], starts: Words, counts: Words, filled: NDArray[Any] | None) -> None:
        starts -= self.text_section.position
        if filled is not None:
            filled = filled[: len(starts)]
            starts *= filled
        indices = starts.astype(np.intp)
        if not self.text_is_ascii:
            # As signed bytes, the continuation bytes are those below -64.
            firsts = self.text.take(indices, mode="clip").view(np.int8)
            if _min(firsts, None) < -64 and _count(split := (firsts < -64) & (counts != 0)):
                raise _Fault("starts inside a character", slots, split)
        indices += counts
        try:
            terminators = self.text.take(indices)
        except IndexError:
            raise _Fault("leaves the text section", slots, indices >= len(self.text)) from None
        if filled is not None:
            terminators *= filled
        if _count(terminators):
            raise _Fault("is not followed by a zero byte", slots, terminators)

    def _misaimed_pointers(
        self, section: Section, aim: Aim, targets: Words, is_set: NDArray[Any]
    ) -> NDArray[Any] | None:
        if aim.first < 0:
            resources = self.image.section(Kind.RESOURCES)
            return self.misaimed([resources] if resources else [], targets, is_set)
        # A null pointer aims one byte into itself, where nothing starts, so it fails unless it is passed over.
        judged = is_set if aim.nullable else None
        imports = self.image.section(Kind.IMPORTS)
        if imports and section.kind in (Kind.OBJECTS, Kind.POOL):
            rows, within = np.divmod(targets - imports.position, imports.size // imports.count)
            ids = self.image.values(imports, 16, np.uint32).take(rows, mode="clip")
            local = (rows >= imports.count) | (within != 0) | (ids < aim.first) | (ids > aim.last)
            judged = local if judged is None else local & judged
        return self.misaimed(self.family(aim.first, aim.last), targets, judged)

    def family(self, first: int, last: int) -> Sequence[Section]:
        """The objects sections with an id in `first..last`."""
        return self.objects[bisect_left(self._ids, first) : bisect_right(self._ids, last)]

    def misaimed(self, sections: Sequence[Section], targets: Words, judged: NDArray[Any] | None) -> NDArray[Any] | None:
        """Which judged targets start no element of these neighbouring sections; None if all do. It spoils `targets`."""
        if not sections:
            wrong = np.ones_like(targets) if judged is None else judged
            return wrong if _count(wrong) else None
        first, last = sections[0], sections[-1]
        targets -= first.position
        if judged is not None:
            targets *= judged
        if first is last:
            # The stride is a power of two times an odd number. Multiplying by the odd number's inverse takes its
            # multiples to their quotients, and all else beyond them: a division, at a fraction of the cost.
            stride = first.size // first.count
            unit = stride & -stride
            size, in_gap = first.count * unit, None
            if stride != unit:
                targets *= pow(stride // unit, -1, 2**32)
        else:
            unit, gaps = self._gaps
            size = last.position + last.size - first.position
            skipped = (first.position - self.objects[0].position) // unit
            in_gap = gaps[skipped:].take(targets >> unit.bit_length() - 1, mode="clip")
        if _max(targets, None) < size and not int(_or(targets, None)) % unit and (in_gap is None or not _count(in_gap)):
            return None
        wrong = (targets >= size) | (targets % unit != 0)
        return wrong if in_gap is None else wrong | in_gap

    @cached_property
    def _gaps(self) -> tuple[int, NDArray[np.uint8]]:
        """A unit that divides the position of every object, and for each unit from the first, 0 if one starts there."""
        unit = math.gcd(8, *(section.size // section.count for section in self.objects))
        origin, last = self.objects[0].position, self.objects[-1]
        gaps = np.ones((last.position + last.size - origin) // unit, np.uint8)
        for section in self.objects:
            start = (section.position - origin) // unit
            gaps[start : start + section.size // unit : section.size // section.count // unit] = 0
        return unit, gaps

    def refuse(self, number: int, row: int | None, name: str, what: str) -> NoReturn:
        place = ".".join(filter(None, (self._section_name(number), name))).replace(".[", "[")
        damaged(f"{place} {what} (section {number}{'' if row is None else f', element {row}'})")

    def _section_name(self, number: int) -> str:
        section, schema = self.image.sections[number], self.image.schema
        if section.kind == Kind.OBJECTS:
            return schema.structs[section.id].name
        if section.kind == Kind.POOL:
            owner = self.image.elements[section.id] or ir.BYTE
            name = next(slot.name for slot in slots_of(schema, owner) if slot.offset == section.slot)
            return f"{self._section_name(section.id)}{'.' * bool(name)}{name}[]"
        return Kind(section.kind).name.lower().replace("_", " ")


def _check_values(group: ValueGroup, values: NDArray[Any]) -> None:
    allowed = group.allowed
    if allowed.mask is not None:
        wrong = (values | allowed.mask) != allowed.mask
    elif allowed.members:
        wrong = np.isin(values, np.array(allowed.members, values.dtype), invert=True)
    elif _max(values, None) > allowed.greatest or (allowed.least and _min(values, None) < allowed.least):
        wrong = (values > allowed.greatest) | (values < allowed.least)
    else:
        return
    if _count(wrong):
        raise _Fault("holds a value that its type does not have", group.slots, wrong)


def _check_arrays(plan: Plan, targets: Words, counts: Words, filled: NDArray[Any], following: Words) -> None:
    """Each filled span starts where the one before it ended. The caller's exact totals rule out wrapping."""
    slots = plan.references[plan.texts :]
    if plan.boxed and _max(counts[plan.boxed], None) > 1:
        raise _Fault("is an optional with several values", [slots[n] for n in plan.boxed], counts[plan.boxed] > 1)
    counts *= plan.item_sizes
    targets += counts
    counts[:, :1] += following
    ends = np.add.accumulate(counts, 1, np.uint32)
    targets -= ends
    targets *= filled
    if _count(targets):
        raise _Fault("is not the next array of its pool", slots, targets)
    following[:] = ends[:, -1:]
