"""How C# writes each type: as a view and as an object, and the expressions that read and convert it.

Generated files refer to the runtime through the aliases `Runtime::` and `Internal::`, which no declaration can hide.
"""

from typing import assert_never

from msgspec import Struct

from polyglot import ir
from polyglot.targets.csharp.names import Names

SCALARS = dict(
    zip(
        ir.Scalar,
        (
            *("bool", "sbyte", "short", "int", "long", "byte", "ushort", "uint", "ulong"),
            *("float", "double", "Runtime::Fixed"),
        ),
        strict=True,
    )
)
_VECTORS = dict(zip(ir.Vector, ("Vec2", "Vec3", "Vec4", "IVec2", "IVec3", "Quat", "Rgba"), strict=True))
NAME = ir.TextType(ir.Text.NAME)
BIG_INTEGER = "global::System.Numerics.BigInteger"

type Plain = ir.ScalarType | ir.EnumType | ir.VectorType | ir.SubtypeType
PLAIN = (ir.ScalarType, ir.EnumType, ir.VectorType, ir.SubtypeType)
"""The types that are stored exactly as C# holds them."""


class Layout(Struct, frozen=True):
    """A generated struct that tells an array or a map how to read its elements."""

    name: str
    doc: str
    interface: str
    element: str
    size: int
    read: str
    order: str = ""


class Loader(Struct, frozen=True):
    """A generated method that turns the view of a container into its object form."""

    name: str
    kind: str
    view: str
    owned: str
    create: str = ""
    """The builder of a list, or the expression that makes an array."""
    item: str = ""
    key: str = ""


class Spelling:
    """Also collects the layouts and loaders that its answers refer to."""

    def __init__(self, schema: ir.Schema, names: Names) -> None:
        self.schema = schema
        self.names = names
        self.layouts: dict[str, Layout] = {}
        self.loaders: dict[str, Loader] = {}

    def plain(self, type_: Plain) -> str:
        match type_:
            case ir.ScalarType(scalar):
                return SCALARS[scalar]
            case ir.EnumType(name):
                return self.names.root + self.names.type[name]
            case ir.VectorType(vector):
                return f"Runtime::{_VECTORS[vector]}"
            case ir.SubtypeType():
                return f"{self.names.root}TypeId"
            case _:
                assert_never(type_)

    def view(self, type_: ir.Type) -> str:
        match type_:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() | ir.SubtypeType():
                return self.plain(type_)
            case ir.TextType():
                return "Runtime::NameView" if type_ == NAME else "Runtime::Utf8Text"
            case ir.StructType(name) | ir.PointerType(name):
                return self.names.root + self.names.view[name]
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return f"Runtime::ArrayView<{self._elements(item)}>"
            case ir.MapType():
                return f"Runtime::{_map_kind(type_)}View<{self._entries(type_)}>"
            case ir.OptionalType(item):
                return f"{self.view(item)}?"
            case ir.BigIntType():
                return BIG_INTEGER
            case ir.CurveType():
                return "Runtime::CurveView"
            case ir.FileType():
                return "Runtime::ResourceView"
            case _:
                assert_never(type_)

    def owned(self, type_: ir.Type) -> str:
        match type_:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() | ir.SubtypeType():
                return self.plain(type_)
            case ir.TextType():
                return "Runtime::Name" if type_ == NAME else "string"
            case ir.StructType(name) | ir.PointerType(name):
                return self.names.root + self.names.type[name]
            case ir.ArrayType(item):
                return f"Generic::List<{self.owned(item)}>"
            case ir.FixedArrayType(item):
                return f"{self.owned(item)}[]"
            case ir.MapType(key, item):
                return f"Generic::Dictionary<{self.owned(key)}, {self.owned(item)}>"
            case ir.OptionalType(item):
                return self.owned(item) + "?" * is_value(item)
            case ir.BigIntType():
                return BIG_INTEGER
            case ir.CurveType():
                return "Runtime::Curve"
            case ir.FileType():
                return "Runtime::Resource"
            case _:
                assert_never(type_)

    def read(self, type_: ir.Type, offset: int, prefix: str = "_") -> str:
        """The view of the value at an offset from `at` in `package`; both names take the prefix."""
        package, at = f"{prefix}package", f"{prefix}at + {offset}" if offset else f"{prefix}at"
        place = f"{package}, {at}"
        match type_:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() | ir.SubtypeType():
                return f"Internal::Raw.Read<{self.plain(type_)}>({package}, {prefix}at, {offset})"
            case ir.TextType():
                return f"Internal::Raw.{'Name' if type_ == NAME else 'Text'}({place})"
            case ir.StructType():
                return f"new {self.view(type_)}(Internal::Raw.Live({package}), {at})"
            case ir.PointerType(nullable=False):
                return f"new {self.view(type_)}({package}, Internal::Raw.Follow({place}))"
            case ir.PointerType():
                return f"Internal::Raw.Pointer<{self.view(type_)}>({place})"
            case ir.ArrayType(item):
                return f"Internal::Raw.Array<{self._elements(item)}>({place})"
            case ir.FixedArrayType(item, length):
                return f"Internal::Raw.FixedArray<{self._elements(item)}>({place}, {length})"
            case ir.MapType():
                return f"Internal::Raw.{_map_kind(type_)}<{self._entries(type_)}>({place})"
            case ir.OptionalType(item):
                if type_.boxed:
                    return f"Internal::Raw.Boxed<{self._elements(item)}>({place})"
                present = self.read(ir.ScalarType(ir.Scalar.BOOL), offset + self.schema.extent(item).size, prefix)
                return f"{present} ? {self.read(item, offset, prefix)} : default({self.view(type_)})"
            case ir.BigIntType():
                return f"Internal::Raw.BigInteger({place})"
            case ir.CurveType():
                return f"Internal::Raw.Curve({place})"
            case ir.FileType():
                return f"Internal::Raw.File({place})"
            case _:
                assert_never(type_)

    def load(self, type_: ir.Type, view: str) -> str:
        """The object form of a view. `conversion` is in scope."""
        match type_:
            case ir.ScalarType() | ir.EnumType() | ir.VectorType() | ir.SubtypeType() | ir.BigIntType():
                return view
            case ir.TextType():
                return f"conversion.String({view})"
            case ir.StructType():
                return f"new {self.owned(type_)}(conversion).ReadFields({view}, conversion)"
            case ir.PointerType():
                return f"conversion.Target<{self.owned(type_)}, {self.view(type_)}>({view})"
            case ir.CurveType():
                return f"{view}.ToObject()"
            case ir.FileType():
                return f"conversion.File({view})"
            case ir.ArrayType(item) if isinstance(item, PLAIN):
                return f"Internal::Conversion.List({view})"
            case ir.FixedArrayType(item) if isinstance(item, PLAIN):
                return f"{view}.ToArray()"
            case ir.OptionalType(item) if isinstance(item, PLAIN):
                return view
            case ir.ArrayType() | ir.FixedArrayType() | ir.OptionalType() | ir.MapType():
                return f"{self.names.root}Schema.{self._loader(type_)}({view}, conversion)"
            case _:
                assert_never(type_)

    def new_array(self, item: ir.Type, length: str) -> str:
        """The length goes before the brackets that belong to the item: `new int[3][]`."""
        spelled = self.owned(item)
        element = spelled.rstrip("[]")
        return f"new {element}[{length}]{spelled.removeprefix(element)}"

    def order(self, key: ir.Type) -> str:
        is_signed = isinstance(key, ir.ScalarType | ir.EnumType) and self.schema.scalar_of(key).code in "bhiq"
        return f"Internal::KeyOrder.{'Folded' if key == NAME else 'Signed' if is_signed else 'Unsigned'}"

    def label(self, type_: ir.Type) -> str:
        """An identifier that stands for a type alone. Declared names are told apart by their capital."""
        match type_:
            case ir.EnumType(name) | ir.StructType(name):
                return self.names.type[name]
            case ir.PointerType(name):
                return f"ptr_{self.names.type[name]}"
            case ir.SubtypeType():
                return "type"
            case ir.ArrayType(item):
                return f"array_{self.label(item)}"
            case ir.FixedArrayType(item, length):
                return f"array{length}_{self.label(item)}"
            case ir.OptionalType(item):
                return f"optional_{self.label(item)}"
            case ir.MapType(key, item):
                return f"map_{self.label(key)}_{self.label(item)}"
            case _:
                return str(type_)

    def _elements(self, item: ir.Type) -> str:
        """The type arguments of an array's view."""
        view = self.view(item)
        if isinstance(item, PLAIN):
            return f"{view}, Internal::Plain<{view}>"
        if isinstance(item, ir.StructType | ir.PointerType):
            return f"{view}, Internal::{'Embedded' if isinstance(item, ir.StructType) else 'Pointers'}<{view}>"
        if isinstance(item, ir.TextType) and item != NAME:
            return f"{view}, Internal::Texts"
        name = f"Elements_{self.label(item)}"
        if name not in self.layouts:
            size, read = self.schema.extent(item).size, self.read(item, 0, "")
            self.layouts[name] = Layout(name, "the elements of an array", f"ILayout<{view}>", view, size, read)
        return f"{view}, {self.names.root}Schema.{name}"

    def _entries(self, map_: ir.MapType) -> str:
        """The type arguments of a map's view."""
        pair = f"{self.view(map_.key)}, {self.view(map_.item)}"
        name = f"Entries_{self.label(map_.key)}_{self.label(map_.item)}"
        if name not in self.layouts:
            entry = self.schema.entry_layout(map_)
            read = f"new({self.read(map_.key, 0, '')}, {self.read(map_.item, entry.item_offset, '')})"
            interface, element = f"IEntryLayout<{pair}>", f"Generic::KeyValuePair<{pair}>"
            order = self.order(map_.key)
            self.layouts[name] = Layout(name, "the entries of a map", interface, element, entry.size, read, order)
        return f"{pair}, {self.names.root}Schema.{name}"

    def _loader(self, type_: ir.ArrayType | ir.FixedArrayType | ir.OptionalType | ir.MapType) -> str:
        name = f"Load_{self.label(type_)}"
        if name in self.loaders:
            return name
        forms = (self.view(type_), self.owned(type_))
        match type_:
            case ir.ArrayType(item):
                loader = Loader(
                    name, "list", *forms, f"Internal::ListBuilder<{self.owned(item)}>", self.load(item, "item")
                )
            case ir.FixedArrayType(item):
                loader = Loader(name, "array", *forms, self.new_array(item, "view.Count"), self.load(item, "view[i]"))
            case ir.OptionalType(item):
                loader = Loader(name, "optional", *forms, item=self.load(item, "view.Value"))
            case ir.MapType(key, item):
                loader = Loader(name, "map", *forms, "", self.load(item, "item.Value"), self.load(key, "item.Key"))
            case _:
                assert_never(type_)
        self.loaders[name] = loader
        return name


def is_value(type_: ir.Type) -> bool:
    """Whether the object form is a C# struct."""
    return isinstance(type_, (*PLAIN, ir.BigIntType)) or type_ == NAME


def _map_kind(map_: ir.MapType) -> str:
    return "TextMap" if isinstance(map_.key, ir.TextType) else "Map"
