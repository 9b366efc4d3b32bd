"""The rules of docs/format.md on what sections hold. A package that passes can be read with no further check."""

import codecs
import struct
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.ir import limits
from polyglot.runtime.check_plans import Plan, make_plan, plan_of
from polyglot.runtime.check_slots import BLOCK_ROWS, SlotChecker
from polyglot.runtime.container import HASH_TAIL, Kind, Section
from polyglot.runtime.image import Image, damaged
from polyglot.runtime.slots import Entry, Slot

_TEXT_BLOCK = 2**16
_FIXED_PLANS: dict[int, Plan] = {
    kind: make_plan(ir.Schema(), [Slot(8 * number, ir.STRING, name) for number, name in enumerate(texts)])
    for kind, texts in {Kind.PATHS: ["path"], Kind.RUNS: ["prefix"], Kind.IMPORTS: ["path", "package"]}.items()
}
_RUN = struct.Struct("<4xIiII")
_LOWER_ASCII = np.frombuffer(bytes(range(256)).lower(), np.uint8)


def verify(image: Image) -> None:
    """Raises `PackageError`, with the reason `damaged`, unless every section is sound."""
    checker = SlotChecker(image)
    _verify_content(checker)
    _verify_indexes(checker)


def verify_content(image: Image) -> None:
    """Everything but the sorted indexes and hash tables."""
    _verify_content(SlotChecker(image))


def verify_indexes(image: Image) -> None:
    """The sorted indexes and hash tables alone."""
    _verify_indexes(SlotChecker(image))


def _verify_content(checker: SlotChecker) -> None:
    image = checker.image
    checker.text_is_ascii = not image.section(Kind.TEXT) or _check_utf8(checker.text)
    imports = image.section(Kind.IMPORTS)
    if imports and image.values(imports, 16, np.uint32).max() >= len(image.schema.structs):
        damaged("an import names no struct")
    if (resources := image.section(Kind.RESOURCES)) and not image.values(resources, 4, np.uint32).all():
        damaged("a resource has no path")
    for number, (section, element) in enumerate(zip(image.sections, image.elements, strict=True)):
        plan = _FIXED_PLANS.get(section.kind) if element is None else plan_of(image.schema, element)
        if plan and (plan.values or plan.references):
            checker.check(number, plan)
    if checker.text_use > limits.max_text_use(len(image.data)):
        damaged("its strings add up to more than its size allows")
    # Only now is it safe, and bounded, to compare text.
    for number, element in enumerate(image.elements):
        if isinstance(element, Entry):
            _check_key_order(checker, number, element.map.key)
    _check_paths(checker)


def _check_utf8(text: NDArray[np.uint8]) -> bool:
    """Returns whether all is ASCII."""
    if np.maximum.reduce(text) < 0x80:
        return True
    data, at = text.data, 0
    try:
        while at < len(data):
            at += codecs.utf_8_decode(data[at : at + _TEXT_BLOCK], None, at + _TEXT_BLOCK >= len(data))[1]
    except UnicodeDecodeError as error:
        damaged(f"its text is not UTF-8 at byte {at + error.start}")
    return False


def _targets(image: Image, section: Section, offset: int, *, origin: int = 1) -> NDArray[np.uint32]:
    """Where the pointer at one offset of each element aims; with `origin` 0, the span."""
    start = section.position + offset + origin
    targets = np.arange(start, start + section.size, section.size // section.count, dtype=np.uint32)
    targets += image.values(section, offset, np.uint32)
    return targets


def _check_key_order(checker: SlotChecker, number: int, key: ir.Type) -> None:
    image = checker.image
    pool = image.sections[number]
    counts = image.values(image.sections[pool.id], pool.slot + 4, np.uint32)
    # Whether each entry but the last ends its map, or is below the next entry.
    settled = np.zeros(pool.count + 1, np.bool_)
    settled[counts.cumsum(dtype=np.intp)] = True
    settled = settled[1:-1]
    if isinstance(key, ir.ScalarType | ir.EnumType):
        keys = image.values(pool, 0, image.schema.scalar_of(key).code)
        settled |= keys[:-1] < keys[1:]
    else:
        starts, sizes = _targets(image, pool, 0, origin=0), image.values(pool, 4, np.uint32)
        for first in range(0, len(settled), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS + 1)
            _settle_text(image, starts[rows], sizes[rows], settled[first : first + BLOCK_ROWS], key != ir.STRING)
    if not settled.all():
        checker.refuse(number, int(settled.argmin()) + 1, "key", "is not above the key before it")


def _settle_text(
    image: Image, starts: NDArray[Any], sizes: NDArray[Any], settled: NDArray[np.bool_], folded: bool
) -> None:
    """Marks each text that is below the next. The first eight bytes mostly decide, and need no loop."""
    steps = np.arange(8)
    heads = np.frombuffer(image.data, np.uint8).take(starts[:, None] + steps, mode="clip") * (steps < sizes[:, None])
    ranks = (_LOWER_ASCII.take(heads) if folded else heads).view(">u8")[:, 0]
    settled |= ranks[:-1] < ranks[1:]
    rows = np.flatnonzero(~settled)
    data, ends = image.data, starts + sizes
    bounds = (bound[rows + shift].tolist() for shift in (0, 1) for bound in (starts, ends))
    pairs = ((bytes(data[a:b]), bytes(data[c:d])) for a, b, c, d in zip(*bounds, strict=True))
    settled[rows] = [low.lower() < high.lower() if folded else low < high for low, high in pairs]


def _check_paths(checker: SlotChecker) -> None:
    """Every object is listed or lies in a run, and none twice."""
    image = checker.image
    runs = _run_extents(checker)
    covered = sum(count for _, _, count in runs)
    if paths := image.section(Kind.PATHS):
        listed = _targets(image, paths, 8)
        if (
            np.count_nonzero(listed[:-1] >= listed[1:])
            or checker.misaimed(checker.objects, listed.copy(), None) is not None
        ):
            damaged("its paths do not point at objects in order")
        if runs:
            below = listed.searchsorted(np.array(runs, np.uint32)[:, :2])
            if np.count_nonzero(below[:, 0] != below[:, 1]):
                damaged("an object has two paths")
        covered += paths.count
    if covered != sum(section.count for section in checker.objects):
        damaged("an object has no path")


def _run_extents(checker: SlotChecker) -> list[tuple[int, int, int]]:
    """Checks the runs, and returns each one's start, end and count."""
    image, extents = checker.image, []
    runs = image.section(Kind.RUNS)
    if not runs:
        return []
    has_path_key = cache(partial(_has_path_key, image.schema))
    sections = iter(checker.objects)
    section, end = next(sections, None), 0
    elements = _RUN.iter_unpack(image.data[runs.position :][: runs.size])
    for row, (prefix_size, offset, count, first_number) in enumerate(elements):
        start = runs.position + row * _RUN.size + 9 + offset
        while section and start >= section.position + section.size:
            section = next(sections, None)
        if not section or start < max(end, section.position):
            damaged(f"run {row} does not point at objects in order")
        stride = section.size // section.count
        end = start + count * stride
        if not count or (start - section.position) % stride or end > section.position + section.size:
            damaged(f"run {row} does not fit its objects")
        if first_number + count > 2**32 or not (first_number or has_path_key(section.id)):
            damaged(f"run {row} has no way to name its objects")
        if prefix_size > limits.MAX_RUN_PREFIX:
            damaged(f"run {row} has too long a prefix")
        extents.append((start, end, count))
    return extents


def _has_path_key(schema: ir.Schema, struct_id: int) -> bool:
    key = schema.key_of(schema.structs[struct_id].name)
    if key is None or len(key.fields) != 1:
        return False
    type_ = schema.field(key.struct, key.fields[0]).type
    return type_ == ir.STRING or (isinstance(type_, ir.ScalarType) and type_.scalar.is_integer)


def _verify_indexes(checker: SlotChecker) -> None:
    image = checker.image
    for number, section in enumerate(image.sections):
        if section.kind == Kind.SORTED and section.count:
            covered, filled = _covered(checker, section.id), None
        elif section.kind == Kind.HASH_SLOTS:
            paths = image.section(Kind.PATHS)
            covered = _covered(checker, section.id - 1) if section.id else [paths] if paths else []
            filled = _check_tags(checker, number, sum(one.count for one in covered))
        else:
            continue
        offsets = image.values(section, 0, np.uint32)
        steps = np.arange(1, 4 * min(BLOCK_ROWS, section.count), 4, dtype=np.uint32)
        for first in range(0, section.count, BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            targets = offsets[rows] + (section.position + 4 * first)
            targets += steps[: len(targets)]
            wrong = checker.misaimed(covered, targets, None if filled is None else filled[rows])
            if wrong is not None:
                checker.refuse(number, first + int(wrong.argmax()), "", "does not point at an element that it covers")


def _covered(checker: SlotChecker, index_id: int) -> Sequence[Section]:
    schema = checker.image.schema
    owner = schema.struct[schema.indexes[index_id].struct]
    return checker.family(owner.id, owner.last_id)


def _check_tags(checker: SlotChecker, number: int, expected: int) -> NDArray[np.bool_]:
    """Returns which slots of a hash table are full."""
    image = checker.image
    slots = image.sections[number]
    tags = image.section(Kind.HASH_TAGS, slots.id)
    assert tags, "reading the image pairs them"
    filled: NDArray[np.bool_] = image.values(slots, 0, np.uint32) != 0
    if np.count_nonzero(filled != (image.values(tags, 0, np.uint8) != 0)):
        checker.refuse(number, None, "", "and their tags differ on which are empty")
    if np.count_nonzero(filled) != expected or np.count_nonzero(filled[-HASH_TAIL:]):
        checker.refuse(number, None, "", "are not filled as their keys require")
    return filled
