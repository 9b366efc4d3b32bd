"""Seeded random schemas, as IR and as the text that should compile to it."""

import json
import math
import struct
from decimal import Decimal

from msgspec.structs import replace

from polyglot import ir

INTEGERS = [scalar for scalar in ir.Scalar if scalar.is_integer]
NAME = ir.TextType(ir.Text.NAME)
TEXTS = ["", "a", "A", "B", "_x", "\uff21", "\U0001f600", "\ufeffmark", "nul\0", ' "two"\nlines\\', "\u0130", "x" * 70]
FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-45, 3.4028234663852886e38, math.inf, -math.inf, math.nan]


def random_schema(random, structs=24, enums=6):
    """Many types, so that one compile tries many cases. The names are `Enum0`, `Struct0`, `Field0` and so on."""
    return SchemaMaker(random, structs).schema(enums)


class SchemaMaker:
    def __init__(self, random, structs):
        self.random = random
        self.names = [f"Struct{number}" for number in range(structs)]
        self.enums = []
        self.structs = {}
        self.field_count = 0

    def schema(self, enums):
        self.enums = [self.enum(f"Enum{number}", is_flags=number % 3 == 2) for number in range(enums)]
        for name in self.names:
            self.structs[name] = self.struct(name)
        return ir.lay_out(self.enums, self.structs.values())

    def enum(self, name, is_flags):
        scalar = self.random.choice([scalar for scalar in INTEGERS if not is_flags or scalar.startswith("u")])
        if is_flags:
            values = [1 << bit for bit in self.random.sample(range(scalar.size * 8), self.random.randint(1, 5))]
        else:
            values = dict.fromkeys(random_integer(self.random, scalar) for _ in range(self.random.randint(1, 6)))
        members = tuple(ir.Member(name=f"Member{number}", value=value) for number, value in enumerate(values))
        return ir.EnumDef(name=name, members=members, scalar=scalar, is_flags=is_flags)

    def struct(self, name):
        random = self.random
        base = random.choice(list(self.structs)) if self.structs and random.random() < 0.35 else None
        fields = [self.field(self.type()) for _ in range(random.choice([0, 1, 3, 5, 8]))]
        indexes = []
        indexable = [field.name for field in fields if ir.types.can_be_indexed(field.type)]
        if indexable and random.random() < 0.8:
            chosen = random.sample(indexable, random.randint(1, min(3, len(indexable))))
            indexes.append(ir.Index(struct=name, kind=ir.IndexKind.INDEX, fields=tuple(chosen)))
        if random.random() < 0.5:
            # Wide enough to give every object its own value.
            wide = [ir.STRING, NAME, *(ir.ScalarType(scalar) for scalar in INTEGERS if scalar.size > 1)]
            fields.append(replace(self.field(random.choice(wide)), default=None))
            kind = ir.IndexKind.UNIQUE if base else ir.IndexKind.KEY
            indexes.append(ir.Index(struct=name, kind=kind, fields=(fields[-1].name,)))
        random.shuffle(fields)
        rtti = not base and random.random() < 0.2
        return ir.StructDef(name=name, base=base, fields=tuple(fields), indexes=tuple(indexes), rtti=rtti)

    def field(self, type_):
        self.field_count += 1
        default = None
        if isinstance(type_, ir.ScalarType) and self.random.random() < 0.4:
            default = random_number(self.random, type_.scalar)
        elif type_ == ir.STRING and self.random.random() < 0.4:
            default = self.random.choice(TEXTS)
        return ir.Field(name=f"Field{self.field_count}", type=type_, default=default)

    def type(self, depth=0, by_value=True):
        """Only a struct that is already made may be held by value, so none holds itself."""
        random = self.random
        if depth < 3 and random.random() < 0.35:
            match random.randrange(4):
                case 0:
                    return ir.ArrayType(self.type(depth + 1, by_value=False))
                case 1:
                    return ir.FixedArrayType(self.type(depth + 1, by_value), random.randint(1, 3))
                case 2:
                    keys = [ir.STRING, NAME, ir.ScalarType(random.choice(INTEGERS)), self.enum_type()]
                    return ir.MapType(random.choice(keys), self.type(depth + 1, by_value=False))
                case _:
                    item = self.type(depth + 1, by_value=False)
                    has_null = isinstance(item, ir.OptionalType | ir.PointerType | ir.FileType)
                    return item if has_null else ir.OptionalType(item)
        embeddable = list(self.structs) if by_value else self.names
        return random.choice(
            [
                *(ir.ScalarType(random.choice(list(ir.Scalar))) for _ in range(5)),
                *(ir.TextType(text) for text in (ir.Text.STRING, random.choice(list(ir.Text)))),
                ir.VectorType(random.choice(list(ir.Vector))),
                random.choice([ir.BigIntType(), ir.CurveType(), ir.FileType()]),
                ir.SubtypeType(random.choice(self.names)),
                self.enum_type(),
                *(ir.PointerType(random.choice(self.names), nullable=random.random() < 0.8) for _ in range(2)),
                *(ir.StructType(random.choice(embeddable)) for _ in range(2 * bool(embeddable))),
            ]
        )

    def enum_type(self):
        return ir.EnumType(self.random.choice(self.enums).name)


def random_integer(random, scalar):
    least, most = scalar.limits
    return random.choice([least, most, 0, 1, 2, max(least, -1), random.randint(least, most)])


def random_number(random, scalar):
    """Extremes and repeats are common. An f32 is already rounded, and a `fixed` is its millionths."""
    if scalar is ir.Scalar.BOOL:
        return random.random() < 0.5
    if not scalar.is_float:
        return random_integer(random, scalar)
    value = random.choice([random.choice(FLOATS), random.uniform(-1, 1) * 10 ** random.randint(-30, 30)])
    return struct.unpack(scalar.code, struct.pack(scalar.code, value))[0]


def decimal_text(millionths):
    return f"{Decimal(millionths).scaleb(-6):f}"


def typedef_text(schema):
    """The declarations in the schema language, with their aliases, fallbacks, defaults and indexes."""
    lines = []
    for enum in schema.enums:
        lines += [f"{_attributes(enum)}{'flags' if enum.is_flags else 'enum'} {enum.name} : {enum.scalar}", "{"]
        for member in enum.members:
            fallback = "[fallback] " * (member.name == enum.fallback)
            lines.append(f"    {fallback}{_attributes(member)}{member.name} = {member.value}")
        lines += ["}", ""]
    for one in schema.structs:
        lines += (f"[{index.kind}({', '.join(index.fields)})]" for index in one.indexes)
        lines += [f"{_attributes(one)}{one.name}{f' : {one.base}' if one.base else ''}{' rtti' * one.rtti}", "{"]
        lines += (f"    {_attributes(field)}{field.type} {field.name}{_default(field)}" for field in one.fields)
        lines += ["}", ""]
    return "\n".join(lines)


def _attributes(declaration):
    return "".join(f"[alias({alias})] " for alias in declaration.aliases) + "[deprecated] " * declaration.deprecated


def _default(field):
    if field.default is None:
        return ""
    if field.type == ir.ScalarType(ir.Scalar.FIXED):
        return f" = {decimal_text(field.default)}"
    return f" = {field.default!r}" if isinstance(field.default, float) else f" = {json.dumps(field.default)}"
