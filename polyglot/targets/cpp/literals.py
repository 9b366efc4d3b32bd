"""Users' values and text as C++ source. Whatever they hold, they stay values and text."""

import math
import struct

from polyglot import ir
from polyglot.ir.constants import bigint_bytes
from polyglot.targets.cpp.names import Names
from polyglot.targets.cpp.types import SCALARS, owned_type

_LONGEST_STRING = 4000
"""Bytes in one literal, which MSVC limits."""
_BYTES_A_LINE = 24
_DECIMAL = [f"{byte}," for byte in range(256)]
# A question mark could start a trigraph.
_ESCAPED = [
    f"\\{chr(byte)}" if chr(byte) in '"?\\' else chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
    for byte in range(256)
]


def comment_lines(doc: str) -> list[str]:
    lines = []
    for line in doc.splitlines():
        text = "".join(c if c.isprintable() else " " for c in line).rstrip()
        # A backslash, or the trigraph for one, would take the next line into the comment.
        lines.append(f"/// {text} //" if text.endswith(("\\", "??/")) else f"/// {text}".rstrip())
    return lines


def deprecation(declared: ir.EnumDef | ir.StructDef | ir.Field | ir.Link) -> str:
    return "[[deprecated]] " if declared.deprecated else ""


def byte_lines(data: bytes) -> list[str]:
    """Numbers, since a string literal of this length is too long for MSVC."""
    numbers = list(map(_DECIMAL.__getitem__, data))
    return ["".join(numbers[at : at + _BYTES_A_LINE]) for at in range(0, len(numbers), _BYTES_A_LINE)]


def integer(value: int) -> str:
    if value == -(2**63) or value == -(2**31):
        return f"{value + 1} - 1"  # A literal has no sign, and this one's magnitude does not fit its type.
    return f"{value}u" if value >= 2**63 else str(value)


def initializer(names: Names, schema: ir.Schema, field: ir.Field) -> str:
    """What follows a field's name in an object to give it its default; nothing if its type's constructor does."""
    if field.default not in (None, ()):
        return f" = {_constant(names, schema, field.type, field.default)}"
    single = field.type
    while isinstance(single, ir.FixedArrayType):
        single = single.item
    is_array = single is not field.type
    zero = schema.zero(single)
    if zero is not None and (
        single == ir.TextType(ir.Text.JSON) or (isinstance(single, ir.EnumType) and (zero or not is_array))
    ):
        value = _constant(names, schema, single, zero)
        return f" = ::polyglot::owned::filled<{owned_type(names, field.type)}>({value})" if is_array else f" = {value}"
    return "{}" if isinstance(single, ir.ScalarType | ir.EnumType | ir.PointerType) else ""


def _constant(names: Names, schema: ir.Schema, type_: ir.Type, value: ir.Constant | None) -> str:
    match type_, value:
        case ir.OptionalType(ir.ScalarType(scalar) as item), _ if scalar.is_integer:
            return f"{SCALARS[scalar]}{{{_constant(names, schema, item, value)}}}"
        case ir.OptionalType(item), _:
            return _constant(names, schema, item, value)
        case ir.ArrayType(item) | ir.FixedArrayType(item), tuple(values):
            return f"{{{', '.join(_constant(names, schema, item, one) for one in values)}}}"
        case ir.VectorType(vector), tuple(values):
            components = (_constant(names, schema, ir.ScalarType(vector.scalar), one) for one in values)
            return f"::polyglot::{vector}{{{', '.join(components)}}}"
        case ir.TextType(), str(text):
            return _string(text.encode())
        case ir.BigIntType(), int(number):
            return f"::polyglot::owned::bigint{{{', '.join(map(str, bigint_bytes(number)))}}}"
        case ir.SubtypeType(), str(name):
            return f"::polyglot::type<{names.view(name)}>()"
        case ir.EnumType(name), int(number):
            member = next((one for one in schema.enum[name].members if one.value == number), None)
            spelling = f"::{names.members[name][member.name]}" if member else f"{{{integer(number)}}}"
            return names.view(name) + spelling
        case ir.ScalarType(ir.Scalar.BOOL), _:
            return "true" if value else "false"
        case ir.ScalarType(ir.Scalar.FIXED), int(number):
            return f"::polyglot::fixed::from_millionths({integer(number)})"
        case ir.ScalarType(scalar), int(number) if scalar.is_integer:
            return integer(number)
        case ir.ScalarType(scalar), int() | float() as real:
            return _real(scalar, float(real))
        case _:
            raise ValueError(f"{value!r} is no constant of {type_}")


def _real(scalar: ir.Scalar, value: float) -> str:
    if not math.isfinite(value):
        sign = "-" if math.copysign(1, value) < 0 else ""
        return f"{sign}::std::numeric_limits<{SCALARS[scalar]}>::{'quiet_NaN' if math.isnan(value) else 'infinity'}()"
    if scalar is ir.Scalar.F64:
        return repr(value)
    # Six digits give back what most people wrote. The double's own digits name any other float exactly.
    short = float(f"{value:.6g}")
    return f"{short if struct.pack('f', short) == struct.pack('f', value) else value!r}f"


def _string(data: bytes) -> str:
    def quoted(piece: bytes) -> str:
        return '"' + "".join(map(_ESCAPED.__getitem__, piece)) + '"'

    if len(data) <= _LONGEST_STRING and 0 not in data:
        return quoted(data)
    pieces = (data[at : at + _LONGEST_STRING] for at in range(0, len(data), _LONGEST_STRING))
    return "::std::string()" + "".join(f".append({quoted(piece)}, {len(piece)})" for piece in pieces)
