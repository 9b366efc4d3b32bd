"""Single values from loose JSON: numbers, text, vectors and curves. Each function raises `BadValueError`."""

import json
import math
import re
from itertools import pairwise
lazy import decimal

from polyglot.ir import Scalar, Vector
from polyglot.ir.rounding import nearest_f32, to_f32
from polyglot.sources.lenient import MAX_DEPTH, TOO_DEEP, Loose, Number, Repeating, Word
from polyglot.sources.names import fold

MAX_DIGITS = 4000
"""Of a `bigint`."""

_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9})?")
_NOT_FINITE = re.compile(r"nan|[-+]?inf(?:inity)?", re.IGNORECASE | re.ASCII)
_COLOR = re.compile(r"#(?:[0-9a-fA-F]{2}){3,4}")
_LETTERS = re.compile(r"(?:[a-p]{2})*+")
_LETTERS_TO_HEX = str.maketrans("abcdefghijklmnop", "0123456789abcdef")
_CURVE_PARTS = {"time": 0, "value": 1, "in": 2, "out": 3, "tangentin": 2, "tangentout": 3}


class BadValueError(Exception):
    """A value does not fit its type. The argument says why."""


def shown(value: Loose) -> str:
    """A value, short enough for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    if isinstance(value, Number | Word):
        written = value.text if isinstance(value, Number) else value
    else:
        written = json.dumps(value, ensure_ascii=False)
    return written if len(written) <= 60 else f"{written[:57]}..."


def mismatch(wanted: str, value: Loose) -> BadValueError:
    return BadValueError(f"expected {wanted}, found {shown(value)}")


def number(scalar: Scalar, value: Loose) -> bool | int | float:
    """The stored value: an f32 is rounded, and `fixed` is in millionths."""
    if scalar is Scalar.BOOL:
        if isinstance(value, int) and value in (0, 1):
            return bool(value)
        raise mismatch("true or false", value)
    if scalar.is_float:
        return _real(scalar, value)
    whole = _millionths(value) if scalar is Scalar.FIXED else _integer(value)
    low, high = scalar.limits
    if not low <= whole <= high:
        limits = f"{fixed_text(low)} to {fixed_text(high)}" if scalar is Scalar.FIXED else f"{low} to {high}"
        raise BadValueError(f"{shown(value)} does not fit {scalar}, which holds {limits}")
    return whole


def fixed_text(millionths: int) -> str:
    whole, fraction = divmod(abs(millionths), 1_000_000)
    return f"{'-' * (millionths < 0)}{whole}.{fraction:06}".rstrip("0").removesuffix(".")


def bigint(value: Loose) -> int:
    return _integer(Number(value) if isinstance(value, str) and _DECIMAL.fullmatch(value) else value)


def _scaled(written: str, places: int) -> int | None:
    """The decimal number times 10 ** places, if that is whole."""
    if not _DECIMAL.fullmatch(written) or (exact := decimal.Decimal(written)).adjusted() >= MAX_DIGITS:
        raise BadValueError(f"this number has more than {MAX_DIGITS} digits")
    context = decimal.Context(prec=decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    scaled = exact.scaleb(places, context)
    return int(scaled) if scaled == scaled.to_integral_value(context=context) else None


def _integer(value: Loose) -> int:
    if type(value) is int:
        return value
    if not isinstance(value, Number) or (whole := _scaled(value.text, 0)) is None:
        raise mismatch("a whole number", value)
    if abs(whole) > 2**53 and "." in value.text:
        raise BadValueError(f"{shown(value)} may have lost digits as a floating-point number; write all of them")
    return whole


def _millionths(value: Loose) -> int:
    if type(value) is int:
        return value * 1_000_000
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        value = Number(value)
    if not isinstance(value, Number):
        raise mismatch("a decimal number", value)
    if (whole := _scaled(value.text, 6)) is None:
        raise BadValueError(f"{shown(value)} has more than the 6 decimal places that fixed holds")
    return whole


def _real(scalar: Scalar, value: Loose) -> float:
    if isinstance(value, str) and _NOT_FINITE.fullmatch(value):
        return float(value)
    if isinstance(value, Number):
        written = value.text
    elif type(value) is int:
        written = str(value)
    else:
        raise mismatch("a number", value)
    real = float(written)
    if scalar is Scalar.F32:
        real = nearest_f32(real, written)
    if math.isinf(real):
        raise BadValueError(f"{shown(value)} is too large for {scalar}")
    return real


def text(value: Loose) -> str:
    if type(value) is not str:
        raise mismatch("text in quotes", value)
    return value


def compact_json(value: Loose, depth: int = 0) -> str:
    """Without spaces or comments. Keys keep their order, and numbers their digits."""
    if depth > MAX_DEPTH:
        raise BadValueError(TOO_DEEP)
    match value:
        case Repeating():
            raise BadValueError(f"the key '{value.repeats[0][0]}' is given twice")
        case dict():
            members = [f"{compact_json(key)}:{compact_json(item, depth + 1)}" for key, item in value.items()]
            return f"{{{','.join(members)}}}"
        case list():
            return f"[{','.join([compact_json(item, depth + 1) for item in value])}]"
        case Number():
            return value.text
        case Word():
            raise mismatch("a JSON value", value)
        case _:
            return json.dumps(value, ensure_ascii=False)


def lettered_bytes(letters: str) -> list[int]:
    """Putki's form of a byte array: two letters a byte, with `a` to `p` for 0 to 15."""
    if letters == "<empty>":
        return []
    if not _LETTERS.fullmatch(letters):
        raise mismatch("an array of bytes, or two letters from a to p for each", letters)
    return list(bytes.fromhex(letters.translate(_LETTERS_TO_HEX)))


def _parts(members: dict[str, Loose], positions: dict[str, int]) -> dict[int, Loose]:
    """The members of a vector or of a curve's key, by position."""
    if isinstance(members, Repeating):
        raise BadValueError(f"'{members.repeats[0][0]}' is given twice")
    parts: dict[int, Loose] = {}
    for key, item in members.items():
        if (position := positions.get(fold(key))) is None:
            raise BadValueError(f"unknown part '{key}'; the parts are {', '.join(list(positions)[:4])}")
        if position in parts:
            raise BadValueError(f"'{key}' is given twice")
        parts[position] = item
    return parts


def vector(kind: Vector, value: Loose) -> tuple[float, ...]:
    size, is_color = len(kind.components), kind is Vector.COLOR
    if is_color and isinstance(value, str) and _COLOR.fullmatch(value):
        return tuple(to_f32(byte / 255) for byte in bytes.fromhex(f"{value[1:]}ff")[:4])
    if isinstance(value, dict):
        parts = _parts(value, {letter: position for position, letter in enumerate(kind.components)})
        if is_color:
            parts.setdefault(3, 1)
        if missing := [letter for position, letter in enumerate(kind.components) if position not in parts]:
            raise BadValueError(f"this {kind} has no {', '.join(missing)}")
        value = [parts[position] for position in range(size)]
    wanted = '"#RRGGBB", "#RRGGBBAA", or 3 or 4 numbers' if is_color else f"{size} numbers for a {kind}"
    if not isinstance(value, list):
        raise mismatch(wanted, value)
    components = [*value, 1] if is_color and len(value) == 3 else value
    if len(components) != size:
        raise BadValueError(f"expected {wanted}, found {len(value)}")
    return tuple(number(kind.scalar, component) for component in components)


def curve(value: Loose) -> list[tuple[float, ...]]:
    """Keys of time, value and two tangents. A tangent that is not given aims straight at the neighbouring key."""
    if not isinstance(value, list):
        raise mismatch("an array of a curve's keys", value)
    keys = [_curve_key(key) for key in value]
    for before, after in pairwise(keys):
        if after[0] < before[0]:
            raise BadValueError(f"a curve's times must not fall, but {after[0]:g} follows {before[0]:g}")
        slope = to_f32((after[1] - before[1]) / (after[0] - before[0])) if after[0] > before[0] else 0.0
        before.setdefault(3, slope)
        after.setdefault(2, slope)
    return [tuple(key.get(position, 0.0) for position in range(4)) for key in keys]


def _curve_key(value: Loose) -> dict[int, float]:
    parts: dict[int, Loose] = {}
    if isinstance(value, dict):
        parts = _parts(value, _CURVE_PARTS)
    elif isinstance(value, list) and len(value) in (2, 4):
        parts = dict(enumerate(value))
    if 0 not in parts or 1 not in parts:
        raise BadValueError("a curve's key is [time, value], [time, value, in, out] or an object of those")
    key = {position: _real(Scalar.F32, part) for position, part in parts.items()}
    if not math.isfinite(key[0]) or not math.isfinite(key[1]):
        raise BadValueError("the time and value of a curve's key must be finite")
    return key
