"""A patch as a file, and as the plan that the file spells out. See docs/updates-format.md."""

import struct
from collections.abc import Buffer, Sequence

from msgspec import Struct

from polyglot.ir.varints import Reader, Writer, need
from polyglot.runtime.container import VERSION, Kind, Section
from polyglot.runtime.image import checksum_of, seal

MAGIC = b"\x89PGLP\r\n\x1a"
HEADER = struct.Struct("<8sQIIQQ")
"""Magic, checksum, version, size, the base's checksum, the result's checksum."""
INDEX_KINDS = (Kind.SORTED, Kind.HASH_SLOTS, Kind.HASH_TAGS)

_WHOLE, _PIECES, _BUILT = range(3)


class Copy(Struct, frozen=True, gc=False):
    first: int
    count: int


class Recipe(Struct, frozen=True):
    """One section of the result."""

    kind: int
    id: int
    slot: int
    count: int
    stride: int
    source: int = 0
    pieces: Sequence[Copy | bytes] | None = None
    """None for an index section that the reader builds."""

    @classmethod
    def whole(cls, number: int, section: Section) -> Recipe:
        pieces = [Copy(0, section.count)] if section.count else []
        return Recipe(section.kind, section.id, section.slot, section.count, section.stride, number, pieces)


class Plan(Struct, frozen=True):
    schema: bytes
    """Empty if it is the base's."""
    recipes: Sequence[Recipe]
    fixes: Sequence[tuple[int, bytes]] = ()
    """Each is a gap, and the bytes that follow it."""


def work_limit(base_size: int, patch_size: int) -> int:
    """The most bytes that a result may have, and the most entries that its built indexes may cover."""
    return 4 * (base_size + patch_size) + 2**16


def is_patch(data: Buffer) -> bool:
    return memoryview(data)[:8] == MAGIC


def write_patch(plan: Plan, base: Sequence[Section], base_checksum: int, result_checksum: int) -> bytes:
    steps: list[Recipe | Copy] = []
    for recipe in plan.recipes:
        if recipe.source >= len(base) or recipe != Recipe.whole(recipe.source, base[recipe.source]):
            steps.append(recipe)
        elif steps and isinstance(last := steps[-1], Copy) and last.first + last.count == recipe.source:
            steps[-1] = Copy(last.first, last.count + 1)
        else:
            steps.append(Copy(recipe.source, 1))
    writer = Writer()
    writer.out += bytes(HEADER.size)
    writer.blob(plan.schema)
    writer.numbers(len(steps))
    for step in steps:
        if isinstance(step, Copy):
            writer.numbers(_WHOLE, step.first, step.count)
            continue
        writer.numbers(
            _BUILT if step.pieces is None else _PIECES, step.kind, step.id, step.slot, step.count, step.stride
        )
        if step.pieces is not None:
            writer.numbers(step.source, len(step.pieces))
        for piece in step.pieces or ():
            if isinstance(piece, Copy):
                writer.numbers(2 * piece.count + 1, piece.first)
            else:
                writer.numbers(2 * (len(piece) // step.stride))
                writer.out += piece
    writer.numbers(len(plan.fixes))
    for gap, replacement in plan.fixes:
        writer.numbers(gap)
        writer.blob(replacement)
    HEADER.pack_into(writer.out, 0, MAGIC, 0, VERSION, len(writer.out), base_checksum, result_checksum)
    seal(writer.out)
    return bytes(writer.out)


def read_header(data: bytes) -> tuple[int, int]:
    """The checksums of the base and of the result. Raises `MalformedError`."""
    need(len(data) >= HEADER.size and is_patch(data), "it is not a Polyglot patch")
    _, checksum, version, size, base, result = HEADER.unpack_from(data)
    need(version == VERSION, f"it has format version {version}, and this reader knows {VERSION}")
    need(size == len(data), f"it should have {size} bytes, but has {len(data)}")
    need(checksum == checksum_of(data), "its checksum is wrong")
    return base, result


def read_plan(data: bytes, base: Sequence[Section]) -> Plan:
    """Raises `MalformedError`."""
    reader = Reader(data, HEADER.size)
    schema = reader.blob()
    recipes: list[Recipe] = []
    taken: set[int] = set()
    for _ in range(reader.count()):
        step = reader.number(3)
        if step == _WHOLE:
            first = reader.number(len(base) + 1)
            numbers = range(first, first + reader.number(len(base) - first + 1))
            need(taken.isdisjoint(numbers), "it takes a section twice")
            taken.update(numbers)
            recipes += [Recipe.whole(number, base[number]) for number in numbers]
            continue
        kind, id_, slot, count, stride = (reader.number(2**32) for _ in range(5))
        need(stride > 0, "an element has no size")
        if step == _BUILT:
            need(kind in INDEX_KINDS, "it builds a section that is no index")
            recipes.append(Recipe(kind, id_, slot, count, stride))
        else:
            source = reader.number()
            pieces = _read_pieces(reader, count, stride, base[source] if source < len(base) else None)
            recipes.append(Recipe(kind, id_, slot, count, stride, source, pieces))
    fixes = [(reader.number(), reader.blob()) for _ in range(reader.count())]
    reader.finish()
    return Plan(schema, recipes, fixes)


def _read_pieces(reader: Reader, left: int, stride: int, source: Section | None) -> list[Copy | bytes]:
    pieces: list[Copy | bytes] = []
    for _ in range(reader.count()):
        count, copied = divmod(reader.number(), 2)
        need(0 < count <= left, "a piece does not fit its section")
        left -= count
        if copied:
            first = reader.number()
            fits = source is not None and source.stride == stride and first + count <= source.count
            need(fits, "a piece does not fit its source")
            pieces.append(Copy(first, count))
        else:
            pieces.append(reader.take(count * stride))
    need(not left, "a section's pieces do not fill it")
    return pieces
