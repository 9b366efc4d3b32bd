"""A default value as the bytes that a package would hold for it."""

import struct

from polyglot.ir import types as t
from polyglot.ir.declarations import Constant
from polyglot.ir.schema import Schema


def can_have_default(type_: t.Type) -> bool:
    """True for a single number, enum, vector, `type<>`, text or bigint, optional or not, and for plain arrays."""
    if isinstance(type_, t.ArrayType | t.FixedArrayType):
        return isinstance(type_.item, t.ScalarType | t.EnumType | t.VectorType)
    single = type_.item if isinstance(type_, t.OptionalType) else type_
    return isinstance(single, t.ScalarType | t.EnumType | t.VectorType | t.SubtypeType | t.TextType | t.BigIntType)


def bigint_bytes(value: int) -> bytes:
    """The shortest two's complement form, low byte first. Zero has no bytes."""
    return value.to_bytes((~value if value < 0 else value).bit_length() // 8 + 1 if value else 0, "little", signed=True)


def pack_constant(schema: Schema, type_: t.Type, value: Constant) -> bytes:
    match type_, value:
        case t.OptionalType(item), _:
            return pack_constant(schema, item, value)
        case t.ArrayType(item) | t.FixedArrayType(item), tuple(values):
            return b"".join(pack_constant(schema, item, one) for one in values)
        case t.VectorType(vector), tuple(values):
            return struct.pack(f"<{len(values)}{vector.scalar.code}", *values)
        case t.TextType(), str(text):
            return text.encode()
        case t.BigIntType(), int(number):
            return bigint_bytes(number)
        case t.SubtypeType(), str(name):
            return struct.pack("<H", schema.struct[name].id)
        case t.ScalarType() | t.EnumType() as number_type, _:
            return struct.pack(f"<{schema.scalar_of(number_type).code}", value)
        case _:
            raise ValueError(f"{value!r} is no constant of {type_}")


def unpack_constant(schema: Schema, type_: t.Type, data: bytes) -> Constant:
    """The reverse of `pack_constant`, for bytes that it made."""
    match type_:
        case t.OptionalType(item):
            return unpack_constant(schema, item, data)
        case t.ArrayType(item) | t.FixedArrayType(item):
            size = schema.extent(item).size
            return tuple(unpack_constant(schema, item, data[at : at + size]) for at in range(0, len(data), size))
        case t.VectorType(vector):
            return struct.unpack(f"<{len(vector.components)}{vector.scalar.code}", data)
        case t.TextType():
            return data.decode()
        case t.BigIntType():
            return int.from_bytes(data, "little", signed=True)
        case t.SubtypeType():
            return schema.structs[int.from_bytes(data, "little")].name
        case t.ScalarType() | t.EnumType():
            number: Constant = struct.unpack(f"<{schema.scalar_of(type_).code}", data)[0]
            return number
        case _:
            raise ValueError(f"{type_} has no constants")
