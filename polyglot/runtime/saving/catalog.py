"""One generated package's types, as saving needs them."""

from collections.abc import Iterable
from typing import assert_never

from polyglot import ir
from polyglot.runtime import values
from polyglot.runtime.bindings import Bindings
from polyglot.runtime.objects import Object
from polyglot.runtime.saving import composites, scalars
from polyglot.runtime.saving.codec import Codec, KeyCodec, Spellings
from polyglot.runtime.saving.documents import Document
from polyglot.runtime.saving.errors import MisfitError

_VECTORS = (values.Vec2, values.Vec3, values.Vec4, values.IVec2, values.IVec3, values.Quat, values.Color)
_F32 = scalars.FloatCodec(ir.Scalar.F32)


class Audience:
    """What code generated for some groups would have."""

    def __init__(self, schema: ir.Schema) -> None:
        self.fields = {
            name: frozenset(field.name for field in fields if not field.transient)
            for name, fields in schema.fields.items()
        }

    def has_type(self, name: str) -> bool:
        return name in self.fields


class Catalog:
    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self.schema = bindings.full_schema
        self.everyone = Audience(self.schema)
        self._types = Spellings((struct, struct.name) for struct in self.schema.structs)
        self._audiences = {frozenset(self.schema.groups): self.everyone}
        self._codecs: dict[ir.Type, Codec] = {}

    def audience(self, groups: Iterable[str]) -> Audience:
        if isinstance(groups, str):
            raise TypeError(f"groups are a collection of names: write [{groups!r}]")
        known = frozenset(groups).intersection(self.schema.groups)
        if known not in self._audiences:
            self._audiences[known] = Audience(ir.select(self.schema, known))
        return self._audiences[known]

    def object_class(self, name: str) -> type[Object]:
        return self.bindings.objects[self.schema.struct[name].id]

    def name_of(self, kind: type[Object]) -> str:
        return self.schema.structs[kind._id].name

    def subtype(self, document: Document, base: str | None) -> str:
        """The struct that a document names, which must be `base` or a subtype."""
        name = self._types.find(document) if isinstance(document, str) else None
        if name is None:
            raise MisfitError(f"there is no type {document!r:.80}")
        if base and not self.schema.is_a(name, base):
            raise MisfitError(f"{name} is no {base}")
        return name

    def open_envelope(self, document: Document, base: str | None, unnamed: str | None) -> tuple[str, Document]:
        """Its type, which is `unnamed` if it gives none, and its data."""
        if not isinstance(document, dict):
            raise MisfitError("a record of type and data is expected here")
        return self.subtype(document.get("type", unnamed), base), document.get("data", {})

    def codec(self, type_: ir.Type) -> Codec:
        if type_ not in self._codecs:
            self._codecs[type_] = self._make(type_)
        return self._codecs[type_]

    def key_codec(self, type_: ir.Type) -> KeyCodec:
        codec = self.codec(type_)
        assert isinstance(codec, KeyCodec)
        return codec

    def struct_codec(self, name: str) -> composites.StructCodec:
        codec = self.codec(ir.StructType(name))
        assert isinstance(codec, composites.StructCodec)
        return codec

    def _make(self, type_: ir.Type) -> Codec:
        label = str(type_)
        match type_:
            case ir.ScalarType(ir.Scalar.BOOL):
                return scalars.BoolCodec()
            case ir.ScalarType(ir.Scalar.FIXED):
                return scalars.FixedCodec()
            case ir.ScalarType(scalar):
                return scalars.FloatCodec(scalar) if scalar.is_float else scalars.IntegerCodec(scalar)
            case ir.TextType(text):
                return scalars.NameCodec() if text is ir.Text.NAME else scalars.TextCodec()
            case ir.BigIntType():
                return scalars.BigIntCodec()
            case ir.EnumType(name):
                enum = self.schema.enum[name]
                kind = self.bindings.enums[self.schema.enums.index(enum)]
                return scalars.FlagsCodec(enum, kind) if enum.is_flags else scalars.EnumCodec(enum, kind)
            case ir.SubtypeType(base):
                return scalars.SubtypeCodec(base, self)
            case ir.VectorType(vector):
                made = next(one for one in _VECTORS if one.__name__.lower() == vector)
                return composites.VectorCodec(label, self.codec(ir.ScalarType(vector.scalar)), made)
            case ir.CurveType():
                return composites.CurveCodec(label, composites.VectorCodec("key of a curve", _F32, values.CurveKey))
            case ir.FileType():
                return composites.OptionalCodec(composites.FileCodec())
            case ir.StructType(name):
                return composites.StructCodec(name, self)
            case ir.PointerType(target, nullable):
                pointer = composites.PointerCodec(target, self.object_class(target))
                return composites.OptionalCodec(pointer) if nullable else pointer
            case ir.ArrayType(item):
                return composites.ListCodec(label, self.codec(item))
            case ir.FixedArrayType(item, length):
                return composites.ListCodec(label, self.codec(item), length)
            case ir.OptionalType(item):
                return composites.OptionalCodec(self.codec(item))
            case ir.MapType(key, item):
                return composites.MapCodec(label, self.key_codec(key), self.codec(item))
            case _:
                assert_never(type_)
