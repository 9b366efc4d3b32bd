"""The schema's engine values and `name`. All are immutable, so views and objects share them."""

import math
import operator
import string
from array import array
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import astuple

_LOWER_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def fold(text: str) -> str:
    """The text as a `name` compares it: `A`-`Z` become `a`-`z`, and nothing else changes."""
    return text.lower() if text.isascii() else text.translate(_LOWER_ASCII)


def to_f32(number: float) -> float:
    """The nearest f32. Too large a number becomes infinite."""
    return array("f", [number])[0]


def _folded(compare: Callable[[str, str], bool]) -> Callable[[str, object], bool]:
    return lambda name, other: compare(fold(name), fold(other)) if isinstance(other, str) else NotImplemented


class Name(str):
    """Text that keeps its spelling, and compares and hashes without ASCII case."""

    __slots__ = ()
    __eq__ = _folded(operator.eq)
    __ne__ = _folded(operator.ne)
    __lt__ = _folded(operator.lt)
    __le__ = _folded(operator.le)
    __gt__ = _folded(operator.gt)
    __ge__ = _folded(operator.ge)

    def __hash__(self) -> int:
        return hash(fold(self))

    def __repr__(self) -> str:
        return f"Name({super().__repr__()})"


class _Components[T](Struct, frozen=True, gc=False):
    def __iter__(self) -> Iterator[T]:
        return iter(astuple(self))


class Vec2(_Components[float], frozen=True):
    x: float = 0.0
    y: float = 0.0


class Vec3(_Components[float], frozen=True):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class Vec4(_Components[float], frozen=True):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 0.0


class IVec2(_Components[int], frozen=True):
    x: int = 0
    y: int = 0


class IVec3(_Components[int], frozen=True):
    x: int = 0
    y: int = 0
    z: int = 0


class Quat(_Components[float], frozen=True):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0


class Color(_Components[float], frozen=True):
    r: float = 0.0
    g: float = 0.0
    b: float = 0.0
    a: float = 0.0


class CurveKey(_Components[float], frozen=True):
    time: float
    value: float
    tangent_in: float = 0.0
    tangent_out: float = 0.0


class Curve(Struct, frozen=True):
    """Cubic Hermite segments between keys, which are in order of time."""

    keys: Sequence[CurveKey] = ()

    def evaluate(self, time: float) -> float:
        """The value at a time, as an f32 with the same bits in every language. Beyond its ends a curve is flat."""
        keys, time = self.keys, to_f32(time)
        if not keys:
            return 0.0
        low, high = 0, len(keys) - 1
        if not time > keys[low].time:
            return keys[low].value
        if time >= keys[high].time:
            return keys[high].value
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if keys[middle].time <= time else (low, middle)
        a, b = keys[low], keys[high]
        if not (math.isfinite(a.tangent_out) and math.isfinite(b.tangent_in) and b.time > a.time):
            return a.value
        # The other runtimes do these operations in this order.
        duration = b.time - a.time
        s = (time - a.time) / duration
        m0, m1, rise = a.tangent_out * duration, b.tangent_in * duration, b.value - a.value
        c2 = 3 * rise - 2 * m0 - m1
        c3 = m0 + m1 - 2 * rise
        return to_f32(a.value + s * (m0 + s * (c2 + s * c3)))
