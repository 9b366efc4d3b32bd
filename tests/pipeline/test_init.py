"""polyglot init."""

import datetime

import pytest

from polyglot.cli.main import main
from polyglot.diagnostics import InputError
from polyglot.pipeline.starting import init
from tests.support.tables import objects_of, rows_of, write_xlsx


def drafted(folder, content, name="items.csv"):
    (folder / name).write_text(content, encoding="utf-8")
    init(folder / "game", tables=[folder / name])
    return folder / "game"


def schema_of(project):
    return [line.strip() for line in (project / "schemas/game.typedef").read_text(encoding="utf-8").splitlines()]


def test_the_example_builds(tmp_path):
    assert main(["init", str(tmp_path / "game")]) == 0
    assert objects_of(tmp_path / "game")["heroes/knight"]["data"]["Weapon"] == "items/sword"


@pytest.mark.parametrize("name", ["polyglot.toml", "putki-compiler.config", "data/items.csv"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError):
        init(tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_types_are_drafted_without_loss(tmp_path):
    project = drafted(
        tmp_path,
        """Stock list
id;zip;serial;huge;weight;count;rare;kind;odd
a;007;123456789012345678;123456789012345678901234;1,5;1;yes;Tool;1.500
b;120;2;1;2;;no;Food;2
c;130;3;2;0,25;3;no;Tool;3
d;140;4;3;1,250;4;no;Food;4
""",
    )
    expected = ["[key] string Id", "string Zip", "i64 Serial", "string Huge", "f64 Weight", "i32? Count", "bool Rare"]
    assert {*expected, "Kind Kind", "enum Kind { Tool, Food }", "string Odd", "Item"} <= set(schema_of(project))
    first, second, _, last = rows_of(project)
    assert list(first.values()) == [
        *("a", "007", 123456789012345678, "123456789012345678901234", 1.5, 1, True, "Tool", "1.500")
    ]
    assert (second["Count"], last["Weight"]) == (None, 1.25)


def test_hard_headers(tmp_path):
    headers = '#,,Price ($),2nd,名前,a.b,name,Name,name,class,"two\nlines",Größe,#notes'
    project = drafted(tmp_path, f"{headers}\n1,2,3,4,5,6,7,8,9,10,11,12,x\n", "{my} list.csv")
    assert [list(row.values()) for row in rows_of(project)] == [list(range(1, 13))]
    assert main(["generate", str(project), "--out", str(tmp_path / "out"), "--lang", "python"]) == 0


def test_a_workbook_with_references_and_dates(tmp_path):
    write_xlsx(
        tmp_path / "all.xlsx",
        Types=[["id", "since"], [1, datetime.date(2027, 1, 2)], [2, None]],
        Moves=[["key", "type_id", "level", "follows"], ["jab", 2, 1, None], ["hook", 1, 2, "jab"], ["x", 1, 1, "hook"]],
        Empty=[],
    )
    init(tmp_path, tables=[tmp_path / "all.xlsx"])
    objects = objects_of(tmp_path)
    assert objects["Types/1"] == {"type": "Type", "data": {"Id": 1, "Since": "2027-01-02"}}
    assert objects["Moves/hook"]["data"] == {"Key": "hook", "TypeId": "Types/1", "Level": 2, "Follows": "Moves/jab"}


def test_json_rows(tmp_path):
    content = """{"id": 1, "code": "07", "tags": ["a"], "cost ($)": 1.5, "more": {"x": 1}, "note": ""}
{"id": 2, "code": null, "tags": [], "cost ($)": 2}
"""
    assert rows_of(drafted(tmp_path, content, "items.jsonl")) == [
        {"Id": 1, "Code": "07", "Tags": ["a"], "Cost": 1.5, "More": {"x": 1}, "Note": ""},
        {"Id": 2, "Code": None, "Tags": [], "Cost": 2, "More": None, "Note": None},
    ]


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "no row of headers"), ("~$a.xlsx", "lock"), ("a.xls", ".xlsx")])
def test_what_is_no_table(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        drafted(tmp_path, "", name)
    assert not (tmp_path / "game").exists()


def test_grouped_numbers_under_a_row_of_group_titles(tmp_path):
    rows = [["About", "About", "Sizes", "Sizes"], ["id", "cost", "mass", "far"], ["a", "1.200", "1.234,5", "1\xa0200"]]
    write_xlsx(tmp_path / "all.xlsx", S=[*rows, ["b", "3", "\N{MINUS SIGN}2,5", "7"]])
    init(tmp_path, tables=[tmp_path / "all.xlsx"])
    assert [list(row.values()) for row in rows_of(tmp_path)] == [["a", "1.200", 1234.5, 1200], ["b", "3", -2.5, 7]]


def test_a_json_key_that_no_field_can_be_named_for(tmp_path):
    [row] = rows_of(drafted(tmp_path, '{"Id": 1, "名前": "a"}', "items.jsonl"))
    assert list(row.values()) == [1, "a"]
