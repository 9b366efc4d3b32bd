"""The schema's `fixed`: a decimal number whose arithmetic gives the same bits in every language."""

from collections.abc import Callable
from functools import total_ordering
from typing import Self
lazy import decimal

from polyglot.ir import FIXED_SCALE, Scalar

_LEAST, _GREATEST = Scalar.FIXED.limits


def _quotient(dividend: int, divisor: int) -> int:
    """Rounds half away from zero. Dividing by zero gives the limit of the dividend's sign."""
    if not divisor:
        return _GREATEST if dividend > 0 else _LEAST if dividend else 0
    magnitude = (2 * abs(dividend) + abs(divisor)) // (2 * abs(divisor))
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _saturated(millionths: int) -> Fixed:
    return Fixed.from_millionths(max(_LEAST, min(_GREATEST, millionths)))


def _operator(combine: Callable[[int, int], int]) -> Callable[[Fixed, Fixed | int], Fixed]:
    def apply(left: Fixed, right: Fixed | int) -> Fixed:
        if not isinstance(right, Fixed | int):
            return NotImplemented
        return _saturated(combine(left.millionths, _millionths(right)))

    return apply


def _millionths(number: Fixed | int) -> int:
    return number.millionths if isinstance(number, Fixed) else number * FIXED_SCALE


@total_ordering
class Fixed:
    """A 64-bit decimal with six places, such as `Fixed("10.5")` or `Fixed(3)`.

    Arithmetic saturates at the limits, and rounds half away from zero. It mixes with ints, and never with floats.
    """

    __slots__ = ("_millionths",)
    _millionths: int

    def __init__(self, value: int | str | decimal.Decimal = 0) -> None:
        if isinstance(value, float):
            raise TypeError(f"a float is not exact: write Fixed('{value}')")
        exact = decimal.Context(prec=20, traps=[decimal.Inexact, decimal.InvalidOperation])
        try:
            self._millionths = int(exact.quantize(exact.scaleb(exact.create_decimal(value), 6), 1))
        except ArithmeticError, ValueError:
            raise ValueError(f"{value!r} is not a decimal number of at most 13 digits and 6 places") from None
        if not _LEAST <= self._millionths <= _GREATEST:
            raise ValueError(f"{value!r} is outside the range of fixed")

    @classmethod
    def from_millionths(cls, millionths: int) -> Self:
        if not _LEAST <= millionths <= _GREATEST:
            raise ValueError(f"{millionths} millionths is outside the range of fixed")
        number = object.__new__(cls)
        number._millionths = millionths
        return number

    @property
    def millionths(self) -> int:
        """The stored integer."""
        return self._millionths

    __add__ = __radd__ = _operator(lambda a, b: a + b)
    __sub__ = _operator(lambda a, b: a - b)
    __rsub__ = _operator(lambda a, b: b - a)
    __mul__ = __rmul__ = _operator(lambda a, b: _quotient(a * b, FIXED_SCALE))
    __truediv__ = _operator(lambda a, b: _quotient(a * FIXED_SCALE, b))
    __rtruediv__ = _operator(lambda a, b: _quotient(b * FIXED_SCALE, a))

    def __neg__(self) -> Fixed:
        return _saturated(-self._millionths)

    def __abs__(self) -> Fixed:
        return _saturated(abs(self._millionths))

    def __eq__(self, other: object) -> bool:
        return self._millionths == _millionths(other) if isinstance(other, Fixed | int) else NotImplemented

    def __lt__(self, other: Fixed | int) -> bool:
        return self._millionths < _millionths(other) if isinstance(other, Fixed | int) else NotImplemented

    def __hash__(self) -> int:
        whole, fraction = divmod(self._millionths, FIXED_SCALE)
        return hash((whole, fraction) if fraction else whole)

    def __bool__(self) -> bool:
        return bool(self._millionths)

    def __int__(self) -> int:
        whole = abs(self._millionths) // FIXED_SCALE
        return -whole if self._millionths < 0 else whole

    def __float__(self) -> float:
        return self._millionths / FIXED_SCALE

    def __format__(self, spec: str) -> str:
        return format(decimal.Decimal(str(self)), spec)

    def __str__(self) -> str:
        whole, fraction = divmod(abs(self._millionths), FIXED_SCALE)
        return f"{'-' * (self._millionths < 0)}{whole}.{fraction:06}".rstrip("0").rstrip(".")

    def __repr__(self) -> str:
        return f"Fixed('{self}')"
