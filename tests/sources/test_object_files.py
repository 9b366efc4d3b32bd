import os

import pytest

import polyglot
from tests.support.building import built, errors
from tests.support.small_projects import write_project

SCHEMA = """
Icon { string Name }
Thing rtti {
    [alias(Title)] string DisplayName
    ptr Icon Icon
}
Tool : Thing {
    u8 Level = 3
    ptr[] Thing Parts
    map<string, ptr Icon> Skins
}
Tree { Tree[] Branches }
"""


def with_files(folder, schema=SCHEMA, **texts):
    return write_project(folder, schema, files={f"data/objs/{name}.json": text for name, text in texts.items()})


def test_a_file_as_putki_writes_it(tmp_path):
    text = """\ufeff{\r
        "$schema": "https://example.com/tool.json", type: "tool",
        data: { parent: { _rtti_type: 7, display_name: "Saw\\u002e" Icon: "#1" }, Parts: ["", "a#2"], },
        aux: [ { ref: "#1", type: "Icon", data: { Name: "saw" } },
               { ref: "#2", type: "Thing", data: { Title: "blade", Icon: "#1" } },
               { ref: "#unused", type: "Gone", data: {} } ] }"""
    assert built(with_files(tmp_path, a=text)) == {
        "a#1": {"Name": "saw"},
        "a#2": {"DisplayName": "blade", "Icon": "a#1"},
        "a": {"DisplayName": "Saw.", "Icon": "a#1", "Level": 3, "Parts": [None, "a#2"], "Skins": {}},
    }
    assert errors(tmp_path, polyglot.check) == ["a.json:6:40: unknown type 'Gone'"]


def test_inline_objects_are_named_for_their_place(tmp_path):
    icon = {"type": "Icon", "data": {"Name": "x"}}
    data = {"Icon": icon, "Parts": [None, {"type": "Tool", "data": {"Icon": icon}}], "Skins": {"red": icon}}
    objects = built(write_project(tmp_path, SCHEMA, {"a": ("Tool", data)}))
    assert list(objects) == ["a#Icon", "a#Parts[1].Icon", "a#Skins[red]", "a", "a#Parts[1]"]
    assert objects["a#Parts[1]"]["Icon"] == "a#Parts[1].Icon"


def test_errors_are_found_under_parent_aux_and_inline(tmp_path):
    text = """{type: "Tool", data: {
parent: {title: 5},
Parts: [{type: "Tool", data: {
Level: 300}}, "#x"]},
aux: [{ref: "#x", type: "Thing", data: {
Icon: "a"}}]}"""
    assert errors(with_files(tmp_path, a=text)) == [
        "a.json:2:17: DisplayName: expected text in quotes, found 5",
        "a.json:4:8: Level: 300 does not fit u8, which holds 0 to 255",
        "a.json:6:7: Icon: 'a' is of type Tool, not Icon",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[]", "a.json:1:1: expected {"),
        ('{"data": {}}', "a.json:1:1: this object has no 'type'"),
        ('{"type": "Icon", "data": 1}', "a.json:1:1: expected an object"),
        ('{"type": "Icon", "data": {}, "data": {}}', "a.json:1:30: 'data' is given twice"),
        ('{"type": "Icon", "data": {}, "grop": "x"}', "a.json:1:30: unknown key 'grop'; did you mean 'group'?"),
        ('{"type": "Icon", "data": {}, "group": ""}', "a.json:1:39: group: expected a group's name"),
        ('{"type": "Icon", "data": {}, "aux": [{}]}', "a.json:1:38: aux[0]: an aux object needs a ref"),
        ('{"type": "Tool", "data": {"Title": "", "parent": {"Title": ""}}}', "a.json:1:51: the field 'DisplayName'"),
        ('{"type": "Thing", "data": {"Icon": {"Name": ""}}}', "a.json:1:36: Icon: an inline object is written"),
        (b'{"type": "Icon",\n"data": {"Name": "\xe9"}}', "a.json:2:19: this file is not UTF-8"),
        ('{"type": "Icon", "data": {}}'.encode("utf-16"), "a.json:1:1: this file is not UTF-8"),
    ],
)
def test_a_wrong_file(tmp_path, text, expected):
    (found,) = errors(with_files(tmp_path, a=text), allow_stale=True)
    assert found.startswith(expected)


@pytest.mark.parametrize(("depth", "words"), [(64, None), (65, "more than 64 deep"), (5000, "levels deep")])
def test_nesting_is_limited(tmp_path, depth, words):
    with_files(tmp_path, a='{"type": "Tree", "data": ' + '{"Branches": [' * depth + "{}" + "]}" * depth + "}")
    if words:
        assert words in "".join(errors(tmp_path))
    else:
        assert list(built(tmp_path)) == ["a"]


@pytest.mark.parametrize("schema", ["Deep { Deep? In }", "Deep model { Deep In }", "Deep { json In }"])
@pytest.mark.parametrize("depth", [140, 290, 100_000])
def test_no_nesting_overflows_the_stack(tmp_path, schema, depth):
    with_files(tmp_path, schema, a='{"type": "Deep", "data": ' + '{"In": ' * depth + "{}" + "}" * depth + "}")
    if "json" in schema and depth == 140:
        assert list(built(tmp_path)) == ["a"]
    else:
        assert all(" deep" in error for error in errors(tmp_path))


def test_only_object_files_are_read(tmp_path):
    good = '{"type": "Icon", "data": {}}'
    files = {
        "b/é.v2.json": good,
        "B.JSON": good,
        "._a.json": "\0",
        ".git/x.json": "?",
        "a.json~": "?",
        "t.json": "[{}]",
    }
    toml = '[[tables]]\nfile = "data/objs/t.json"\ntype = "Icon"'
    folder = write_project(
        tmp_path / ".hidden", SCHEMA, toml=toml, files={f"data/objs/{n}": t for n, t in files.items()}
    )
    (folder / "data/objs/b/loop").symlink_to("..")
    os.mkfifo(folder / "data/objs/pipe.json")
    assert list(built(folder)) == ["B", "b/é.v2", "t/1"]


MODEL = """
World model root {
    [strict] Place Home
    map<string, Place> Places
}
Place model {
    i32 X = 2
    Place Inner
}
Town : Place {}
"""


def test_children_of_a_model_need_no_envelope(tmp_path):
    data = {"Places": {"a": {"X": 5}, "b": {"type": "Town", "data": {}}}}
    objects = built(write_project(tmp_path, MODEL, {"w": ("World", data)}))
    assert objects["w"] == {"Home": "w#Home", "Places": {"a": "w#Places[a]", "b": "w#Places[b]"}}
    assert [objects[path]["X"] for path in ("w#Home", "w#Places[a]", "w#Places[b]")] == [2, 5, 2]


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ({"w": ("World", {"Places": {"a b": {}}})}, "holds only A-Z"),
        ({"w": ("World", {"Home": {"type": "Town", "data": {}}})}, "must be exactly a Place"),
        ({"w": ("World", {"Places": {"a": "p", "b": "p"}}), "p": ("Place", {})}, "a node has one parent"),
        ({"p": ("Place", {"Inner": "q"}), "q": ("Place", {"Inner": "p"})}, "a child of itself"),
        ({f"p{n}": ("Place", {"Inner": f"p{n + 1}" if n < 70 else None}) for n in range(71)}, "more than 64 deep"),
    ],
)
def test_a_model_is_a_tree(tmp_path, objects, words):
    assert [words in error for error in errors(write_project(tmp_path, MODEL, objects))] == [True]
