"""Reads an embedded schema, and checks it so that nothing built on it can go out of bounds. See docs/format.md."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter

from msgspec.structs import replace

from polyglot.ir import limits
from polyglot.ir import types as t
from polyglot.ir.constants import unpack_constant
from polyglot.ir.declarations import EnumDef, Field, Index, IndexKind, Member, StructDef
from polyglot.ir.encoding import SIMPLE_TYPES, Code
from polyglot.ir.layout import TAG_SIZE, embedded_structs
from polyglot.ir.schema import Schema
from polyglot.ir.varints import MalformedError, Reader, need


def decode_schema(data: bytes, *, defaults: bool = False) -> Schema:
    """Raises `MalformedError`. Defaults are not checked: ask for them only from a schema that is trusted."""
    need(len(data) <= limits.MAX_SCHEMA_SIZE, "it is too large")
    decoder = _Decoder(data)
    schema = decoder.decode()
    _check_layout(schema)
    if not (defaults and decoder.defaults):
        return schema

    def with_default(struct: StructDef, field: Field) -> Field:
        packed = decoder.defaults.get((struct.name, field.name))
        return field if packed is None else replace(field, default=unpack_constant(schema, field.type, packed))

    structs = (replace(one, fields=tuple(with_default(one, field) for field in one.fields)) for one in schema.structs)
    return replace(schema, structs=tuple(structs))


def _need_distinct(names: Iterable[str]) -> None:
    listed = list(names)
    need(len(set(listed)) == len(listed), "a name is repeated")


class _Decoder(Reader):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.enums: list[EnumDef] = []
        self.struct_count = 0
        self.defaults: dict[tuple[str, str], bytes] = {}

    def decode(self) -> Schema:
        groups = self.texts()
        enum_count, self.struct_count, index_count = self.count(), self.count(), self.count()
        need(self.struct_count <= limits.MAX_STRUCTS, "it has too many structs")
        self.enums = [self.enum() for _ in range(enum_count)]
        structs = _linked([self.struct(id_) for id_ in range(self.struct_count)])
        _need_distinct(declared.name for declared in (*self.enums, *structs))
        schema = Schema(enums=tuple(self.enums), structs=tuple(structs), groups=groups)
        for fields in schema.fields.values():
            _need_distinct(field.name for field in fields)
        indexes: list[list[Index]] = [[] for _ in structs]
        keyed_until = previous = -1
        for _ in range(index_count):
            index = self.index(schema)
            struct = schema.struct[index.struct]
            need(struct.id >= previous, "the indexes are out of order")
            previous = struct.id
            if index.kind is IndexKind.KEY:
                need(struct.id > keyed_until, "a struct has two keys")
                keyed_until = struct.last_id
            indexes[struct.id].append(index)
        self.finish()
        return replace(schema, structs=tuple(replace(one, indexes=tuple(indexes[one.id])) for one in structs))

    def texts(self) -> tuple[str, ...]:
        blobs = [self.blob() for _ in range(self.count())]
        need(all(blob and blob.isascii() for blob in blobs), "a name is empty or not ASCII")
        return tuple(blob.decode() for blob in blobs)

    def names(self) -> tuple[str, tuple[str, ...]]:
        texts = self.texts()
        need(bool(texts), "a name is missing")
        return texts[0], texts[1:]

    def enum(self) -> EnumDef:
        name, aliases = self.names()
        scalar = list(t.Scalar)[self.number(len(t.Scalar))]
        is_flags, fallback, count = self.flag(), self.number(), self.count()
        need(scalar.is_integer and count > 0 and fallback <= count, "an enum is malformed")
        members = []
        for _ in range(count):
            member_name, member_aliases = self.names()
            span = 2 ** (8 * scalar.size)
            value = self.number(span)
            members.append(
                Member(name=member_name, aliases=member_aliases, value=value - span * (value > scalar.limits[1]))
            )
        _need_distinct(member.name for member in members)
        return EnumDef(
            name=name,
            aliases=aliases,
            members=tuple(members),
            scalar=scalar,
            is_flags=is_flags,
            fallback=members[fallback - 1].name if fallback else None,
        )

    def struct(self, id_: int) -> StructDef:
        """Until `_linked`, other structs are named by their id."""
        name, aliases = self.names()
        base, tagged, deprecated = self.number(id_ + 1), self.flag(), self.flag()
        size, align = self.number(limits.MAX_STRUCT_SIZE + 1), self.number()
        need(align in (1, 2, 4, 8) and size > 0 and size % align == 0, "a struct's size or alignment is wrong")
        fields = []
        for _ in range(self.count()):
            field_name, field_aliases = self.names()
            type_, offset, field_deprecated = self.type(0), self.number(size), self.flag()
            if self.flag():
                self.defaults[name, field_name] = self.blob()
            fields.append(
                Field(name=field_name, aliases=field_aliases, type=type_, offset=offset, deprecated=field_deprecated)
            )
        return StructDef(
            name=name,
            aliases=aliases,
            deprecated=deprecated,
            base=str(base - 1) if base else None,
            fields=tuple(fields),
            id=id_,
            rtti=tagged,
            tagged=tagged,
            size=size,
            align=align,
        )

    def type(self, depth: int) -> t.Type:
        code = self.number(Code.MAP + 1)
        if code < len(SIMPLE_TYPES):
            return SIMPLE_TYPES[code]
        if code == Code.ENUM:
            return t.EnumType(self.enums[self.number(len(self.enums))].name)
        if code < Code.ARRAY:
            target = str(self.number(self.struct_count))
            if code == Code.STRUCT:
                return t.StructType(target)
            return t.SubtypeType(target) if code == Code.SUBTYPE else t.PointerType(target, code == Code.POINTER)
        need(depth < limits.MAX_TYPE_DEPTH, "a type is nested too deeply")
        if code == Code.ARRAY:
            return t.ArrayType(self.type(depth + 1))
        if code == Code.FIXED_ARRAY:
            length = self.number(limits.MAX_STRUCT_SIZE + 1)
            need(length > 0, "a fixed array is empty")
            return t.FixedArrayType(self.type(depth + 1), length)
        first = self.type(depth + 1)
        if code == Code.OPTIONAL:
            need(not isinstance(first, t.OptionalType | t.PointerType | t.FileType), "a type is optional twice")
            return t.OptionalType(first)
        return t.MapType(first, self.type(depth + 1))

    def index(self, schema: Schema) -> Index:
        struct = schema.structs[self.number(self.struct_count)]
        kind = list(IndexKind)[self.number(len(IndexKind))]
        known = schema.fields[struct.name]
        fields = [known[self.number(len(known))] for _ in range(self.number(limits.MAX_INDEX_FIELDS + 1))]
        need(bool(fields) and all(t.can_be_indexed(field.type) for field in fields), "an index has no fitting field")
        return Index(struct=struct.name, kind=kind, fields=tuple(field.name for field in fields))


def _linked(structs: list[StructDef]) -> list[StructDef]:
    """Turns ids into names, and finds each family's range."""

    def named(type_: t.Type) -> t.Type:
        match type_:
            case t.StructType(id_) | t.SubtypeType(id_):
                return type(type_)(structs[int(id_)].name)
            case t.PointerType(id_):
                return replace(type_, target=structs[int(id_)].name)
            case t.MapType(key, item):
                return t.MapType(named(key), named(item))
            case t.ArrayType(item) | t.FixedArrayType(item) | t.OptionalType(item):
                return replace(type_, item=named(item))
            case _:
                return type_

    last_ids = list(range(len(structs)))
    lineage: list[int] = []
    field_count = 0
    for struct in structs:
        base = int(struct.base) if struct.base else None
        while lineage and lineage[-1] != base:
            lineage.pop()
        need(base is None or bool(lineage), "a subtype does not follow its base")
        lineage.append(struct.id)
        need(len(lineage) <= limits.MAX_STRUCT_DEPTH, "structs are nested too deeply")
        for id_ in lineage:
            last_ids[id_] = struct.id
            field_count += len(structs[id_].fields)
    need(field_count <= limits.MAX_FIELDS, "it has too many fields")
    return [
        replace(
            struct,
            base=struct.base and structs[int(struct.base)].name,
            last_id=last_ids[struct.id],
            fields=tuple(replace(field, type=named(field.type)) for field in struct.fields),
        )
        for struct in structs
    ]


def _check_layout(schema: Schema) -> None:
    within = {struct.name: embedded_structs(struct) for struct in schema.structs}
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(within).static_order():
            depths[name] = 1 + max((depths[inner] for inner in within[name]), default=0)
            need(depths[name] <= limits.MAX_STRUCT_DEPTH, "structs are nested too deeply")
    except CycleError:
        raise MalformedError("a struct embeds itself") from None
    for struct in schema.structs:
        end = least_align = TAG_SIZE if struct.tagged else 0
        if struct.base:
            end, least_align = schema.struct[struct.base].size, schema.struct[struct.base].align
        need(struct.tagged or not (struct.base or struct.last_id > struct.id), "a hierarchy has no tag")
        for field in sorted(struct.fields, key=attrgetter("offset")):
            _check_type(schema, field.type)
            extent = schema.extent(field.type)
            need(field.offset >= end and field.offset % extent.align == 0, "a field is misplaced")
            end, least_align = field.offset + extent.size, max(least_align, extent.align)
        need(end <= struct.size and least_align <= struct.align, "a struct is too small for its fields")


def _check_type(schema: Schema, type_: t.Type) -> None:
    while isinstance(type_, t.ArrayType | t.FixedArrayType | t.OptionalType | t.MapType):
        need(schema.extent(type_).size <= limits.MAX_STRUCT_SIZE, "a value is too large")
        if isinstance(type_, t.MapType):
            need(schema.can_be_map_key(type_.key), "a map's key has an unfit type")
        type_ = type_.item
