import json
import os
from random import Random

import numpy as np
import pytest

import polyglot
from polyglot.runtime.columns import PathRun, Records
from polyglot.sources import lenient, parallel, splitting
from polyglot.sources.decoding import RowDecoder
from tests.support.building import built, errors
from tests.support.places import EVERY_TYPE, HARD_NAMES
from tests.support.small_projects import write_project

SCHEMA = """
Row rtti {
    [key] string Id
    u8 MaxLevel
    Part[] Parts
    ptr Row Next
}
Big : Row { f32 Size }
Part { string Id }
Plain { i32 N }
"""


def table(folder, name, text, settings="", struct="Row"):
    toml = f'[[tables]]\nfile = "{name}"\ntype = "{struct}"\n{settings}'
    return write_project(folder, SCHEMA, toml=toml, files={name: text})


def rows(count):
    return [{"Id": f"é{n}", "MaxLevel": n % 100, "Parts": [], "Next": f"é{(n + 1) % count}"} for n in range(count)]


FORMS = {
    "lines.jsonl": lambda rows: "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "one-line.json": lambda rows: "\ufeff" + json.dumps(rows, ensure_ascii=False),
    "indented.json": lambda rows: json.dumps(rows, indent=2),
    "lenient.json": lambda rows: "// ]\n[" + "".join(f"{json.dumps(row)}, /* }} */\n" for row in rows) + "]",
}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(splitting, "PIECE_SIZE", 700)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.usefixtures("small_pieces")
def test_rows_keep_their_order_across_pieces_and_processes(tmp_path, name):
    data = rows(600)
    # These look like the start of a row, where a piece might be cut.
    for row in data[400:440]:
        row["Parts"] = [{"Id": "}, {"}] * 9
    expected = [(f"t/{row['Id']}", row | {"Next": f"t/{row['Next']}"}) for row in data]
    data[77] = data[77] | {"MaxLevel": 77.0}
    assert list(built(table(tmp_path, name, FORMS[name](data), 'path = "t/{Id}"')).items()) == expected


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.usefixtures("small_pieces")
def test_only_the_wrong_row_is_parsed_for_its_place(tmp_path, monkeypatch, name):
    data = rows(600)
    data[500]["MaxLevel"] = 4242
    text = FORMS[name](data)
    parsed, parse = [], lenient.parse_located
    monkeypatch.setattr(lenient, "parse_located", lambda text: parsed.append(text) or parse(text))
    before = text.removeprefix("\ufeff").partition("4242")[0].split("\n")
    assert errors(table(tmp_path, name, text)) == [
        f"{name}:{len(before)}:{len(before[-1]) + 1}: MaxLevel: 4242 does not fit u8, which holds 0 to 255"
    ]
    assert len(parsed) == 1


def test_the_habits_of_a_table_keep_it_on_the_quick_way(tmp_path, monkeypatch):
    data = [
        {"kind": "Big", "id": str(n), "notes": {"a": ":"}, **({"max_level": 1} if n % 2 else {})} for n in range(200)
    ]
    monkeypatch.setattr("polyglot.sources.rows.Rows.convert", None)
    objects = built(table(tmp_path, "t.json", json.dumps(data), 'type_column = "Kind"\nignore = ["Notes"]'))
    assert [one["MaxLevel"] for one in objects.values()] == [0, 1] * 100
    assert objects["t/3"] == {"Id": "3", "MaxLevel": 1, "Parts": [], "Next": None, "Size": 0}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.json", '{"Id": "a"}', "t.json:1:1: expected '['"),
        ("t.json", '[{"Id": "a"},\n5]', "t.json:2:1: expected a row"),
        ("t.json", '[{"Id": "a"}', "t.json:1:1: this '[' is never closed"),
        ("t.json", '[{"Id": "é"},\n{"Id": "b",\n{"Id": "c"}]', "t.json:3:1: expected a key"),
        ("t.json", '[{"Id": "é"}, {"Id" "b"}]', "t.json:1:21: expected ':'"),
        ("t.json", "[]".encode("utf-16"), "t.json:1:1: this file is not UTF-8"),
        ("t.jsonl", '{"Id": "a"}\n{"Id": "b"} {"Id": "c"}', "t.jsonl:2:13: expected the end"),
        ("t.jsonl", b'{"Id": "a"}\n{"Id": "\xff"}', "t.jsonl:2:9: this file is not UTF-8"),
        ("t.jsonl", '{"Id": "a", "Kind": "Plain"}', "t.jsonl:1:21: 'Plain' is not Row"),
        ("t.jsonl", '{"Id": "a", "Kind": "Row", "Kind": "Big"}', "t.jsonl:1:28: 'Kind' is given twice"),
    ],
)
def test_a_wrong_table(tmp_path, name, text, expected):
    (found,) = errors(table(tmp_path, name, text, 'type_column = "Kind"'))
    assert found.startswith(expected)


@pytest.mark.parametrize("text", ["[]", " [\n]\n", "[ /* none yet */ ]"])
def test_a_table_may_be_empty(tmp_path, text):
    assert built(table(tmp_path, "t.json", text)) == {}


def test_a_file_without_bytes_gets_a_warning(tmp_path):
    assert ["is empty" in one.message for one in polyglot.check(table(tmp_path, "t.jsonl", ""))] == [True]


def test_the_same_fault_in_every_row_is_counted(tmp_path):
    with pytest.raises(polyglot.InputError) as caught:
        polyglot.build(table(tmp_path, "t.jsonl", '{"Old": 1}\n' * 250, struct="Plain"))
    assert [one.location.line for one in caught.value.diagnostics] == list(range(1, 201))
    assert caught.value.diagnostics[-1].notes[0].message == "50 more objects have the same fault"


def test_paths_are_runs_unless_selection_breaks_them_up(tmp_path):
    table(tmp_path, "t.jsonl", "{}\n" * 100, struct="Plain")

    def paths(*roots):
        (objects,) = polyglot.build(tmp_path, packages={"main": roots}).datasets["main"].objects
        return [(one.prefix, one.first_number, one.count) if isinstance(one, PathRun) else one for one in objects.paths]

    assert paths("t/*") == [("t/", 1, 100)]
    assert paths("t/7", "t/9", "t/10*") == [["t/7", "t/9", "t/10", "t/100"]]


def test_a_path_pattern_takes_several_fields(tmp_path):
    table(tmp_path, "t.jsonl", '{"Id": "a", "MaxLevel": 3}', 'path = "{max_level}/{Id}-{row}.x"')
    assert list(built(tmp_path)) == ["3/a-1.x"]
    table(tmp_path, "t.jsonl", "{}", 'path = "{Idd}"')
    assert "did you mean 'Id'?" in errors(tmp_path)[0]


def test_work_that_a_helper_drops_is_done_again():
    parent = os.getpid()

    def square(number):
        if os.getpid() != parent:
            os._exit(1)
        return number * number

    assert parallel.map_jobs(square, range(1000), "", parallel.no_progress) == [n * n for n in range(1000)]


def _outcome(folder):
    try:
        return polyglot.build(folder).packages
    except polyglot.InputError as error:
        return sorted(one.location.file for one in error.diagnostics)


def _mutated(random, value):
    """JSON text for the value, now and then with a repeated, respelt or missing key, or another value."""
    if random.random() < 0.004:
        return random.choice(["null", "-0", "1", "1.0", "1e39", '""', '"1"', "[]", "{}", "true", str(2**64), "-1"])
    if isinstance(value, list):
        return f"[{','.join(_mutated(random, item) for item in value)}]"
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=random.random() < 0.5)
    pairs = [
        f"{json.dumps(key.lower() if random.random() < 0.01 else key)} :{_mutated(random, item)}"
        for key, item in value.items()
        for _ in range(random.choices([0, 1, 2], [1, 300, 1])[0])
    ]
    return f"{{{','.join(pairs)}}}"


@pytest.mark.parametrize("source", [EVERY_TYPE, HARD_NAMES], ids=lambda folder: folder.name)
def test_a_dump_builds_again_and_both_ways_agree(tmp_path, monkeypatch, source):
    """Also on damaged data: the quick way accepts nothing that the careful way refuses or reads otherwise."""
    dumped = polyglot.dump(polyglot.build(source).packages["main"])
    folder = source.copy(tmp_path / "project")
    (folder / "polyglot.toml").write_text('name = "Again"\nobjects = "again"')

    def write(path, data):
        file = folder / "again" / f"{path}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'{{"type": "{dumped[path]["type"]}", "data": {data}}}', encoding="utf-8")

    def carefully():
        with monkeypatch.context() as patch:
            patch.setattr(RowDecoder, "decode", lambda *_: (Records(0, {}), np.zeros(0, int)))
            return _outcome(folder)

    for path, one in dumped.items():
        write(path, json.dumps(one["data"]))
    assert polyglot.dump(_outcome(folder)["main"]) == dumped
    assert _outcome(folder) == carefully()
    random = Random(1)
    for _ in range(12):
        chosen = random.sample(list(dumped), len(dumped) // 3)
        for path in chosen:
            write(path, _mutated(random, dumped[path]["data"]))
        assert _outcome(folder) == carefully()
        for path in chosen:
            write(path, json.dumps(dumped[path]["data"]))


@pytest.mark.parametrize("end", ["}", ",}"])
def test_columns_rename_keys(tmp_path, end):
    columns = 'columns = { "名" = "Id", Id = "max_level", MaxLevel = "#", "@" = "Kind" }\ntype_column = "Kind"'
    lines = [f'{{"名": "a{n}", "Id": {n}, "MaxLevel": 9, "@": "Big", "Size": 2{end}' for n in range(2)]
    objects = built(table(tmp_path, "t.jsonl", "\n".join(lines), columns))
    assert objects["t/a1"] == {"Id": "a1", "MaxLevel": 1, "Parts": [], "Next": None, "Size": 2}


def test_errors_under_renamed_keys(tmp_path):
    text = '{"Id": "a", "Lv.": 300}\n{"Id": "b", "Lv.": 1, "MaxLevel": 2}'
    assert errors(table(tmp_path, "t.jsonl", text, 'columns = { "Lv." = "MaxLevel" }')) == [
        "t.jsonl:1:20: MaxLevel: 300 does not fit u8, which holds 0 to 255",
        "t.jsonl:2:23: the field 'MaxLevel' is given twice",
    ]


def test_a_file_that_is_nearly_json_is_not_lost_in_silence(tmp_path):
    write_project(tmp_path, SCHEMA, files={"data/objs/a.jsonc": '{"type": "Plain", "data": {}}'})
    assert [one.message for one in polyglot.check(tmp_path)] == ["this file is not read; an object file ends in .json"]
