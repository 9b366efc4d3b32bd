"""Writes the embedded schema: the bytes that a package and generated code both carry. See docs/format.md."""

from collections.abc import Sequence
from enum import IntEnum
from typing import assert_never

import xxhash

from polyglot.ir import types as t
from polyglot.ir.constants import pack_constant
from polyglot.ir.declarations import EnumDef, Field, IndexKind, Member, StructDef
from polyglot.ir.schema import Schema
from polyglot.ir.varints import Writer

SIMPLE_TYPES: tuple[t.Type, ...] = (
    *map(t.ScalarType, t.Scalar),
    *map(t.TextType, t.Text),
    *map(t.VectorType, t.Vector),
    t.BigIntType(),
    t.CurveType(),
    t.FileType(),
)
"""The types that take no argument. A type's position is its code."""
_SIMPLE_CODES = {type_: code for code, type_ in enumerate(SIMPLE_TYPES)}


class Code(IntEnum):
    ENUM = 27
    STRUCT = 28
    SUBTYPE = 29
    POINTER = 30
    NON_NULL_POINTER = 31
    ARRAY = 32
    FIXED_ARRAY = 33
    OPTIONAL = 34
    MAP = 35


def encode_schema(schema: Schema) -> bytes:
    """Holds what a reader needs: no documentation, checks, editor hints or places."""
    return _Encoder(schema).encode()


def fingerprint(encoded_schema: bytes) -> int:
    return xxhash.xxh64_intdigest(encoded_schema)


class _Encoder(Writer):
    def __init__(self, schema: Schema) -> None:
        super().__init__()
        self.schema = schema
        self.enum_ids = {enum.name: id_ for id_, enum in enumerate(schema.enums)}

    def encode(self) -> bytes:
        schema = self.schema
        self.texts(schema.groups)
        self.numbers(len(schema.enums), len(schema.structs), len(schema.indexes))
        for enum in schema.enums:
            self.enum(enum)
        for struct in schema.structs:
            self.struct(struct)
        for index in schema.indexes:
            names = [field.name for field in schema.fields[index.struct]]
            self.numbers(schema.struct[index.struct].id, list(IndexKind).index(index.kind), len(index.fields))
            self.numbers(*map(names.index, index.fields))
        return bytes(self.out)

    def texts(self, texts: Sequence[str]) -> None:
        self.numbers(len(texts))
        for text in texts:
            self.blob(text.encode())

    def names(self, declared: EnumDef | Member | StructDef | Field) -> None:
        self.texts((declared.name, *declared.aliases))

    def enum(self, enum: EnumDef) -> None:
        self.names(enum)
        fallback = 1 + [member.name for member in enum.members].index(enum.fallback) if enum.fallback else 0
        self.numbers(_SIMPLE_CODES[t.ScalarType(enum.scalar)], enum.is_flags, fallback, len(enum.members))
        for member in enum.members:
            self.names(member)
            self.numbers(member.value % 2 ** (8 * enum.scalar.size))

    def struct(self, struct: StructDef) -> None:
        self.names(struct)
        base = 1 + self.schema.struct[struct.base].id if struct.base else 0
        self.numbers(base, struct.tagged, struct.deprecated, struct.size, struct.align, len(struct.fields))
        for field in struct.fields:
            self.names(field)
            self.type(field.type)
            self.numbers(field.offset, field.deprecated, field.default is not None)
            if field.default is not None:
                self.blob(pack_constant(self.schema, field.type, field.default))

    def type(self, type_: t.Type) -> None:
        match type_:
            case t.ScalarType() | t.TextType() | t.VectorType() | t.BigIntType() | t.CurveType() | t.FileType():
                self.out.append(_SIMPLE_CODES[type_])
            case t.EnumType(name):
                self.numbers(Code.ENUM, self.enum_ids[name])
            case t.StructType(name):
                self.numbers(Code.STRUCT, self.schema.struct[name].id)
            case t.SubtypeType(name):
                self.numbers(Code.SUBTYPE, self.schema.struct[name].id)
            case t.PointerType(name, nullable):
                self.numbers(Code.POINTER if nullable else Code.NON_NULL_POINTER, self.schema.struct[name].id)
            case t.ArrayType(item):
                self.numbers(Code.ARRAY)
                self.type(item)
            case t.FixedArrayType(item, length):
                self.numbers(Code.FIXED_ARRAY, length)
                self.type(item)
            case t.OptionalType(item):
                self.numbers(Code.OPTIONAL)
                self.type(item)
            case t.MapType(key, item):
                self.numbers(Code.MAP)
                self.type(key)
                self.type(item)
            case _:
                assert_never(type_)
