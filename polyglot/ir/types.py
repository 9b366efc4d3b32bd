"""The type of a field. Declared types are referred to by name, so a type means the same in every selection."""

from enum import StrEnum

from msgspec import Struct


class Scalar(StrEnum):
    """A number. Its position here is its code in the embedded schema."""

    BOOL = "bool"
    I8 = "i8"
    I16 = "i16"
    I32 = "i32"
    I64 = "i64"
    U8 = "u8"
    U16 = "u16"
    U32 = "u32"
    U64 = "u64"
    F32 = "f32"
    F64 = "f64"
    FIXED = "fixed"

    @property
    def code(self) -> str:
        """The letter that both `struct` and NumPy use for it."""
        return _SCALAR_CODES[self]

    @property
    def size(self) -> int:
        return _CODE_SIZES[self.code.lower()]

    @property
    def is_integer(self) -> bool:
        return self[0] in "iu"

    @property
    def is_float(self) -> bool:
        return self in (Scalar.F32, Scalar.F64)

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer, or of the millionths of `fixed`."""
        bits = self.size * 8
        return (0, 2**bits - 1) if self[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


_SCALAR_CODES = dict(zip(Scalar, "?bhiqBHIQfdq", strict=True))
_CODE_SIZES = {"?": 1, "b": 1, "h": 2, "i": 4, "q": 8, "f": 4, "d": 8}

FIXED_SCALE = 1_000_000


class Text(StrEnum):
    """What a piece of UTF-8 text is for."""

    STRING = "string"
    NAME = "name"
    LOCTEXT = "loctext"
    ASSET = "asset"
    JSON = "json"


class Vector(StrEnum):
    VEC2 = "vec2"
    VEC3 = "vec3"
    VEC4 = "vec4"
    IVEC2 = "ivec2"
    IVEC3 = "ivec3"
    QUAT = "quat"
    COLOR = "color"

    @property
    def scalar(self) -> Scalar:
        return Scalar.I32 if self[0] == "i" else Scalar.F32

    @property
    def components(self) -> str:
        """One letter for each component."""
        return "rgba" if self is Vector.COLOR else "xyzw" if self is Vector.QUAT else "xyzw"[: int(self[-1])]


class _Type(Struct, frozen=True, cache_hash=True, tag_field="kind", tag=lambda name: name[:-4].lower()):
    pass


class ScalarType(_Type, frozen=True):
    scalar: Scalar

    def __str__(self) -> str:
        return self.scalar.value


class TextType(_Type, frozen=True):
    text: Text

    def __str__(self) -> str:
        return self.text.value


class VectorType(_Type, frozen=True):
    vector: Vector

    def __str__(self) -> str:
        return self.vector.value


class BigIntType(_Type, frozen=True):
    def __str__(self) -> str:
        return "bigint"


class CurveType(_Type, frozen=True):
    def __str__(self) -> str:
        return "curve"


class FileType(_Type, frozen=True):
    """A resource's path and bytes, or none."""

    def __str__(self) -> str:
        return "file"


class EnumType(_Type, frozen=True):
    """An enum or flags."""

    name: str

    def __str__(self) -> str:
        return self.name


class StructType(_Type, frozen=True):
    """A struct embedded by value."""

    name: str

    def __str__(self) -> str:
        return self.name


class SubtypeType(_Type, frozen=True):
    """`type<Base>`: names `base` or one of its subtypes."""

    base: str

    def __str__(self) -> str:
        return f"type<{self.base}>"


class PointerType(_Type, frozen=True):
    target: str
    nullable: bool = True
    aux: bool = False
    """An editor keeps the target in the owner's file."""
    child: bool = False
    """A model's field of a model type: the target is a node that this one owns."""

    def __str__(self) -> str:
        return self.target if self.child else f"{'aux' * self.aux}ptr{'' if self.nullable else '!'} {self.target}"


class ArrayType(_Type, frozen=True):
    item: Type

    def __str__(self) -> str:
        return f"{self.item}[]"


class FixedArrayType(_Type, frozen=True):
    item: Type
    length: int

    def __str__(self) -> str:
        return f"{self.item}[{self.length}]"


class OptionalType(_Type, frozen=True):
    """`T?`. The item is never a pointer, a file or another optional: those have a null of their own."""

    item: Type

    @property
    def boxed(self) -> bool:
        """Whether it is stored as an array of at most one element, not as a value and a flag."""
        return isinstance(self.item, StructType | FixedArrayType)

    def __str__(self) -> str:
        return f"{self.item}?"


class MapType(_Type, frozen=True):
    """The key is an integer, an enum, flags, a `string` or a `name`."""

    key: Type
    item: Type

    def __str__(self) -> str:
        return f"map<{self.key}, {self.item}>"


type Type = (
    ScalarType
    | TextType
    | VectorType
    | BigIntType
    | CurveType
    | FileType
    | EnumType
    | StructType
    | SubtypeType
    | PointerType
    | ArrayType
    | FixedArrayType
    | OptionalType
    | MapType
)

STRING = TextType(Text.STRING)
BYTE = ScalarType(Scalar.U8)


def innermost(type_: Type) -> Type:
    """What is left when the containers are taken off. A map's key is not looked at."""
    while isinstance(type_, ArrayType | FixedArrayType | OptionalType | MapType):
        type_ = type_.item
    return type_


def declared_names(type_: Type) -> list[str]:
    """The enums and structs that a type mentions."""
    match type_:
        case EnumType(name) | StructType(name) | SubtypeType(name) | PointerType(name):
            return [name]
        case MapType(key, item):
            return declared_names(key) + declared_names(item)
        case ArrayType(item) | FixedArrayType(item) | OptionalType(item):
            return declared_names(item)
        case _:
            return []


def can_be_indexed(type_: Type) -> bool:
    """Whether a field of this type can be part of an index."""
    single = type_.item if isinstance(type_, OptionalType) else type_
    if isinstance(single, TextType):
        return single.text in (Text.STRING, Text.NAME, Text.ASSET)
    return isinstance(single, ScalarType | EnumType | SubtypeType | PointerType)
