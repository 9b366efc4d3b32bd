"""Values and users' text as C# source."""

import html
import math
import struct

from polyglot import ir
from polyglot.targets.csharp.spelling import BIG_INTEGER, Spelling


def string_literal(text: str) -> str:
    """All ASCII, so that neither a line separator nor the file's encoding can change it."""
    return '"' + "".join(map(_escaped, text)) + '"'


def doc_lines(text: str) -> list[str]:
    """The lines of an XML comment. Python ends a line wherever C# does."""
    lines = [
        "".join(c if c.isprintable() else " " for c in html.escape(line, quote=False)).rstrip()
        for line in text.splitlines()
    ]
    return [f"<summary>{lines[0]}</summary>"] if len(lines) == 1 else ["<summary>", *lines, "</summary>"]


def initial_value(spelling: Spelling, type_: ir.Type, value: ir.Constant | None) -> str | None:
    """What a new object's field holds, given its own default if it has one. None where C#'s zero is right."""
    if value is None:
        value = spelling.schema.zero(type_)
        if value is not None and not (any(value) if isinstance(value, tuple) else value or value == ""):
            return None
    if value is not None:
        return _constant(spelling, type_, value)
    if isinstance(type_, ir.FixedArrayType):
        if item := initial_value(spelling, type_.item, None):
            return f"Internal::Raw.Filled<{spelling.owned(type_.item)}>({type_.length}, () => {item})"
        return spelling.new_array(type_.item, str(type_.length))
    return "new()" if isinstance(type_, ir.StructType | ir.ArrayType | ir.MapType | ir.CurveType) else None


def _constant(spelling: Spelling, type_: ir.Type, value: ir.Constant) -> str:
    match type_, value:
        case ir.OptionalType(item), _:
            return _constant(spelling, item, value)
        case ir.ArrayType(item) | ir.FixedArrayType(item), tuple(items):
            return f"new {spelling.owned(type_)} {{ {', '.join(_constant(spelling, item, one) for one in items)} }}"
        case ir.VectorType(vector), tuple(components):
            return f"new {spelling.owned(type_)}({', '.join(_number(vector.scalar, one) for one in components)})"
        case ir.TextType(), str(text):
            return string_literal(text)
        case ir.SubtypeType(), str(name):
            return spelling.names.type_id(name)
        case ir.BigIntType(), int(number):
            return f'{BIG_INTEGER}.Parse("{number}", global::System.Globalization.CultureInfo.InvariantCulture)'
        case ir.EnumType(name), int(number):
            named = (one.name for one in spelling.schema.enum[name].members if one.value == number)
            if member := next(named, None):
                return f"{spelling.owned(type_)}.{spelling.names.member[name][member]}"
            return f"({spelling.owned(type_)})({number})"
        case ir.ScalarType(scalar), _:
            return _number(scalar, value)
        case _:
            raise ValueError(f"{value!r} is no constant of {type_}")


def _number(scalar: ir.Scalar, value: ir.Constant) -> str:
    assert isinstance(value, int | float)
    if scalar is ir.Scalar.BOOL:
        return "true" if value else "false"
    if scalar is ir.Scalar.FIXED:
        return f"Runtime::Fixed.FromMillionths({value})"
    if not scalar.is_float:
        return str(value)
    packed = struct.pack(f"<{scalar.code}", value)
    if math.isnan(value):
        # C#'s own NaN has its sign bit set.
        method = "Int32BitsToSingle" if scalar is ir.Scalar.F32 else "Int64BitsToDouble"
        return f"global::System.BitConverter.{method}({int.from_bytes(packed, 'little', signed=True)})"
    if math.isinf(value):
        return f"float.{'Positive' if value > 0 else 'Negative'}Infinity"
    if scalar is ir.Scalar.F64:
        return f"{value!r}d"
    shortest = (text for digits in range(6, 9) if _rounds_to(text := f"{value:.{digits}g}", packed))
    return f"{next(shortest, f'{value:.9g}')}f"


def _rounds_to(text: str, f32: bytes) -> bool:
    try:
        return struct.pack("<f", float(text)) == f32
    except OverflowError:
        return False


def _escaped(character: str) -> str:
    if " " <= character <= "~":
        return f"\\{character}" if character in '"\\' else character
    return f"\\u{ord(character):04X}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08X}"
