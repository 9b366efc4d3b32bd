"""What `fixed` arithmetic and curves must give, worked out apart from any runtime."""

import math
from collections.abc import Sequence
from fractions import Fraction

from polyglot.conformance.readings import float_bits, float_value
from polyglot.conformance.witness import Reading
from polyglot.ir import FIXED_SCALE, Scalar

_LEAST, _MOST = Scalar.FIXED.limits


def fixed_results(a: int, b: int) -> Reading:
    """The answer to `Arithmetic(a, b)`."""
    quotient = Fraction(a * FIXED_SCALE, b) if b else a * 2**64
    exact = (a + b, a - b, Fraction(a * b, FIXED_SCALE), quotient, -a)
    return [*map(_nearest_fixed, exact), fixed_text(a)]


def fixed_text(millionths: int) -> str:
    whole, fraction = divmod(abs(millionths), FIXED_SCALE)
    return f"{'-' * (millionths < 0)}{whole}.{fraction:06}".rstrip("0").removesuffix(".")


def _nearest_fixed(exact: Fraction | int) -> int:
    """Halves go away from zero."""
    magnitude = math.floor(max(exact, -exact) + Fraction(1, 2))
    return max(_LEAST, -magnitude) if exact < 0 else min(_MOST, magnitude)


def curve_value(curve: Sequence[Sequence[int]], time_bits: int) -> int:
    """The answer to `Evaluate`, for the reading of a curve."""
    if not curve:
        return 0
    time = float_value(Scalar.F32, time_bits)
    keys = [[float_value(Scalar.F32, bits) for bits in key] for key in curve]
    if not time > keys[0][0]:
        return curve[0][1]
    if time >= keys[-1][0]:
        return curve[-1][1]
    before = max(position for position, key in enumerate(keys) if key[0] <= time)
    (start, first, _, leaving), (end, second, arriving, _) = keys[before : before + 2]
    if not (math.isfinite(leaving) and math.isfinite(arriving)):
        return curve[before][1]
    # The order of these operations is part of the definition: another gives other bits.
    duration = end - start
    s = (time - start) / duration
    m0, m1, rise = leaving * duration, arriving * duration, second - first
    c2 = 3 * rise - 2 * m0 - m1
    c3 = m0 + m1 - 2 * rise
    return float_bits(Scalar.F32, first + s * (m0 + s * (c2 + s * c3)))
