"""Random documents that fit a type, drawn from few enough values that equal ones meet."""

import math
from collections.abc import Sequence
from random import Random
from typing import assert_never

from polyglot import ir
from polyglot.runtime.saving.catalog import Catalog
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.documents import F32, Document, Record, Symbol
from polyglot.runtime.values import to_f32

KEYS = ("a", "b", "A", "B-2", "_x", "c")
_ODD_TEXT = ("", "a.b", "é", "\ufeffx", "\U0001f600", "\uff21", 'q"\\\n\0\u2028', "nan")
_FLOATS = (0.0, -0.0, 1.0, 1.5, -2.25, 0.1, 1e-40, 16777217.0, 3e38, 1e21, math.nan, math.inf, -math.inf)
_FIXED = ("0", "1.5", "-0.000001", "3", "9223372036854.775807", "-9223372036854.775808")
_BIGINTS = (0, -1, 255, -129, 2**64, -(10**30), 10**18)


class RandomValues:
    def __init__(self, catalog: Catalog, random: Random, keys: Sequence[str] = ()) -> None:
        """`keys` is more text to draw from, such as the keys of a package."""
        self.catalog = catalog
        self.random = random
        self.texts = (*KEYS, *keys)

    def of(self, type_: ir.Type, room: int = 3) -> Document:
        """No type here holds a pointer. `room` bounds the nesting of containers."""
        random, schema = self.random, self.catalog.schema
        match type_:
            case ir.ScalarType(scalar):
                return self._number(scalar)
            case ir.TextType(ir.Text.JSON):
                return random.choice(("null", "[1]", '{"a":"b"}'))
            case ir.TextType():
                return random.choice(_ODD_TEXT if random.random() < 0.12 else self.texts)
            case ir.BigIntType():
                return str(random.choice(_BIGINTS))
            case ir.EnumType(name):
                return self._member(schema.enum[name])
            case ir.SubtypeType(base):
                return Symbol(random.choice(schema.family(base)).name)
            case ir.VectorType(vector):
                return [self._number(vector.scalar) for _ in vector.components]
            case ir.CurveType():
                return [[self._number(ir.Scalar.F32) for _ in range(4)] for _ in range(random.randrange(3))]
            case ir.FileType():
                return random.choice((None, Record(path="a.png", data=random.randbytes(random.randrange(5)))))
            case ir.StructType(name):
                return Record((field.name, self.of(field.type, room)) for field in schema.fields[name])
            case ir.OptionalType(item):
                return self.of(item, room - 1) if room > 0 and random.random() < 0.75 else None
            case ir.FixedArrayType(item, length):
                return (
                    [self.of(item, room - 1)] * length if length > 4 else [self.of(item, room) for _ in range(length)]
                )
            case ir.ArrayType(item):
                return [self.of(item, room - 1) for _ in range(random.randrange(4) if room > 0 else 0)]
            case ir.MapType(key, item):
                return {text: self.of(item, room - 1) for text in self.keys(key, random.randrange(4) * (room > 0))}
            case ir.PointerType():
                raise ValueError("a model's values hold no pointer")
            case _:
                assert_never(type_)

    def keys(self, type_: ir.Type, count: int) -> list[str]:
        """At most this many, of which no two mean the same."""
        codec = self.catalog.key_codec(type_)
        return [codec.key_text(key) for key in dict.fromkeys(codec.read(self.of(type_), []) for _ in range(count))]

    def _number(self, scalar: ir.Scalar) -> Document:
        random = self.random
        if scalar is ir.Scalar.BOOL:
            return random.random() < 0.5
        if scalar is ir.Scalar.FIXED:
            return random.choice(_FIXED)
        if scalar.is_float:
            number = random.choice(_FLOATS) if random.random() < 0.8 else random.uniform(-9, 9) ** random.randint(-9, 9)
            return F32(to_f32(number)) if scalar is ir.Scalar.F32 else number
        least, greatest = scalar.limits
        return random.choice((0, 1, 2, 10, max(least, -1), least, greatest, random.randint(least, greatest)))

    def _member(self, enum: ir.EnumDef) -> Document:
        if not enum.is_flags:
            return Symbol(self.random.choice(enum.members).name)
        codec = self.catalog.codec(ir.EnumType(enum.name))
        bits = self.random.getrandbits(8 * enum.scalar.size) & enum.mask
        return codec.write(codec.read([bits], []), Writing(self.catalog.everyone))
