"""Each value is tried in an object file, a JSON array and JSON Lines, in standard and in lenient JSON."""

import pytest

from tests.support.building import built, errors
from tests.support.small_projects import write_project

DECLARATIONS = """
enum Rarity : u8 { Common, [alias(Scarce)] VeryRare = 5 }
flags Element { Fire, Ice }
Base rtti {}
Derived : Base {}
Point {
    i32 X = 4
    i32 Y
}
"""
TABLES = "".join(f'[[tables]]\nfile = "{name}"\ntype = "T"\n' for name in ("b.json", "c.json", "d.jsonl"))


def project(folder, field, value):
    data = f'{{"V": {value}}}'
    files = {
        "data/objs/a.json": f'{{"type": "T", "data":\n{data}}}',
        "b.json": f"[\n{data}]",
        "c.json": f"[ // lenient\n{data[:-1]},}},]",
        "d.jsonl": f"\n{data}\n",
    }
    return write_project(folder, f"{DECLARATIONS}T {{\n{field} V\n}}", toml=TABLES, files=files)


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("bool", "1", True),
        ("u8", "3.0", 3),
        ("i32", "1e3", 1000),
        ("u64", "18446744073709551615", 2**64 - 1),
        ("i64", "-9223372036854775808", -(2**63)),
        ("f32", "3.4028235e38", 3.4028235e38),
        ("f32", "7.038531e-26", 7.038531e-26),
        ("f32", "16777217.000000000001", 16777218),
        ("f32", '"-inf"', "-inf"),
        ("f64", "0.30000000000000004", 0.30000000000000004),
        ("f64", "123456789012345678901234567890", 1.2345678901234568e29),
        ("fixed", "-0.000001", "-0.000001"),
        ("fixed", "999999999.999999", "999999999.999999"),
        ("fixed", '"9223372036854.775807"', "9223372036854.775807"),
        ("fixed", "1.5e-5", "0.000015"),
        ("bigint", "-1" + "0" * 40, "-1" + "0" * 40),
        ("bigint", '"255"', "255"),
        ("string", r'"a:\"\u003a\u0000\ud83d\ude00"', 'a:":\0😀'),
        ("Rarity", '"very rare"', "VeryRare"),
        ("Rarity", "Scarce", "VeryRare"),
        ("Rarity", "5", "VeryRare"),
        ("Element", '"Ice | Fire"', ["Fire", "Ice"]),
        ("Element", "[]", []),
        ("byte[]", '"abacpp"', [1, 2, 255]),
        ("byte[]", '"<empty>"', []),
        ("vec2", '{"y": 2, "x": 1}', [1, 2]),
        ("color", '"#FF000000"', [1, 0, 0, 0]),
        ("color", "[0, 0.5, 1]", [0, 0.5, 1, 1]),
        ("type<Base>", '"derived"', "Derived"),
        ("Point", '{"y": 1, "#why": {"a": 1}}', {"X": 4, "Y": 1}),
        ("Point?", "null", None),
        ("i8?[]", "[null, 0]", [None, 0]),
        ("map<i32, Point>", '{"10": {}, "-2": {"X": 0}}', {"-2": {"X": 0, "Y": 0}, "10": {"X": 4, "Y": 0}}),
        ("json", '{"b": [1, null], "a": "é"}', {"b": [1, None], "a": "é"}),
    ],
)
def test_accepted(tmp_path, field, value, expected):
    objects = built(project(tmp_path, field, value))
    assert objects == {path: {"V": expected} for path in ("a", "b/1", "c/1", "d/1")}


@pytest.mark.parametrize(("field", "value"), [("f64[]", "[-0.0, -0]"), ("vec2", "[-0 , -0e0]")])
def test_minus_zero_keeps_its_sign(tmp_path, field, value):
    objects = built(project(tmp_path, field, value))
    assert {str(one["V"]) for one in objects.values()} == {"[-0.0, -0.0]"}


def test_a_curve_gets_straight_tangents(tmp_path):
    objects = built(project(tmp_path, "curve", '[[0, 0], [2, 4], {"time": 3, "value": 3, "out": "inf"}]'))
    keys = [list(key.values()) if isinstance(key, dict) else key for key in objects["a"]["V"]]
    assert keys == [[0, 0, 0, 2], [2, 4, 2, -1], [3, 3, -1, "inf"]]


@pytest.mark.parametrize(
    ("field", "value", "column", "words"),
    [
        ("bool", "2", 7, "expected true or false"),
        ("u8", "256", 7, "does not fit u8, which holds 0 to 255"),
        ("u64", "18446744073709551616", 7, "does not fit u64"),
        ("i32", "3.5", 7, "expected a whole number"),
        ("i32", '"3"', 7, "expected a whole number"),
        ("i32", "true", 7, "expected a whole number"),
        ("i32", "null", 7, "found null"),
        ("i64", "1.2345678901234568e17", 7, "lost digits"),
        ("f32", "3.5e38", 7, "too large for f32"),
        ("f64", "1e999", 7, "too large for f64"),
        ("fixed", "0.1000000000000000000001", 7, "6 decimal places"),
        ("fixed", "9223372036855", 7, "does not fit fixed"),
        ("fixed", '"1,5"', 7, "expected a decimal number"),
        ("bigint", "1e999999999", 7, "digits"),
        ("string", "12", 7, "text in quotes"),
        ("string", "None", 7, "text in quotes"),
        ("string", r'"\udc00"', 7, "surrogate"),
        ("Rarity", '"Comon"', 7, "did you mean 'Common'?"),
        ("Rarity", "1", 7, "no value of Rarity"),
        ("Element", "4", 7, "no value of Element"),
        ("u8[2]", "[1]", 7, "expected 2 elements, found 1"),
        ("u8[][]", "[[], [1, -1]]", 16, "V[1][1]: -1 does not fit"),
        ("byte[]", '"abz"', 7, "two letters"),
        ("vec3", "[1, 2]", 7, "expected 3 numbers"),
        ("vec2", '{"x": 1, "y": 2, "x": 3}', 7, "given twice"),
        ("curve", "[[1, 0], [0, 0]]", 7, "must not fall"),
        ("type<Derived>", '"Base"', 7, "is not Derived"),
        ("Point", '{"X": 1, "X": 1}', 16, "'X' is given twice"),
        ("Point", '{"X": 1, "x": 1}', 16, "'X' is given twice"),
        ("Point", '{"Z": 1}', 8, "unknown field 'Z' in Point"),
        ("map<string, string>", r'{"a": "", "a": "\u003a"}', 17, "'a' is given twice"),
        ("map<name, u8>", '{"a": 1, "A": 2}', 21, "two spellings"),
        ("map<u8, u8>", '{"01": 1}', 8, "expected a whole number"),
        ("json", '{"a": 1, "a": 2}', 7, "given twice"),
        ("[no-in] u8", "1", 2, "[no-in]"),
        ("[range(0, 2.2)] f32[]", "[2.2, 2.3]", 13, "V[1]: 2.3 is outside the range 0.0 to 2.2"),
        ("[range(0, 1)] f64", '"nan"', 7, "outside the range"),
        ("[range(0, 1)] map<string, fixed?>", '{"k": 1.5}', 13, "V[k]: 1.5 is outside the range 0 to 1"),
        ("[length(1, 2)] string?", '"ééé"', 7, "its length is 3"),
        ("[length(1, 2)] string[]", "[]", 7, "its length is 0"),
        ('[pattern("[a-z]+")] string[]', '["a", "b\\n"]', 13, "does not match"),
        ("[required] string", '""', 7, "required"),
        ("[required] i32?", "null", 7, "required"),
        ("[range(1, 9)] u8", '"x"', 7, "expected a whole number"),
    ],
)
def test_refused_once_at_its_place(tmp_path, field, value, column, words):
    found = sorted(errors(project(tmp_path, field, value)))
    assert [one.split(": ")[0] for one in found] == [
        f"{file}:2:{column}" for file in ("a.json", "b.json", "c.json", "d.jsonl")
    ]
    assert all(words in one for one in found), found
