"""A whole schema, and the questions that every part of the tool asks of it."""

from functools import cached_property
from typing import assert_never

from msgspec import Struct

from polyglot.ir import types as t
from polyglot.ir.declarations import Constant, EnumDef, Field, Index, IndexKind, StructDef


class Extent(Struct, frozen=True, gc=False):
    size: int
    align: int


class EntryLayout(Struct, frozen=True, gc=False):
    """One entry of a map. The key comes first."""

    item_offset: int
    size: int
    align: int


def align_up(offset: int, align: int) -> int:
    return -(-offset // align) * align


_REFERENCE = Extent(4, 4)
_SPAN = Extent(8, 4)


class Schema(Struct, frozen=True, kw_only=True, dict=True):
    """Made by `lay_out`. Enums are in name order; a struct's position is its id."""

    enums: tuple[EnumDef, ...] = ()
    structs: tuple[StructDef, ...] = ()
    groups: tuple[str, ...] = ()
    """The groups that this schema includes, sorted."""

    @cached_property
    def enum(self) -> dict[str, EnumDef]:
        return {enum.name: enum for enum in self.enums}

    @cached_property
    def struct(self) -> dict[str, StructDef]:
        return {struct.name: struct for struct in self.structs}

    @cached_property
    def indexes(self) -> tuple[Index, ...]:
        """An index's position is its id."""
        return tuple(index for struct in self.structs for index in struct.indexes)

    @cached_property
    def fields(self) -> dict[str, tuple[Field, ...]]:
        """Every field of each struct, in declaration order, the base's first."""
        fields: dict[str, tuple[Field, ...]] = {}
        for struct in self.structs:
            fields[struct.name] = (fields[struct.base] if struct.base else ()) + struct.fields
        return fields

    def field(self, struct: str, name: str) -> Field:
        return next(field for field in self.fields[struct] if field.name == name)

    def lineage(self, name: str) -> list[StructDef]:
        """The root of its hierarchy first, the struct itself last."""
        chain = [self.struct[name]]
        while base := chain[-1].base:
            chain.append(self.struct[base])
        return chain[::-1]

    def family(self, name: str) -> tuple[StructDef, ...]:
        """The struct and all its subtypes."""
        struct = self.struct[name]
        return self.structs[struct.id : struct.last_id + 1]

    def is_a(self, name: str, base: str) -> bool:
        return self.struct[base].id <= self.struct[name].id <= self.struct[base].last_id

    def keys_within(self, name: str) -> list[Index]:
        """The keys that a pointer to a struct may give: its own, or else those of its subtypes."""
        keys = [key] if (key := self.key_of(name)) else [self.key_of(one.name) for one in self.family(name)]
        return list(dict.fromkeys(filter(None, keys)))

    def key_of(self, name: str) -> Index | None:
        """The key that a struct declares or inherits."""
        keys = (index for struct in self.lineage(name) for index in struct.indexes if index.kind is IndexKind.KEY)
        return next(keys, None)

    def is_hashed(self, index: Index) -> bool:
        """Whether the index is a hash table. The others are sorted."""
        return (
            index.kind is not IndexKind.INDEX
            and len(index.fields) == 1
            and self.field(index.struct, index.fields[0]).type in (t.STRING, t.TextType(t.Text.ASSET))
        )

    def can_be_map_key(self, type_: t.Type) -> bool:
        if isinstance(type_, t.ScalarType):
            return type_.scalar.is_integer
        return isinstance(type_, t.EnumType) or type_ in (t.STRING, t.TextType(t.Text.NAME))

    def scalar_of(self, type_: t.ScalarType | t.EnumType | t.VectorType | t.SubtypeType) -> t.Scalar:
        """The number that a value, or each component of a vector, is stored as."""
        match type_:
            case t.ScalarType(scalar):
                return scalar
            case t.EnumType(name):
                return self.enum[name].scalar
            case t.VectorType(vector):
                return vector.scalar
            case t.SubtypeType():
                return t.Scalar.U16
            case _:
                assert_never(type_)

    def extent(self, type_: t.Type) -> Extent:
        """The room that a value takes inside its owner. An inline optional's flag follows its item."""
        match type_:
            case t.ScalarType() | t.EnumType() | t.SubtypeType():
                size = self.scalar_of(type_).size
                return Extent(size, size)
            case t.TextType() | t.ArrayType() | t.MapType() | t.BigIntType() | t.CurveType():
                return _SPAN
            case t.PointerType() | t.FileType():
                return _REFERENCE
            case t.VectorType(vector):
                return Extent(4 * len(vector.components), 4)
            case t.StructType(name):
                return Extent(self.struct[name].size, self.struct[name].align)
            case t.FixedArrayType(item, length):
                inner = self.extent(item)
                return Extent(inner.size * length, inner.align)
            case t.OptionalType(item):
                if type_.boxed:
                    return _SPAN
                inner = self.extent(item)
                return Extent(inner.size + inner.align, inner.align)
            case _:
                assert_never(type_)

    def entry_layout(self, map_: t.MapType) -> EntryLayout:
        key, item = self.extent(map_.key), self.extent(map_.item)
        align = max(key.align, item.align)
        item_offset = align_up(key.size, item.align)
        return EntryLayout(item_offset, align_up(item_offset + item.size, align), align)

    def zero(self, type_: t.Type) -> Constant | None:
        """The value of a field with no default; None for null, and for types that have no constants."""
        match type_:
            case t.ScalarType(scalar):
                return False if scalar is t.Scalar.BOOL else 0.0 if scalar.is_float else 0
            case t.TextType(text):
                return "null" if text is t.Text.JSON else ""
            case t.VectorType(t.Vector.QUAT):
                return (0.0, 0.0, 0.0, 1.0)
            case t.VectorType(vector):
                return (0.0 if vector.scalar.is_float else 0,) * len(vector.components)
            case t.BigIntType():
                return 0
            case t.EnumType(name):
                return self.enum[name].zero
            case t.SubtypeType(base):
                return base
            case _:
                return None

    def default(self, field: Field) -> Constant | None:
        """The field's own default, or else its type's `zero`."""
        return self.zero(field.type) if field.default is None else field.default
