"""Applies a patch. See docs/updates-format.md."""

from collections.abc import Buffer, Sequence

import numpy as np

from polyglot import ir
from polyglot.ir.limits import MAX_PACKAGE_SIZE
from polyglot.ir.varints import need
from polyglot.runtime.columns import Integers, Items, join
from polyglot.runtime.container import Kind, Section
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import Image, KnownSchema, arrange, checksum_of, read_image, seal, start_file, strided
from polyglot.runtime.indexing import hash_table, index_keys
from polyglot.runtime.patch_file import Copy, Plan, read_header, read_plan, work_limit
from polyglot.runtime.slots import Tag, slots_of
from polyglot.runtime.unpacking import Unpacker
from polyglot.runtime.verify import verify_content, verify_indexes
from polyglot.runtime.writer import positions_of, store_pointers

_TEXT, _POINTER = ir.STRING, ir.PointerType("")
_FIXED_REFERENCES: dict[int, list[tuple[int, ir.Type]]] = {
    Kind.PATHS: [(0, _TEXT), (8, _POINTER)],
    Kind.RUNS: [(0, _TEXT), (8, _POINTER)],
    Kind.IMPORTS: [(0, _TEXT), (8, _TEXT)],
    Kind.SORTED: [(0, _POINTER)],
    Kind.HASH_SLOTS: [(0, _POINTER)],
}


def apply_patch(base: Image, patch: Buffer, known: KnownSchema | None = None) -> Image:
    """The checked result, in memory of its own. The base must have been checked."""
    stored = bytes(patch)
    try:
        base_checksum, result_checksum = read_header(stored)
        need(
            base_checksum == base.checksum,
            f"it was made for the package {base_checksum:016x}, and this one is {base.checksum:016x}",
        )
        plan = read_plan(stored, base.sections)
        limit = work_limit(len(base.data), len(stored))
        data, image = assemble(base, plan, limit, known)
        _fix(data, image, plan.fixes)
        verify_content(image)
        built = [section for section, recipe in zip(image.sections, plan.recipes, strict=True) if recipe.pieces is None]
        need(sum(one.count for section in built for one in covered_by(image, section)) <= limit, "it asks for too much")
        for section in built:
            _build_index(data, image, section)
        verify_indexes(image)
        need(checksum_of(data) == result_checksum, "it does not give the package that it names")
    except (ir.MalformedError, PackageError) as error:
        raise PackageError(Reason.PATCH, f"the patch cannot be applied: {error}") from None
    seal(data)
    return read_image(data, known=KnownSchema(image.encoded_schema, image.schema), trusted=True)


def assemble(base: Image, plan: Plan, limit: int, known: KnownSchema | None = None) -> tuple[bytearray, Image]:
    """The result with its pieces in place and re-aimed, before any fix. The image is a view of the bytes."""
    encoded = plan.schema or base.encoded_schema
    sections, size = arrange(len(encoded), [(r.kind, r.id, r.slot, r.count, r.count * r.stride) for r in plan.recipes])
    need(size <= min(limit, MAX_PACKAGE_SIZE), "its result is too large")
    data = start_file(encoded, sections, size)
    if encoded == base.encoded_schema:
        known = KnownSchema(encoded, base.schema)
    image = read_image(data, known=known, groups=base.schema.groups, trusted=True)

    moves = [(0, 0, 0)]
    shifts: list[list[tuple[int, int, bool]]] = []
    for section, recipe in zip(sections, plan.recipes, strict=True):
        position = section.position
        shifts.append([])
        for piece in recipe.pieces or ():
            if isinstance(piece, Copy):
                start, size = (
                    base.sections[recipe.source].position + piece.first * recipe.stride,
                    piece.count * recipe.stride,
                )
                data[position : position + size] = base.data[start : start + size]
                moves.append((start, start + size, position - start))
                shifts[-1].append((piece.count, position - start, True))
            else:
                size = len(piece)
                data[position : position + size] = piece
                shifts[-1].append((size // recipe.stride, 0, False))
            position += size
    starts, ends, distances = np.array(sorted(moves)).T.copy()
    need(bool((starts[1:] >= ends[:-1]).all()), "it copies a byte twice")
    if distances.any():
        for number, pieces in enumerate(shifts):
            if any(copied for _, _, copied in pieces):
                _reaim(data, image, number, np.array(pieces), (starts, ends, distances))
    return data, image


def references(image: Image, number: int) -> list[tuple[int, ir.Type]]:
    """The offset and type of each pointer, file and span in an element of a section."""
    element = image.elements[number]
    if element is None:
        return _FIXED_REFERENCES.get(image.sections[number].kind, [])
    return [
        (slot.offset, slot.type)
        for slot in slots_of(image.schema, element)
        if isinstance(slot.type, ir.TextType | ir.PointerType | ir.FileType) or slot.is_span
        if not isinstance(slot.type, Tag)
    ]


def _reaim(data: bytearray, image: Image, number: int, pieces: Integers, moves: Sequence[Integers]) -> None:
    """A row of `pieces` is a count, how far the piece moved, and whether it was copied."""
    section = image.sections[number]
    starts, ends, distances = moves
    if not (slots := references(image, number)):
        return
    moved, copied = np.repeat(pieces[:, 1], pieces[:, 0]), np.repeat(pieces[:, 2] != 0, pieces[:, 0])
    old_positions = positions_of([section])[:-1] - moved
    for offset, type_ in slots:
        stored = strided(data, section, offset, "i")
        targets = old_positions + stored + (offset + isinstance(type_, ir.PointerType | ir.FileType))
        holder = np.maximum(np.searchsorted(starts, targets, "right") - 1, 0)
        follows = copied & (stored != 0) & (holder > 0) & (targets < ends[holder])
        stored += np.where(follows, distances[holder] - moved, 0).astype(np.int32)


def _fix(data: bytearray, image: Image, fixes: Sequence[tuple[int, bytes]]) -> None:
    position = image.sections[0].position if image.sections else len(data)
    for gap, replacement in fixes:
        position += gap + len(replacement)
        need(position <= len(data), "a fix leaves the package")
        data[position - len(replacement) : position] = replacement


def covered_by(image: Image, index_section: Section) -> list[Section]:
    """The sections whose elements an index section points at."""
    if index := _index_of(image, index_section):
        return image.objects(index.struct)
    return [section for section in image.sections if section.kind == Kind.PATHS]


def _index_of(image: Image, section: Section) -> ir.Index | None:
    """None for the hash table of paths."""
    if section.kind == Kind.SORTED:
        return image.schema.indexes[section.id]
    return image.schema.indexes[section.id - 1] if section.id else None


def _build_index(data: bytearray, image: Image, section: Section) -> None:
    covered, index, unpacker = covered_by(image, section), _index_of(image, section), Unpacker(image)
    if not covered:
        return
    if index is None:
        columns = [join([unpacker.texts(covered[0], 0)])]
    else:
        numbers = [image.number_of(Kind.OBJECTS, one.id) or 0 for one in covered]
        fields = [image.schema.field(index.struct, name) for name in index.fields]
        columns = [join([unpacker.column(number, field.offset, field.type) for number in numbers]) for field in fields]
    rows: Integers
    if index and section.kind == Kind.SORTED:
        rows = index_keys(image.schema, index, columns)[0]
        need(len(rows) == section.count, "an index has another size than it says")
    else:
        assert isinstance(columns[0], Items)
        table = hash_table(columns[0].tolist())
        need(
            (table.buckets, len(table.rows)) == (section.slot, section.count), "an index has another size than it says"
        )
        rows = table.rows
    if section.kind == Kind.HASH_TAGS:
        strided(data, section, 0, "B")[:] = table.tags
    else:
        store_pointers(data, section, 0, positions_of(covered)[rows])
