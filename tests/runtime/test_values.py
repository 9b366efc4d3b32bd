"""Fixed, Name, vectors and curves."""

import math
import pickle
from decimal import Decimal

import pytest

from polyglot.runtime.api import Color, Curve, CurveKey, Fixed, Name, Quat, Vec3

MOST, LEAST = Fixed.from_millionths(2**63 - 1), Fixed.from_millionths(-(2**63))


@pytest.mark.parametrize("text", ["0", "10", "10.5", "-3", "0.000001", "-0.25", "-9223372036854.775808"])
def test_fixed_text_is_exact(text):
    assert str(Fixed(text)) == text
    assert Fixed(text).millionths == Decimal(text) * 10**6


@pytest.mark.parametrize("text", ["0.0000001", "9223372036854.775808", "1e999999999", "nan", "inf", "", "1,5"])
def test_fixed_refuses_what_it_cannot_hold(text):
    with pytest.raises(ValueError, match=r"decimal number|range"):
        Fixed(text)


def test_fixed_does_not_mix_with_floats():
    with pytest.raises(TypeError):
        Fixed(0.1)
    with pytest.raises(TypeError):
        Fixed(1) + 0.1


def test_fixed_rounds_half_away_from_zero():
    assert Fixed("0.000001") * Fixed("0.5") == Fixed("0.000001")
    assert Fixed("-0.000001") / 2 == Fixed("-0.000001")
    assert 2 / Fixed(3) == Fixed("0.666667")
    assert 1 - Fixed("0.25") == Fixed("0.75")


def test_fixed_saturates():
    assert (MOST + 1, LEAST - 1, -LEAST, LEAST * 2, abs(LEAST)) == (MOST, LEAST, MOST, LEAST, MOST)
    assert (Fixed(1) / 0, Fixed(-1) / 0, Fixed(0) / 0) == (MOST, LEAST, 0)


def test_fixed_behaves_as_a_number():
    assert {3: "whole"}[Fixed("3.0")] == "whole"
    assert Fixed("-1.5") < -1 <= Fixed(-1)
    assert (int(Fixed("-1.5")), float(Fixed("-1.5")), f"{Fixed('1.5'):.2f}") == (-1, -1.5, "1.50")
    assert pickle.loads(pickle.dumps(Fixed("1.5"))) == Fixed("1.5")


def test_a_name_ignores_ascii_case_only():
    assert Name("FireÉ") == "fIREÉ"
    assert Name("É") != "é"
    assert {Name("Fire"): 1}[Name("FIRE")] == 1
    assert [str(name) for name in sorted(map(Name, ["B", "a", "_x"]))] == ["_x", "a", "B"]


def test_vectors_unpack_and_cannot_change():
    assert (*Vec3(1, 2, 3), *Quat(), Color(a=1).a) == (1, 2, 3, 0, 0, 0, 1, 1)
    with pytest.raises(AttributeError):
        Vec3().x = 1


def test_a_curve_is_flat_outside_cubic_within_and_steps_at_an_infinite_tangent():
    curve = Curve([CurveKey(0, 0), CurveKey(2, 8, 0, math.inf), CurveKey(4, 1)])
    assert [curve.evaluate(time) for time in (-1, math.nan, 0.5, 1, 3, 4, 1e300)] == [0, 0, 1.25, 4, 8, 1, 1]
    assert Curve().evaluate(1) == 0
