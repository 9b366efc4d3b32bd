"""Cells and headers to values."""

import csv
import io

import pytest

from polyglot.pipeline.building import build
from tests.support.tables import errors_of, objects_of, rows_of, table_project

TYPES = """
enum Rarity { Common, Rare }
flags Element { Fire, Ice }
Point { i32 X; i32 Y = 7 }
"""


def one_cell(folder, type_, cell, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows([["Id", "V"], ["a", cell]])
    return table_project(folder, f"{TYPES}T {{ [key] string Id; {type_} V }}", stream.getvalue())


@pytest.mark.parametrize(
    ("type_", "cell", "value"),
    [
        ("i32", "3.0", 3),
        ("i32", "\N{MINUS SIGN}007", -7),
        ("i32", "1,234,567", 1234567),
        ("i32", "1\N{NO-BREAK SPACE}234", 1234),
        ("u64", "18446744073709551615", 2**64 - 1),
        ("i64", "123456789012345678", 123456789012345678),
        ("f64", "1.234,5", 1234.5),
        ("f64", "1,234.5", 1234.5),
        ("f64", "-inf", "-inf"),
        ("f32", "1.00000005960464477539062500001", 1.0000001),
        ("fixed", "0,1", "0.1"),
        ("bigint", "123456789012345678901234567890", "123456789012345678901234567890"),
        ("i32?", "", None),
        ("i32?", "0", 0),
        ("Rarity", " rare ", "Rare"),
        ("Element", "Fire + ice", ["Fire", "Ice"]),
        ("Element[]", "Fire|Ice, Ice", [["Fire", "Ice"], ["Ice"]]),
        ("i32[]", "1,2,3", [1, 2, 3]),
        ("i32[]", "10 200", [10, 200]),
        ("i32[]", "[1, 2,]", [1, 2]),
        ("f32[]", "1,5; 2,5;", [1.5, 2.5]),
        ("string[]", "a b, c", ["a b", "c"]),
        ("string[]", "a, b; c", ["a, b", "c"]),
        ("string[]", '" a; ""b""", "", 5" nail', [' a; "b"', "", '5" nail']),
        ("string[]", "a\nb\n", ["a", "b"]),
        ("string[]", '["a,b"]', ["a,b"]),
        ("i32[][]", "1, 2; 3", [[1, 2], [3]]),
        ("i32[][]", "[1, 2], [3]", [[1, 2], [3]]),
        ("map<Rarity, f32>", "Rare: 1, Common: 2.5", {"Common": 2.5, "Rare": 1}),
        ("map<string, i32[]>", 'a = 1, 2; "b:c" = 3', {"a": [1, 2], "b:c": [3]}),
        ("map<i32, string>", '{"1": "x"}', {"1": "x"}),
        ("Point", "x: 1", {"X": 1, "Y": 7}),
        ("Point[]", "X: 1, Y: 2; X: 3", [{"X": 1, "Y": 2}, {"X": 3, "Y": 7}]),
        ("vec3", "(1, 2.5, 3)", [1, 2.5, 3]),
        ("vec2[]", "(1,2), (3,4)", [[1, 2], [3, 4]]),
        ("color", "#FF000000", [1, 0, 0, 0]),
        ("curve", "0, 0; 2, 10", [[0, 0, 0, 5], [2, 10, 5, 0]]),
        ("json", '{"a": [1, null]}', {"a": [1, None]}),
        ("type<Point>", "point", "Point"),
        ("ptr T", "", None),
        ("ptr T", " a ", "t/a"),
        ("ptr[] T", "t/a, a", ["t/a", "t/a"]),
    ],
)
def test_a_cell(tmp_path, type_, cell, value):
    assert rows_of(one_cell(tmp_path, type_, cell))[0]["V"] == value


@pytest.mark.parametrize(
    ("type_", "cell", "cause"),
    [
        ("i32", "3.5", "whole number"),
        ("i32", "1.000", "ambiguous"),
        ("i32", "1_000", "whole number"),
        ("i32", "TRUE", "whole number"),
        ("u8", "256", "does not fit"),
        ("i64", "1.23457E+17", "dropping digits"),
        ("f32", "1e39", "too large"),
        ("bool", "2", "true or false"),
        ("i32[]", "1,000", "part of a number"),
        ("i32[]", "1 000", "part of a number"),
        ("i32[]", "1,,2", "empty"),
        ("f32[]", "1,5, 2,5", "part of a number"),
        ("i32[2]", "1", "expected 2"),
        ("string[]", "a (b, c", "never closed"),
        ("map<string, i32>", "a: 1, a: 2", "twice"),
        ("map<string, i32>", "a 1", "key: value"),
        ("Point", "Z: 1", "unknown field"),
        ("json", "{", "never closed"),
    ],
)
def test_a_wrong_cell(tmp_path, type_, cell, cause):
    [(place, message)] = errors_of(one_cell(tmp_path, type_, cell))
    assert place == "t.csv:2:3"
    assert message.startswith("V")
    assert cause in message


def test_one_decimal_comma_or_two_numbers(tmp_path):
    [(_, message)] = errors_of(one_cell(tmp_path, "f32[]", "1,5", ";"))
    assert "part of a number" in message


def test_empty_cells_and_missing_columns(tmp_path):
    schema = 'T { i32 N; i32 A = 5; i32? B = 6; string C = "c"; i32? D = 8 }'
    assert rows_of(table_project(tmp_path, schema, "N,A,B,C\n1,,,\n")) == [
        {"N": 1, "A": 5, "B": None, "C": "c", "D": 8}
    ]


def test_dotted_headers(tmp_path):
    schema = (
        TYPES
        + "T { Point At; Point? Goal; f32[3] Offset = [1, 2, 3]; Point[] Way; map<string, i32> Stats; color Tint }"
    )
    content = """\
At.X,Goal.x,Offset.1,Way[0].X,Way.1.Y,Stats.hp,Stats[a.b],Tint.r
1,2,9,3,4,5,6,0.5
2,,,,8,,0,
3,,,,,,,
"""
    first, second, third = rows_of(table_project(tmp_path, schema, content))
    assert first == {
        "At": {"X": 1, "Y": 7},
        "Goal": {"X": 2, "Y": 7},
        "Offset": [1, 9, 3],
        "Way": [{"X": 3, "Y": 7}, {"X": 0, "Y": 4}],
        "Stats": {"a.b": 6, "hp": 5},
        "Tint": [0.5, 0, 0, 1],
    }
    assert (second["Goal"], second["Offset"], second["Stats"]) == (None, [1, 2, 3], {"a.b": 0})
    assert second["Way"] == [{"X": 0, "Y": 7}, {"X": 0, "Y": 8}]
    assert (third["Way"], third["Stats"]) == ([], {})


def test_an_inline_object_from_dotted_headers(tmp_path):
    project = table_project(tmp_path, TYPES + "T { i32 N; auxptr Point P }", "N,P.X\n1,4\n2,\n")
    objects = objects_of(project)
    assert objects[objects["t/1"]["data"]["P"]]["data"] == {"X": 4, "Y": 7}
    assert objects["t/2"]["data"]["P"] is None


def test_errors_in_and_under_dotted_headers(tmp_path):
    schema = TYPES + "T { [range(0, 5)] i32[] A; i32[] B; Point P; [range(0, 5)] map<string, i32> M }"
    project = table_project(tmp_path, schema, "A.0,A.1,B.1,P.Z,P.Y,M.a,M.b\n1,9,,,x,1,9\n")
    places = [place.removeprefix("t.csv:") for place, _ in errors_of(project)]
    assert places == ["1:9", "1:13", "2:3", "2:7", "2:11"]


FAMILY = "T { [key] u8 Id }\nAxe : T { i32 Edge }\nBow : T { ptr T Arrow }"


def test_a_column_picks_the_subtype(tmp_path):
    content = "Id,Kind,Edge,Arrow\n1,Bow,,2.0\n2,,,\n3,axe,4,\n"
    assert objects_of(table_project(tmp_path, FAMILY, content, settings='type_column = "Kind"')) == {
        "t/1": {"type": "Bow", "data": {"Id": 1, "Arrow": "t/2"}},
        "t/2": {"type": "T", "data": {"Id": 2}},
        "t/3": {"type": "Axe", "data": {"Id": 3, "Edge": 4}},
    }


def test_wrong_subtypes(tmp_path):
    project = table_project(tmp_path, FAMILY, "Id,Kind,Edge\n1,Bow,4\n2,Axx,\n", settings='type_column = "Kind"')
    stray, unknown = errors_of(project)
    assert stray == ("t.csv:2:7", "'Edge' is no field of Bow, so this cell must be empty")
    assert unknown == ("t.csv:3:3", "Kind: unknown type 'Axx'; did you mean 'Axe'?")


def test_renamed_ignored_and_stale_columns(tmp_path):
    settings = 'ignore = ["To do"]\ncolumns = { "Price ($)" = "A", "@C" = "B" }'
    project = table_project(tmp_path, "T { i32 A; i32 B }", "Price ($),to_do,,Old\n1,x,2,3\n", settings=settings)
    assert [place for place, _ in errors_of(project)] == ["t.csv:1:18"]
    assert len(build(project, allow_stale=True).warnings) == 1
    (project / "t.csv").write_text("Price ($),to_do,\n1,x,2\n")
    assert rows_of(project) == [{"A": 1, "B": 2}]


def test_fifty_mistakes_give_fifty_errors(tmp_path):
    schema = f"""{TYPES}T {{
        [key] string Id; [range(1, 99)] u8 Level; f32 Speed; bool Flag; Rarity Rarity; ptr! T Next; i32[2] Pair
        fixed Cost; [pattern("[a-z]+")] string Word; color Tint; map<Rarity, i32> Odds
    }}"""
    right = ["1", "1.5", "1", "Rare", "r0", "1;2", "1", "a", "#000000", "Rare:1"]
    wrong = [
        ["0", "100", "256", "x", "1.5"],
        ["fast", "1e99", "5%", "#REF!", "1..2"],
        ["2", "maybe", "-1", "#N/A", "tru"],
        ["Epic", "9", "Rare|Common", "Rar", "-"],
        ["nobody", "t/nobody", "", "{", "R0x"],
        ["1", "1;2;3", "a;1", "[1", "1;2.5"],
        ["0.0000001", "1e30", "cheap", "$5", "1/2"],
        ["A", "a b", "1", "é", "a_"],
        ["#00", "red", "1;2", "#GG0000", "1;2;3;4;5"],
        ["Epic:1", "Rare:x", "Rare", "Rare:1;Rare:2", "{1"],
    ]
    lines, expected = ["Id,Level,Speed,Flag,Rarity,Next,Pair,Cost,Word,Tint,Odds"], []
    for column, cells in enumerate(wrong):
        for cell in cells:
            before = ",".join([f"r{len(expected)}", *right[:column], ""])
            lines.append(before + ",".join([cell, *right[column + 1 :]]))
            expected.append(f"t.csv:{len(lines)}:{len(before) + 1}")
    errors = errors_of(table_project(tmp_path, schema, "\n".join(lines)))
    assert len(expected) == 50
    assert [place for place, _ in errors] == expected
