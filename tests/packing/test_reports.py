"""dump, diff, why and stats."""

import json

import pytest
import xxhash

from polyglot.cli.main import main
from polyglot.diagnostics import InputError
from polyglot.packing.diff_text import as_markdown, as_text
from polyglot.packing.diffing import diff
from polyglot.packing.dumping import dump, dump_json
from polyglot.packing.statistics import stats
from polyglot.pipeline.building import build
from polyglot.pipeline.explaining import why
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES
from tests.support.tables import table_project


def package(folder, schema, content, **options):
    return build(table_project(folder, schema, content, **options)).packages["main"]


@pytest.mark.parametrize("project", [GAME, EVERY_TYPE, HARD_NAMES])
def test_reports_on_whole_projects(project):
    data = build(project).packages["main"]
    assert json.loads(b"".join(dump_json(data))) == dump(data)
    assert not diff(data, data)
    usage = stats(data)
    assert sum(row.total for row in usage.rows) == usage.size == len(data)
    assert sum(row.count for row in usage.rows) == len(dump(data))
    sections = int.from_bytes(data[36:40], "little")
    [rest] = [row.total for row in usage.rows if row.name == "(header and padding)"]
    assert 40 + 24 * sections <= rest < 48 + 32 * sections


def test_dump_spells_each_kind_of_value(tmp_path):
    schema = """flags F { A, B, Both = 3 }
        T { f32 S; f64 D; f32 Z; f32 N; u64 U; fixed X; bigint B; F F; json J; file R; map<F, i8> M }"""
    (tmp_path / "data/res").mkdir(parents=True)
    (tmp_path / "data/res/r.bin").write_bytes(b"abc")
    row = "2.2,0.30000000000000004,-0.0,nan,18446744073709551615,-0.50,-5,Both,[1.10],r.bin,A|B: 1"
    assert b"".join(dump_json(package(tmp_path, schema, f"S,D,Z,N,U,X,B,F,J,R,M\n{row}"))).decode() == (
        '{\n  "t/1": {"type": "T", "data": {"S": 2.2, "D": 0.30000000000000004, "Z": -0.0, "N": "nan", '
        '"U": 18446744073709551615, "X": "-0.5", "B": "-5", "F": ["A", "B"], "J": [1.10], '
        f'"R": {{"path": "r.bin", "size": 3, "hash": "{xxhash.xxh64_hexdigest(b"abc")}"}}, "M": {{"A|B": 1}}}}}}\n}}\n'
    )


def test_an_empty_package(tmp_path):
    data = package(tmp_path, "T { i32 N }", "N\n")
    assert b"".join(dump_json(data)) == b"{}\n"
    assert stats(data).size == len(data)


@pytest.mark.parametrize("words", [["dump"], ["stats"], ["why", "x"], ["diff", "other.pkg"]])
def test_a_damaged_package_is_an_error(tmp_path, capsys, words):
    (tmp_path / "p.pkg").write_bytes(package(tmp_path, "T { i32 N }", "N\n1\n")[:-1])
    assert main([words[0], str(tmp_path / "p.pkg"), *words[1:]]) == 1
    assert "p.pkg: error: " in capsys.readouterr().err


def test_diff_lists_objects_and_fields(tmp_path):
    schema = "T { [key] string Id; f32 F; i32[] L; map<string, i32> M }"
    old = package(tmp_path, schema, "Id,F,L,M\na,0,1;2;3,x:1;y:2\nb,,,\nsame,1,,\n")
    new = package(tmp_path, schema, "Id,F,L,M\nsame,1,,\nc,,,\na,-0.0,1;9;2;3,y:3;z:4\n")
    assert as_text(diff(old, new)).splitlines() == [
        "- t/b (T)",
        '+ t/c (T) {"Id": "c", "F": 0.0, "L": [], "M": {}}',
        "~ t/a (T)",
        "    F: 0.0 -> -0.0",
        "    L[1]: added 9",
        '    M["x"]: removed 1',
        '    M["y"]: 2 -> 3',
        '    M["z"]: added 4',
        "1 added, 1 removed, 1 changed",
    ]


def test_a_row_inserted_in_a_keyless_table_is_one_change(tmp_path):
    def rows(numbers, edited=None):
        last = f"t/{len(numbers)}"
        return "N,V,Last\n" + "".join(f"{number},{int(number == edited)},{last}\n" for number in numbers)

    schema = "T { i32 N; i32 V; ptr T Last }"
    old = package(tmp_path, schema, rows(range(100)))
    new = package(tmp_path, schema, rows([0, 1, 500, *range(2, 90), *range(91, 95), 501, *range(95, 100)], edited=50))
    found = diff(old, new)
    assert [one.data["N"] for one in found.added] == [500, 501]
    assert [(one.path, one.data["N"]) for one in found.removed] == [("t/91", 90)]
    assert [(one.path, [field.field for field in one.fields]) for one in found.changed] == [("t/52", ["V"])]
    assert "renumbered: t/3..90 -> t/4..91" in as_text(found)


def test_diff_across_schemas(tmp_path):
    old = package(tmp_path, "enum E { A }\nT { i32 Hp; i32 Gone; E E }", "Hp\n1\n2\n")
    schema = "enum E { [alias(A)] B }\nT { [alias(Hp)] f32 Health; i32 Mana = 5; E E }"
    assert as_text(diff(old, package(tmp_path, schema, "Hp,Mana\n1,\n2,6\n"))).splitlines() == [
        "schema: renamed member E.A to B",
        "schema: removed field T.Gone",
        "schema: added field T.Mana",
        "schema: renamed field T.Hp to Health",
        "schema: changed field T.Health: i32 -> f32",
        "~ t/2 (T)",
        "    Mana: added 6",
        "0 added, 0 removed, 1 changed; the schema differs",
    ]


def test_users_text_stays_text_in_markdown(tmp_path):
    old, new = (package(tmp_path, "T { string S }", f"S\n{text}\n") for text in ("a", '"<b>|`x`\n@me"'))
    assert '| `t/1` | `S` | `"a"` | `` "<b>\\|`x`\\n@me" `` |' in as_markdown(diff(old, new))


def test_diff_as_json(tmp_path, capsys):
    for name, number in ("old", 1), ("new", 2):
        (tmp_path / name).write_bytes(package(tmp_path, "T { i32 N }", f"N\n{number}\n"))
    assert main(["diff", str(tmp_path / "old"), str(tmp_path / "new"), "--format", "json"]) == 0
    changed = json.loads(capsys.readouterr().out)["changed"]
    assert changed == [{"path": "t/1", "type": "T", "fields": [{"field": "N", "old": 1, "new": 2}]}]


def test_stats_gives_arrays_text_and_indexes_to_their_type(tmp_path):
    data = package(tmp_path, "T { [index] u8 N; string[] S }", "N,S\n2,ab;cde\n1,ab\n")
    [row] = [row for row in stats(data).rows if row.name == "T"]
    assert (row.count, row.fields, row.arrays, row.text, row.indexes) == (2, 24, 24, 7, 8)


@pytest.fixture
def graph(tmp_path):
    content = "Id,Next,M.k\nroot,long;a,\nlong,a;longer,\nlonger,end,\na,root,end\nend,,\nalone,,\n"
    schema = "T { [key] string Id; ptr[] T Next; map<string, ptr T> M }"
    return table_project(tmp_path, schema, content, settings='[packages.p]\nroots = ["t/r*"]')


def test_why_gives_the_shortest_chain(graph, capsys):
    assert main(["why", str(graph), "t/end"]) == 0
    assert capsys.readouterr().out == "p: t/root (T), a root\n  Next[1] -> t/a (T)\n  M[k] -> t/end (T)\n"
    with pytest.raises(InputError, match="no package of this project holds 't/alone'"):
        why(graph, "t/alone")


def test_why_in_a_package(graph):
    file = build(graph, graph / "out").files["p"]
    assert [step.path for step in why(file, "t/end", roots=["t/longer"])[0].steps] == ["t/longer", "t/end"]
    [chain] = why(file, "t/end")
    assert (chain.from_root, chain.steps[-1].path) == (False, "t/end")
    with pytest.raises(InputError, match="no chain"):
        why(file, "t/root", roots=["t/end"])
