"""Between typed values, what people type, and the loose values that files hold."""

import math
import re
from typing import Any, assert_never

import numpy as np

from polyglot import ir
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.json_text import can_be_bare, dumps
from polyglot.sources import lenient
from polyglot.sources.batches import Inline
from polyglot.sources.lenient import Loose, Number, Word
from polyglot.sources.scalars import BadValueError, fixed_text
from polyglot.sources.tables.cells import is_number, is_plain_text, without_optional
from polyglot.sources.tables.numerals import Numerals

COLOR = ir.VectorType(ir.Vector.COLOR)

_TYPED_NUMBERS = Numerals(",", tuple)
_LEADING_ZEROS = re.compile(r"(?<![0-9.eE+])(?<![eE]-)0+(?=[0-9])")
_TRAILING_ZEROS = re.compile(r"(\.[0-9]*?)0+$")
_HEX_TO_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")


def default_of(schema: ir.Schema, type_: ir.Type, field: ir.Field | None = None) -> Loose:
    """What a field holds where data leaves it out, or else the blank value of a type."""
    return loose_of(schema, type_, schema.default(field) if field else schema.zero(type_))


def loose_of(schema: ir.Schema, type_: ir.Type, constant: Any) -> Loose:
    """None stands for the blank value of a type that has no constants."""
    match type_:
        case ir.ScalarType(ir.Scalar.FIXED):
            return lenient.parse(fixed_text(constant))
        case ir.ScalarType(scalar) if scalar.is_float:
            text = str(np.float32(constant) if scalar is ir.Scalar.F32 else float(constant))
            is_plain = math.isfinite(constant) and text != "-0.0"
            return lenient.parse(text.removesuffix(".0")) if is_plain else Number(text) if text == "-0.0" else text
        case ir.TextType(ir.Text.JSON):
            return lenient.parse(constant)
        case ir.ScalarType() | ir.TextType() | ir.BigIntType() | ir.SubtypeType():
            plain: Loose = constant
            return plain
        case ir.EnumType(name):
            return _members(schema.enum[name], constant)
        case ir.VectorType(vector):
            return [loose_of(schema, ir.ScalarType(vector.scalar), part) for part in constant]
        case ir.FixedArrayType(item, length) if constant is None:
            return [default_of(schema, item)] * length
        case ir.ArrayType(item) | ir.FixedArrayType(item):
            return [loose_of(schema, item, part) for part in constant or ()]
        case ir.OptionalType(item):
            return None if constant is None else loose_of(schema, item, constant)
        case ir.PointerType():
            return {} if type_.child and not type_.nullable else None
        case ir.StructType() | ir.MapType():
            return {}
        case ir.CurveType():
            return []
        case ir.FileType():
            return ""
        case _:
            assert_never(type_)


def _members(enum: ir.EnumDef, value: int) -> Loose:
    if not enum.is_flags:
        return next(member.name for member in enum.members if member.value == value)
    names, left = [], value
    for member in sorted(enum.members, key=lambda member: member.value.bit_count()):
        if member.value & left and member.value & value == member.value:
            names.append(member.name)
            left &= ~member.value
    return value if left else names


def text_of(type_: ir.Type, value: Loose) -> str:
    """What a text box shows."""
    if without_optional(type_) != ir.TextType(ir.Text.JSON) and isinstance(value, str | None):
        return str(value or "")
    if is_number(without_optional(type_)) and isinstance(value, Number):
        return _TRAILING_ZEROS.sub(r"\1", value.text).removesuffix(".") if value.text != "-0.0" else value.text
    return dumps(value)


def typed_in(type_: ir.Type, text: str) -> Loose:
    """What a text box means. It is no number in the browser, so it keeps every digit."""
    single = without_optional(type_)
    if is_plain_text(single):
        return text
    if not (text := text.strip()) and single is not type_:
        return None
    try:
        if is_number(single):
            whole = not isinstance(single, ir.ScalarType) or single.scalar.is_integer
            number = _TYPED_NUMBERS.number(text, whole=whole)
            return lenient.parse(_LEADING_ZEROS.sub("", number.text)) if isinstance(number, Number) else text
        is_word = isinstance(single, ir.FileType | ir.PointerType | ir.EnumType | ir.SubtypeType) or single == COLOR
        return text if is_word and not text.startswith(("[", "{")) else lenient.parse(text)
    except (BadValueError, lenient.JsonError) as error:
        raise EditError(str(error)) from None


def in_style(type_: ir.Type, old: Loose, new: Loose) -> Loose:
    """The new value, written the way that the old one was."""
    match without_optional(type_), old, new:
        case ir.EnumType() | ir.PointerType() | ir.SubtypeType(), Word(), str(word) if can_be_bare(word):
            return Word(word)
        case ir.EnumType(), str(), list(names):
            return "|".join(names)
        case ir.ScalarType(ir.Scalar.BOOL), 0 | 1, bool() if type(old) is int:
            return int(new)
        case ir.ScalarType(ir.Scalar.FIXED) | ir.BigIntType(), str(), int() | Number():
            return dumps(new)
        case ir.ArrayType(ir.BYTE) | ir.FixedArrayType(ir.BYTE), str(), list(items):
            if all(type(item) is int and 0 <= item < 256 for item in items):
                return bytes(items).hex().translate(_HEX_TO_LETTERS)
    return new


def comparable(typed: object) -> object:
    """A typed value in a form that is equal exactly if the builder would pack the same."""
    match typed:
        case Inline():
            return typed.struct, comparable(typed.fields)
        case dict():
            return {key: comparable(item) for key, item in typed.items()}
        case list() | tuple():
            return list(map(comparable, typed))
        case _:
            return repr(typed) if isinstance(typed, float) else str(typed)
