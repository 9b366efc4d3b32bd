"""How each type of value is read from a package. Generated views name one reader and one offset for each field."""

import operator
import struct
from collections.abc import Callable
from enum import Enum, Flag
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from polyglot.ir import Scalar
from polyglot.runtime import values
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.scanning import NOTHING_AHEAD, Gather, Scan
from polyglot.runtime.sequences import BATCH, ArrayView, MapView, NumberArrayView

if TYPE_CHECKING:
    from polyglot.runtime.memory import Memory

type Read = Callable[[Memory, int], Any]
type ReadMany = Callable[[Memory, int, int], tuple[Any, ...]]

unpack_span = struct.Struct("<iI").unpack_from
_unpack_pointer = struct.Struct("<i").unpack_from
_unpack_tag = struct.Struct("<H").unpack_from


class Reader:
    """Reads one type of value at a position, or up to `BATCH` neighbouring ones."""

    __slots__ = ("code", "gather", "is_container", "rank", "read", "read_many", "size")

    def __init__(
        self,
        size: int,
        read: Read,
        read_many: ReadMany | None = None,
        *,
        gather: Gather | None = None,
        code: str = "",
        is_container: bool = False,
    ) -> None:
        def one_by_one(memory: Memory, at: int, count: int) -> tuple[Any, ...]:
            found = []
            while count:
                found.append(read(memory, at))
                at += size
                count -= 1
            return tuple(found)

        self.size = size
        self.read = read
        self.read_many = read_many or one_by_one
        self.gather = gather
        """Reads at many positions, for a scan."""
        self.code = code
        """The `struct` letter of a plain number."""
        self.is_container = is_container
        self.rank: Callable[[Any], Any] = lambda key: key
        """Makes a map's key into a value that compares as the map is ordered."""

    def at(self, offset: int) -> Any:
        """Declares a field in the body of a view class."""
        return Placed(self, offset)


class Placed:
    """A field, until its view class turns it into an attribute."""

    __slots__ = ("last_read", "offset", "reader")

    def __init__(self, reader: Reader, offset: int) -> None:
        self.reader = reader
        self.offset = offset
        self.last_read = 0
        """By the clock of scans."""


@cache
def number(scalar: Scalar) -> Reader:
    """The stored number: for `fixed`, the millionths."""
    unpackers = [struct.Struct(f"<{count}{scalar.code}").unpack_from for count in range(BATCH + 1)]
    unpack = unpackers[1]
    return Reader(
        scalar.size,
        lambda memory, at: unpack(memory.data, at)[0],
        lambda memory, at, count: unpackers[count](memory.data, at),
        gather=lambda scan, positions: scan.numbers(positions, scalar.code),
        code=scalar.code,
    )


def _converted(stored: Reader, convert: Callable[[Any], Any]) -> Reader:
    read, gather = stored.read, None if stored.is_container else stored.gather
    return Reader(
        stored.size,
        lambda memory, at: convert(read(memory, at)),
        gather=(lambda scan, positions: map(convert, gather(scan, positions))) if gather else None,
    )


def _components(kind: Callable[..., object], count: int, code: str) -> Reader:
    unpack, offsets = struct.Struct(f"<{count}{code}").unpack_from, range(0, 4 * count, 4)
    return Reader(
        4 * count,
        lambda memory, at: kind(*unpack(memory.data, at)),
        gather=lambda scan, positions: map(kind, *(scan.numbers(positions, code, at) for at in offsets), strict=True),
    )


def _read_text(memory: Memory, at: int) -> str:
    data = memory.data
    offset, count = unpack_span(data, at)
    at += offset
    return data[at : at + count].decode()


def _read_bytes(memory: Memory, at: int) -> memoryview:
    offset, count = unpack_span(memory.data, at)
    return memory.buffer[at + offset : at + offset + count]


def _read_target(memory: Memory, at: int) -> int:
    offset: int = _unpack_pointer(memory.data, at)[0]
    return offset and at + 1 + offset


def _read_tagged_pointer(memory: Memory, at: int) -> object:
    data = memory.data
    (offset,) = _unpack_pointer(data, at)
    if not offset:
        return None
    at += offset + 1
    view, unpack = memory.views[_unpack_tag(data, at)[0]]
    return view(memory, at, NOTHING_AHEAD, *unpack(data, at))


class _Members(dict[int, Enum]):
    """Members by value. Flags add each combination when it is first read."""

    def __init__(self, kind: type[Enum], size: int) -> None:
        self.kind = kind
        self.size = size

    def __missing__(self, value: int) -> Enum:
        member = self[value] = self.kind(value % 256**self.size if issubclass(self.kind, Flag) else value)
        return member


def stored_value(member: int, stored: Reader) -> int:
    """The integer that a package holds for a member: negative for signed flags with the top bit, unlike Python's."""
    has_sign = isinstance(member, Flag) and stored.code.islower() and member.value >> 8 * stored.size - 1
    return int(member) - (1 << 8 * stored.size) if has_sign else operator.index(member)


@cache
def enum(kind: type[Enum], stored: Reader) -> Reader:
    members, unpack = _Members(kind, stored.size), struct.Struct(f"<{stored.code}").unpack_from
    reader = Reader(
        stored.size,
        lambda memory, at: members[unpack(memory.data, at)[0]],
        gather=lambda scan, positions: [members[value] for value in scan.numbers(positions, stored.code)],
    )
    reader.rank = lambda member: stored_value(member, stored)
    return reader


@cache
def embedded(struct_id: int, size: int) -> Reader:
    """A struct that lies at the position itself."""

    def read(memory: Memory, at: int) -> object:
        view, unpack = memory.views[struct_id]
        return view(memory, at, NOTHING_AHEAD, *unpack(memory.data, at))

    def read_many(memory: Memory, at: int, count: int) -> tuple[Any, ...]:
        view, unpack = memory.views[struct_id]
        data = memory.data
        return tuple([view(memory, at, NOTHING_AHEAD, *unpack(data, at)) for at in range(at, at + count * size, size)])

    return Reader(size, read, read_many, gather=partial(Scan.structs, struct_id=struct_id))


@cache
def pointer(struct_id: int) -> Reader:
    """A pointer to a struct that has no subtypes."""

    def read(memory: Memory, at: int) -> object:
        data = memory.data
        (offset,) = _unpack_pointer(data, at)
        if not offset:
            return None
        at += offset + 1
        view, unpack = memory.views[struct_id]
        return view(memory, at, NOTHING_AHEAD, *unpack(data, at))

    return Reader(4, read, gather=partial(Scan.pointers, struct_id=struct_id))


def _long_form(item: Reader) -> tuple[int, type[ArrayView[Any]]]:
    """The most elements that are read at once, and what holds more. Arrays of containers would multiply the work."""
    return 0 if item.is_container else BATCH, NumberArrayView if item.code else ArrayView


@cache
def array(item: Reader) -> Reader:
    (most, lazy_form), read_many = _long_form(item), item.read_many

    def read(memory: Memory, at: int) -> object:
        offset, count = unpack_span(memory.data, at)
        if count > most:
            return lazy_form(memory, at + offset, count, item)
        return read_many(memory, at + offset, count) if count else ()

    gather = partial(Scan.arrays, gather=item.gather, item_size=item.size) if item.gather and most else None
    return Reader(8, read, gather=gather, is_container=True)


@cache
def fixed_array(item: Reader, length: int) -> Reader:
    (most, lazy_form), read_many = _long_form(item), item.read_many

    def read(memory: Memory, at: int) -> object:
        return lazy_form(memory, at, length, item) if length > most else read_many(memory, at, length)

    return Reader(item.size * length, read, is_container=True)


@cache
def optional(item: Reader, size: int) -> Reader:
    """A value, then the flag that says whether it counts."""
    read, flag = item.read, item.size
    return Reader(
        size,
        lambda memory, at: read(memory, at) if memory.data[at + flag] else None,
        gather=partial(Scan.optionals, gather=item.gather, flag=flag) if item.gather else None,
        is_container=item.is_container,
    )


@cache
def boxed(item: Reader) -> Reader:
    """An optional that is stored as an array of no element or one."""
    read_item = item.read

    def read(memory: Memory, at: int) -> object:
        offset, count = unpack_span(memory.data, at)
        return read_item(memory, at + offset) if count else None

    return Reader(8, read, is_container=item.is_container)


@cache
def mapping(key: Reader, item: Reader, item_offset: int, entry_size: int) -> Reader:
    def read(memory: Memory, at: int) -> object:
        offset, count = unpack_span(memory.data, at)
        at += offset
        return MapView(
            ArrayView(memory, at, count, key, entry_size), ArrayView(memory, at + item_offset, count, item, entry_size)
        )

    return Reader(8, read, is_container=True)


BOOL = number(Scalar.BOOL)
I8 = number(Scalar.I8)
I16 = number(Scalar.I16)
I32 = number(Scalar.I32)
I64 = number(Scalar.I64)
U8 = number(Scalar.U8)
U16 = number(Scalar.U16)
U32 = number(Scalar.U32)
U64 = number(Scalar.U64)
F32 = number(Scalar.F32)
F64 = number(Scalar.F64)
FIXED = _converted(I64, Fixed.from_millionths)
TEXT = Reader(8, _read_text, gather=Scan.texts)
NAME = _converted(TEXT, values.Name)
BYTES = Reader(8, _read_bytes)
BIGINT = _converted(BYTES, lambda data: int.from_bytes(data, "little", signed=True))
VEC2 = _components(values.Vec2, 2, "f")
VEC3 = _components(values.Vec3, 3, "f")
VEC4 = _components(values.Vec4, 4, "f")
IVEC2 = _components(values.IVec2, 2, "i")
IVEC3 = _components(values.IVec3, 3, "i")
QUAT = _components(values.Quat, 4, "f")
COLOR = _components(values.Color, 4, "f")
CURVE = _converted(array(_components(values.CurveKey, 4, "f")), values.Curve)
SUBTYPE = Reader(2, lambda memory, at: memory.views[_unpack_tag(memory.data, at)[0]][0])
TAGGED_POINTER = Reader(4, _read_tagged_pointer, gather=partial(Scan.pointers, struct_id=None))
"""A pointer whose target says what type it is."""
TARGET = Reader(4, _read_target)
"""The position that a pointer aims at, or 0."""
