"""Rounds decimal text to f32 once, so that a schema and its data agree on every value."""

import math
import struct
lazy import decimal

_F32 = struct.Struct("<f")


def to_f32(real: float) -> float:
    try:
        single: float = _F32.unpack(_F32.pack(real))[0]
    except OverflowError:
        return math.copysign(math.inf, real)
    return single


def nearest_f32(real: float, written: str) -> float:
    """Rounding to f64 first can land halfway between two f32 values. Then the digits decide."""
    single = to_f32(real)
    other = 2 * real - single
    if single != real and math.isfinite(single) and to_f32(other) == other:
        exact, halfway = decimal.Decimal(written), decimal.Decimal(real)
        if exact != halfway:
            return max(single, other) if exact > halfway else min(single, other)
    return single
