"""What lies at each offset of a section's element, as a flat list that checking and relocating can loop over."""

from collections.abc import Iterator
from operator import attrgetter
from typing import assert_never

from msgspec import Struct

from polyglot import ir


class Entry(Struct, frozen=True):
    """An element of a map's pool."""

    map: ir.MapType


class Tag(Struct, frozen=True):
    """The u16 that begins a tagged struct, and must be its id."""

    struct: str


class Resource(Struct, frozen=True):
    """An element of the resources section."""


type Element = ir.Type | Entry | Resource

BOOL = ir.ScalarType(ir.Scalar.BOOL)
BYTES = ir.ArrayType(ir.BYTE)
CURVE_KEY = ir.VectorType(ir.Vector.VEC4)


class Slot(Struct, frozen=True, gc=False):
    """A value that not every bit pattern suits: a bool, enum, `type<>`, tag, text, pointer, file or array span."""

    offset: int
    type: ir.Type | Tag
    name: str
    """Its place within the element, such as `Stats.Offset[2]`, for messages."""

    @property
    def is_span(self) -> bool:
        """Whether it is an array span, which has a pool."""
        return isinstance(self.type, ir.ArrayType | ir.MapType | ir.BigIntType | ir.CurveType | ir.OptionalType)


def pool_element(span: ir.Type | Tag) -> ir.Type | Entry:
    """What the pool of an array span holds."""
    match span:
        case ir.ArrayType(item) | ir.OptionalType(item):
            return item
        case ir.MapType():
            return Entry(span)
        case ir.CurveType():
            return CURVE_KEY
        case _:
            return ir.BYTE


def element_size(schema: ir.Schema, element: Element) -> int:
    match element:
        case Entry(map_):
            return schema.entry_layout(map_).size
        case Resource():
            return 16
        case _:
            return schema.extent(element).size


def slots_of(schema: ir.Schema, element: Element) -> tuple[Slot, ...]:
    """In order of offset. Plain numbers and vectors have none. The schema keeps the answer."""
    known: dict[Element, tuple[Slot, ...]] = schema.__dict__.setdefault("_slots", {})
    if element not in known:
        known[element] = tuple(sorted(_slots(schema, element), key=attrgetter("offset")))
    return known[element]


def _slots(schema: ir.Schema, element: Element) -> Iterator[Slot]:
    def within(offset: int, type_: ir.Type, name: str) -> Iterator[Slot]:
        for slot in slots_of(schema, type_):
            yield Slot(offset + slot.offset, slot.type, name + "." * slot.name[:1].isidentifier() + slot.name)

    match element:
        case Resource():
            yield Slot(0, ir.STRING, "path")
            yield Slot(8, BYTES, "bytes")
        case Entry(map_):
            yield from within(0, map_.key, "key")
            yield from within(schema.entry_layout(map_).item_offset, map_.item, "value")
        case ir.StructType(name):
            if schema.struct[name].tagged:
                yield Slot(0, Tag(name), "")
            for field in schema.fields[name]:
                yield from within(field.offset, field.type, field.name)
        case ir.FixedArrayType(item, length):
            size = schema.extent(item).size
            for position in range(length if slots_of(schema, item) else 0):
                yield from within(position * size, item, f"[{position}]")
        case ir.OptionalType(item) if not element.boxed:
            yield from within(0, item, "")
            yield Slot(schema.extent(item).size, BOOL, "")
        case ir.ScalarType() | ir.VectorType():
            if element == BOOL:
                yield Slot(0, BOOL, "")
        case (
            ir.EnumType()
            | ir.SubtypeType()
            | ir.TextType()
            | ir.PointerType()
            | ir.FileType()
            | ir.ArrayType()
            | ir.MapType()
            | ir.BigIntType()
            | ir.CurveType()
            | ir.OptionalType()
        ):
            yield Slot(0, element, "")
        case _:
            assert_never(element)
