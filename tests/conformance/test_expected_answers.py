"""The harness's own expectations, pinned to literal values, so that it cannot be wrong along with every reader."""

import math

import pytest

from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.conformance.formulas import curve_value, fixed_results
from polyglot.conformance.questions import make_questions
from polyglot.conformance.readings import float_bits
from polyglot.conformance.witness import Find, Lookup, MapGet

MOST, LEAST = 2**63 - 1, -(2**63)


def f32(value):
    return float_bits(ir.Scalar.F32, value)


@pytest.mark.parametrize(
    ("a", "b", "results"),
    [
        (10_500_000, 2_000_000, [12_500_000, 8_500_000, 21_000_000, 5_250_000, -10_500_000, "10.5"]),
        (1, 500_000, [500_001, -499_999, 1, 2, -1, "0.000001"]),
        (-1, 2_000_000, [1_999_999, -2_000_001, -2, -1, 1, "-0.000001"]),
        (-30_000_000, 0, [-30_000_000, -30_000_000, 0, LEAST, 30_000_000, "-30"]),
        (0, 0, [0, 0, 0, 0, 0, "0"]),
        (LEAST, -1_000_000, [LEAST, LEAST + 1_000_000, MOST, MOST, MOST, "-9223372036854.775808"]),
    ],
)
def test_fixed_rounds_halves_away_from_zero_and_saturates(a, b, results):
    assert fixed_results(a, b) == results


@pytest.mark.parametrize(("time", "value"), [(-5, 2), (math.nan, 2), (1, 3.25), (2, 6), (4, 10), (5.9, 10), (9, -1)])
def test_a_curve_eases_then_steps(time, value):
    curve = [[f32(part) for part in key] for key in [(0, 2, 0, 0), (4, 10, 0, math.inf), (6, -1, 0, 0)]]
    assert curve_value(curve, f32(time)) == f32(value)


def test_answers_follow_the_order_of_keys_and_then_of_the_file():
    schema = compile_schema({"a": "Row { [index] name Tag\n [index] f32? Weight\n map<name, u8> Map }\nOther {}"})
    objects = {
        "rows/3": ("Row", ["b", f32(0.0), [["Key", 7]]]),
        "rows/1": ("Row", ["_", None, []]),
        "rows/2": ("Row", ["B", f32(-0.0), []]),
        "rows/4": ("Row", ["a", f32(math.nan), []]),
    }
    cases = make_questions(schema, objects)
    for case in [
        (Find("Row", "rows/1"), ["rows/1", "Row"]),
        (Find("Other", "rows/1"), None),
        (Find("Row", "rows/01"), None),
        (Lookup(0, ["b"]), ["rows/3", "rows/2"]),
        (Lookup(0, ["_"], "\U0010ffff"), ["rows/1", "rows/4", "rows/3", "rows/2"]),
        (Lookup(0, ["_"], ""), []),
        (Lookup(1, [f32(0.0)]), ["rows/3", "rows/2"]),
        (Lookup(1, [f32(math.nan)]), []),
        (MapGet("Row", "rows/3", "Map", "kEY"), [7]),
        (MapGet("Row", "rows/3", "Map", "Ke"), []),
    ]:
        assert case in cases
