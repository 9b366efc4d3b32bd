"""Damaged copies of a sound package, each with the reason that every reader must give for refusing it."""

from collections.abc import Iterator

import xxhash
from msgspec import Struct

from polyglot import ir
from polyglot.conformance.reference import HEADER, Kind
from polyglot.runtime.errors import Reason

_FAR = (2**31 - 1).to_bytes(4, "little")


class Damaged(Struct, frozen=True):
    name: str
    """Fit to be part of a file's name."""
    content: bytes
    reason: Reason


def damaged_copies(schema: ir.Schema, package: bytes) -> Iterator[Damaged]:
    yield Damaged("empty", b"", Reason.NOT_A_PACKAGE)
    yield Damaged("other-signature", _overwritten(package, 1, b"PNG"), Reason.NOT_A_PACKAGE)
    yield Damaged("other-version", resealed(package, 16, b"\xff"), Reason.VERSION)
    yield Damaged("truncated", package[:-1], Reason.SIZE)
    yield Damaged("extended", package + bytes(8), Reason.SIZE)
    yield Damaged("flipped-bit", package[:-1] + bytes([package[-1] ^ 1]), Reason.CHECKSUM)
    for name, (position, content) in _forgeries(schema, package).items():
        yield Damaged(name, resealed(package, position, content), Reason.DAMAGED)


def resealed(package: bytes, position: int, content: bytes) -> bytes:
    """A copy with other bytes at a position, and a checksum that fits them."""
    forged = _overwritten(package, position, content)
    return _overwritten(forged, 8, xxhash.xxh64_intdigest(forged[16:]).to_bytes(8, "little"))


def _overwritten(package: bytes, position: int, content: bytes) -> bytes:
    return package[:position] + content + package[position + len(content) :]


def _forgeries(schema: ir.Schema, package: bytes) -> dict[str, tuple[int, bytes]]:
    """One of each kind that the package has a place for, in a last object, where a loop may stop short."""
    header = HEADER.parse(package)
    forgeries = {"other-fingerprint": (24, bytes([package[24] ^ 1])), "too-many-sections": (36, _FAR)}
    for section in header.sections:
        if section.kind == Kind.TEXT:
            forgeries["not-utf8"] = (section.position, b"\xff")
        elif section.kind == Kind.OBJECTS:
            struct = schema.structs[section.id]
            last = section.position + section.size - struct.size
            if struct.tagged:
                forgeries["bad-tag"] = (last, b"\xff\xff")
            for field in schema.fields[struct.name]:
                if bad := _bad_value(schema, field.type):
                    forgeries[bad[0]] = (last + field.offset, bad[1])
    return forgeries


def _bad_value(schema: ir.Schema, type_: ir.Type) -> tuple[str, bytes] | None:
    match type_:
        case ir.ScalarType(ir.Scalar.BOOL):
            return "bad-bool", b"\2"
        case ir.EnumType(name) if not (enum := schema.enum[name]).is_flags:
            unused = set(range(128)).difference(member.value for member in enum.members)
            return ("bad-enum", min(unused).to_bytes(enum.scalar.size, "little")) if unused else None
        case ir.PointerType(nullable=False):
            return "null-pointer", bytes(4)
        case ir.PointerType():
            return "wild-pointer", _FAR
        case ir.TextType():
            return "wild-text", _FAR + b"\1\0\0\0"
        case ir.ArrayType():
            return "endless-array", b"\10\0\0\0\xff\xff\xff\xff"
        case _:
            return None
