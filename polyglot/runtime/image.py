"""A package's bytes with its header, schema and directory read and checked. No section is touched."""

from collections.abc import Buffer, Iterable, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any, NoReturn

import xxhash
from msgspec import Struct
from numpy.typing import DTypeLike, NDArray
lazy import numpy as np

from polyglot import ir
from polyglot.ir import limits
from polyglot.ir.schema import align_up
from polyglot.runtime import container
from polyglot.runtime.container import DIRECTORY_ENTRY, HEADER, SECTION_ALIGN, Kind, Section
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.slots import Element, Resource, element_size, pool_element, slots_of


class KnownSchema(Struct, frozen=True):
    """A reader's own schema, so that a package that carries the same one need not be decoded."""

    encoded: bytes
    schema: ir.Schema


class Image(Struct, frozen=True, eq=False, dict=True):
    data: memoryview
    checksum: int
    encoded_schema: bytes
    schema: ir.Schema
    sections: Sequence[Section]
    elements: Sequence[Element | None]
    """For each section of objects, resources or a pool, what it holds."""
    stored_checksum: int | None = None
    """If it was linked or converted, the checksum of the package before that."""

    @cached_property
    def _numbers(self) -> dict[tuple[int, int, int], int]:
        return {
            (section.kind, section.id, section.slot if section.kind == Kind.POOL else 0): number
            for number, section in enumerate(self.sections)
        }

    def number_of(self, kind: Kind, id_: int = 0, slot: int = 0) -> int | None:
        """A section's position in the directory. `slot` matters only for a pool."""
        return self._numbers.get((kind, id_, slot))

    def section(self, kind: Kind, id_: int = 0, slot: int = 0) -> Section | None:
        number = self.number_of(kind, id_, slot)
        return None if number is None else self.sections[number]

    def objects(self, struct: str) -> list[Section]:
        """The sections of a struct and its subtypes."""
        found = (self.section(Kind.OBJECTS, member.id) for member in self.schema.family(struct))
        return [section for section in found if section]

    def values(self, section: Section, offset: int, dtype: DTypeLike, width: int | None = None) -> NDArray[Any]:
        """The number at one offset of each element, without a copy; with `width`, a row of that many."""
        return strided(self.data, section, offset, dtype, width)


def strided(data: Buffer, section: Section, offset: int, dtype: DTypeLike, width: int | None = None) -> NDArray[Any]:
    stored = np.dtype(dtype).newbyteorder("<")
    if not section.count:
        return np.empty((0,) if width is None else (0, width), stored)
    stride = section.stride
    if width is None:
        return np.ndarray((section.count,), stored, data, section.position + offset, (stride,))
    return np.ndarray((section.count, width), stored, data, section.position + offset, (stride, stored.itemsize))


def checksum_of(data: Buffer) -> int:
    return xxhash.xxh64_intdigest(memoryview(data)[container.CHECKED_FROM :])


def directory_position(schema_size: int) -> int:
    return align_up(HEADER.size + schema_size, SECTION_ALIGN)


def arrange(schema_size: int, entries: Sequence[tuple[int, int, int, int, int]]) -> tuple[list[Section], int]:
    """Places sections given as (kind, id, slot, count, size), and returns them with the size of the file."""
    position = directory_position(schema_size) + len(entries) * DIRECTORY_ENTRY.size
    sections = []
    for kind, id_, slot, count, size in entries:
        sections.append(Section(kind, id_, slot, count, position, size))
        position = align_up(position + size, SECTION_ALIGN)
    return sections, position


def start_file(encoded_schema: bytes, sections: Sequence[Section], size: int) -> bytearray:
    """A package with its header, schema and directory in place, and all else zero, the checksum too."""
    data = bytearray(size)
    fingerprint = ir.fingerprint(encoded_schema)
    HEADER.pack_into(
        data, 0, container.MAGIC, 0, container.VERSION, size, fingerprint, len(encoded_schema), len(sections)
    )
    data[HEADER.size : HEADER.size + len(encoded_schema)] = encoded_schema
    position = directory_position(len(encoded_schema))
    for section in sections:
        DIRECTORY_ENTRY.pack_into(
            data, position, section.kind, section.id, section.slot, section.count, section.position, section.size
        )
        position += DIRECTORY_ENTRY.size
    return data


def seal(data: bytearray) -> None:
    """Writes the checksum."""
    data[8 : container.CHECKED_FROM] = checksum_of(data).to_bytes(8, "little")


def read_image(
    buffer: Buffer, *, known: KnownSchema | None = None, groups: Iterable[str] | None = None, trusted: bool = False
) -> Image:
    """`trusted` passes over the checksum. With `groups`, a package of other groups is refused."""
    data = memoryview(buffer).cast("B").toreadonly()
    if len(data) < HEADER.size or data[:8] != container.MAGIC:
        raise PackageError(Reason.NOT_A_PACKAGE, "this is not a Polyglot package")
    _, checksum, version, size, fingerprint, schema_size, section_count = HEADER.unpack_from(data)
    if version != container.VERSION:
        raise PackageError(
            Reason.VERSION, f"the package has format version {version}, and this reader knows {container.VERSION}"
        )
    if size != len(data) or size > limits.MAX_PACKAGE_SIZE:
        raise PackageError(Reason.SIZE, f"the package should have {size} bytes, but has {len(data)}")
    if not trusted and checksum != checksum_of(data):
        raise PackageError(Reason.CHECKSUM, "the package's checksum is wrong: the file was changed or damaged")
    if schema_size > min(size - HEADER.size, limits.MAX_SCHEMA_SIZE):
        damaged("its schema leaves the file")
    encoded = bytes(data[HEADER.size : HEADER.size + schema_size])
    if ir.fingerprint(encoded) != fingerprint:
        damaged("its schema does not match its fingerprint")
    try:
        schema = known.schema if known and known.encoded == encoded else ir.decode_schema(encoded)
    except ir.MalformedError as error:
        damaged(f"its schema is not sound: {error}")
    if groups is not None and schema.groups != (wanted := tuple(groups)):
        raise PackageError(
            Reason.GROUPS,
            f"the package was built for the groups [{', '.join(schema.groups)}], "
            f"and this code was generated for [{', '.join(wanted)}]",
        )
    start = directory_position(schema_size)
    end = start + section_count * DIRECTORY_ENTRY.size
    if end > size:
        damaged("its directory leaves the file")
    sections = list(starmap(Section, DIRECTORY_ENTRY.iter_unpack(data[start:end])))
    image = Image(data, checksum, encoded, schema, sections, _elements(schema, sections, end, size))
    _check_index_sections(image)
    return image


def damaged(fault: str) -> NoReturn:
    raise PackageError(Reason.DAMAGED, f"the package is damaged: {fault}") from None


def _elements(schema: ir.Schema, sections: Sequence[Section], position: int, size: int) -> list[Element | None]:
    """Checks each entry of the directory, and works out what its section holds."""
    elements: list[Element | None] = []
    depths: list[int] = []
    spans: dict[Element, dict[int, Element]] = {}
    previous = (0, 0, 0)
    for number, section in enumerate(sections):
        key = (section.kind, section.id, section.slot)
        if key <= previous or section.position != position or not _is_known(schema, section):
            damaged(f"section {number} is unknown or out of place")
        element: Element | None = None
        depth = 0
        if section.kind == Kind.OBJECTS:
            element = ir.StructType(schema.structs[section.id].name)
        elif section.kind == Kind.RESOURCES:
            element = Resource()
        elif section.kind == Kind.POOL:
            if section.id >= number or (owner := elements[section.id]) is None:
                damaged(f"section {number} is a pool with no owner")
            if owner not in spans:
                spans[owner] = {one.offset: pool_element(one.type) for one in slots_of(schema, owner) if one.is_span}
            element, depth = spans[owner].get(section.slot), depths[section.id] + 1
            if element is None or depth > limits.MAX_POOL_DEPTH:
                damaged(f"section {number} is a pool with no array, or is nested too deeply")
        stride = container.ELEMENT_SIZES[Kind(section.kind)] if element is None else element_size(schema, element)
        position = align_up(position + section.size, SECTION_ALIGN)
        if section.size != section.count * stride or position > size or not (section.count or key[0] == Kind.SORTED):
            damaged(f"section {number} has a wrong size")
        elements.append(element)
        depths.append(depth)
        previous = key
    if position != size:
        damaged("bytes follow its last section")
    return elements


def _is_known(schema: ir.Schema, section: Section) -> bool:
    indexes = schema.indexes
    match section.kind:
        case Kind.OBJECTS:
            return section.id < len(schema.structs) and not section.slot
        case Kind.POOL:
            return True
        case Kind.SORTED:
            return section.id < len(indexes) and not schema.is_hashed(indexes[section.id]) and not section.slot
        case Kind.HASH_SLOTS | Kind.HASH_TAGS:
            fits = 0 < section.slot <= section.count - container.HASH_TAIL
            return fits and section.id <= len(indexes) and (not section.id or schema.is_hashed(indexes[section.id - 1]))
        case _:
            return section.kind in container.ELEMENT_SIZES and not section.id and not section.slot


def _check_index_sections(image: Image) -> None:
    """Every index has the sections that it must have, and no others."""

    def shapes(kind: Kind) -> list[tuple[int, int, int]]:
        return [(section.id, section.slot, section.count) for section in image.sections if section.kind == kind]

    if shapes(Kind.HASH_SLOTS) != shapes(Kind.HASH_TAGS):
        damaged("a hash table's slots and tags do not match")
    if bool(image.section(Kind.PATHS)) != bool(image.section(Kind.HASH_SLOTS)):
        damaged("the hash table of paths is missing or has nothing to hold")
    covered: dict[str, list[Section]] = {}
    for id_, index in enumerate(image.schema.indexes):
        if index.struct not in covered:
            covered[index.struct] = image.objects(index.struct)
        objects = covered[index.struct]
        if image.schema.is_hashed(index):
            sound = bool(objects) == bool(image.section(Kind.HASH_SLOTS, id_ + 1))
        elif entries := image.section(Kind.SORTED, id_):
            sound = entries.count <= sum(section.count for section in objects)
        else:
            sound = len(objects) <= 1
        if not sound:
            damaged(f"the index of {index.struct} by {', '.join(index.fields)} does not fit its objects")
