import csv
import io
from functools import partial

import openpyxl
import pytest

from polyglot.server.editing import containers
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.grid import ObjectGrid
from polyglot.server.editing.problems import problems_in
from tests.support.editing import Edited

SCHEMA = """
Stats { i32 Speed; i32 Reach = 2 }
Move rtti
{
    [key] u32 Id
    string Name
    [range(0, 50)] f32 Power
    bool Rare
    u8? Accuracy = 90
    string[] Tags
    Stats Stats
    vec2 Aim
    ptr Move Next
}
Spell : Move { i32 Mana }
Note { string Text; ptr Note Reply }
Book { ptr[] Move Moves; ptr Note Note }
"""
MOVES = (
    "\ufeffsep=;\r\n"
    "Id;name;Power;Rare;Tags;Stats.Speed;Aim.x;Next;# Notes\r\n"
    "# first ones\r\n"
    '1;"Slash";1,5;no;a|b;3;1;2;"two\r\nlines"\r\n'
    "\r\n"
    "2;Thrust;2,25;yes;;;;;\r\n"
    "3;Short\r\n"
)
BOOK = {"data/objs/book.json": '{"type": "Book", "data": {"Moves": [2, "moves/2"]}}'}


def project(folder, text=MOVES, name="moves.csv", more=BOOK, settings='type = "Move"'):
    return Edited(folder, SCHEMA, {name: text, **more}, f'[[tables]]\nfile = "{name}"\n{settings}\n')


@pytest.fixture
def editor(tmp_path):
    return project(tmp_path)


@pytest.mark.parametrize(
    ("path", "steps", "text", "old", "new"),
    [
        ("moves/1", ("Power",), "3.125", "1,5", "3,125"),
        ("moves/1", ("Name",), "Cut", '"Slash"', '"Cut"'),
        ("moves/2", ("Name",), 'a;"b"', "Thrust", '"a;""b"""'),
        ("moves/1", ("Rare",), "true", ";no;", ";yes;"),
        ("moves/1", ("Tags", 1), "c", "a|b", "a|c"),
        ("moves/1", ("Tags", 1), "c|d", "a|b", '"a; c|d"'),
        ("moves/1", ("Stats", "Speed"), "-4", "b;3", "b;-4"),
        ("moves/1", ("Aim", 0), "0.5", "3;1;2", "3;0,5;2"),
        ("moves/3", ("Stats", "Speed"), "4", "3;Short", "3;Short;;;;4"),
    ],
)
def test_only_the_cell_changes(editor, path, steps, text, old, new):
    editor.type_in(path, steps, text)
    assert editor.text("moves.csv") == MOVES.replace(old, new)
    assert editor.built()


@pytest.mark.parametrize(("steps", "header"), [(("Accuracy",), "Accuracy"), (("Stats", "Reach"), "Stats.Reach")])
def test_a_missing_column_is_added_and_other_rows_keep_their_values(editor, steps, header):
    expected = editor.built()
    (expected["moves/2"]["Stats"] if len(steps) > 1 else expected["moves/2"])[steps[-1]] = 7
    editor.set("moves/2", steps, 7)
    assert f"# Notes;{header}\r\n# first ones\r\n" in editor.text("moves.csv")
    assert editor.built() == expected


@pytest.mark.parametrize(
    "text", ["=cmd|' /C calc'!A0", "+1 sword", "-x", "@SUM(A1)", "\u2060=", "\t=x", " a ", "a\nb", "'tis", "007"]
)
def test_text_stays_text(tmp_path, text):
    editor = project(tmp_path, "Id, Name\n1, a\n2, b\n")
    editor.set("moves/1", ("Name",), text)
    assert editor.built()["moves/1"]["Name"] == text
    cell = list(csv.reader(io.StringIO(editor.text("moves.csv")), skipinitialspace=True))[1][1]
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("text", ["# no more", "#N/A", ""])
def test_text_that_would_not_be_read_back_is_refused(tmp_path, text):
    editor = project(tmp_path, "Text\na\nb\n", "notes.csv", {}, 'type = "Note"')
    with pytest.raises(EditError):
        editor.set("notes/1", ("Text",), text)
    assert editor.drafts.files == []


def test_references_follow_a_rows_key(editor):
    assert editor.type_in("moves/2", ("Id",), "20") == "moves/20"
    assert editor.text("moves.csv") == MOVES.replace(";1;2;", ";1;20;").replace("2;Thrust", "20;Thrust")
    assert '[20, "moves/20"]' in editor.text("data/objs/book.json")


def test_references_follow_rows_that_move_up(tmp_path):
    editor = project(tmp_path, "Text,Reply\na,\nb,notes/3\nc,\n", "notes.csv", {}, 'type = "Note"')
    editor.delete("notes/1")
    assert editor.text("notes.csv") == "Text,Reply\nb,notes/2\nc,\n"


def test_rows_are_made_copied_and_deleted(editor):
    assert editor.duplicate("moves/2") == "moves/4"
    assert editor.create_row("Move", 0) == "moves/5"
    editor.point("moves/5", ("Next",), "moves/4")
    editor.delete("moves/1")
    assert editor.text("moves.csv").endswith(
        "# first ones\r\n\r\n2;Thrust;2,25;yes;;;;;\r\n3;Short\r\n4;Thrust;2,25;yes;;;;;\r\n5;;0;no;;;;4;\r\n"
    )


def test_a_row_is_found_even_if_the_file_has_just_changed(editor):
    editor.built()
    (editor.folder / "moves.csv").write_text("Id,Power\n9,1\n8,1\n7,1\n1,1\n2,1\n")
    editor.set("moves/1", ("Power",), 99)
    assert editor.text("moves.csv") == "Id,Power\n9,1\n8,1\n7,1\n1,99\n2,1\n"
    [(steps, _)] = problems_in(editor.catalog().record("moves/1"), editor.session.diagnostics())
    assert steps == ("Power",)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "moves.json",
            '[\n  {"Id": 1, "Name": "é"}, // one\n  {"Id": 2, "Tags": ["a", "b"]}\n]\n',
            '[\n  // one\n  {"Id": 2, "Tags": ["b", "a"]},\n  {"Kind": "Spell", "Id": 3, "Mana": 4}\n]\n',
        ),
        (
            "moves.jsonl",
            '{"Id": 1, "Name": "é"}\n// two\n{"Id": 2, "Tags": ["a", "b"]}',
            '// two\n{"Id": 2, "Tags": ["b", "a"]}\n{"Kind": "Spell", "Id": 3, "Mana": 4}\n',
        ),
        ("moves.tsv", "Id\tKind\tTags\n1\t\t\n2\t\ta, b", "Id\tKind\tTags\tMana\n2\t\tb, a\t\n3\tSpell\t\t4\n"),
    ],
)
def test_other_kinds_of_table(tmp_path, name, text, expected):
    editor = project(tmp_path, text, name, settings='type = "Move"\ntype_column = "Kind"')
    editor.edit("moves/2", ("Tags",), partial(containers.moved, position=0, to=1))
    editor.set(editor.create_row("Spell", 0), ("Mana",), 4)
    editor.delete("moves/1")
    assert editor.text(name) == expected
    assert editor.built()["moves/3"]["Mana"] == 4


def test_a_workbook_is_only_read(tmp_path):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Books"
    book.active.append(["Moves", "Note"])
    book.active.append([None, "note"])
    book.save(stream)
    note = {"data/objs/note.json": '{"type": "Note", "data": {}}'}
    editor = project(tmp_path, stream.getvalue(), "books.xlsx", note, 'type = "Book"')
    record = editor.catalog().record("Books/1")
    assert (record.at(["Note"]).raw, record.source.cell_of(record.row, "Book", "Note")) == ("note", "Books!B2")
    for action in (
        partial(editor.set, "Books/1", ("Note",), None),
        partial(editor.delete, "Books/1"),
        partial(editor.rename, "note", "other"),
    ):
        with pytest.raises(EditError, match="workbook"):
            action()
    assert editor.drafts.files == []


@pytest.mark.parametrize(
    ("query", "sort", "expected"),
    [
        ("", "Power", [2, 0, 1]),
        ("power>=1.5", "Name", [0, 1]),
        ("Next:thrust", None, [0]),
        ("S Id!=1", "", [1, 2]),
        ("zz", "Id", []),
    ],
)
def test_the_grid_filters_and_sorts(editor, query, sort, expected):
    assert ObjectGrid(editor.catalog(), "Move").select(query, sort).tolist() == expected


def test_the_grid_shows_text_and_references_are_found(editor):
    catalog = editor.catalog()
    grid = ObjectGrid(catalog, "Move")
    assert grid.page(grid.select())[0] == [
        "moves/1",
        "Move",
        "1",
        "Slash",
        "1.5",
        "false",
        "90",
        "a, b",
        "3, 2",
        "1, 0",
        "Thrust",
    ]
    users = catalog.references("moves/2", 1, inward=True)
    assert [(one.path, one.field) for one in users.some] == [("book", "Moves[0]"), ("moves/1", "Next")]
    assert users.counts == {"Book": 2, "Move": 1}
    assert [one.path for one in catalog.search("thr", 9, "Move")] == ["moves/2"]
    assert catalog.search("book", 9, "Move") == []


def test_a_json_row_keeps_the_keys_that_columns_renames(tmp_path):
    toml = '[[tables]]\nfile = "moves.jsonl"\ntype = "Move"\ncolumns = { "Nr." = "Id", "名" = "Name" }'
    editor = Edited(tmp_path, SCHEMA, {"moves.jsonl": '{"Nr.": 1, "名": "a"}\n'}, toml)
    editor.set("moves/1", ("Name",), "b")
    assert editor.text("moves.jsonl") == '{"Nr.": 1, "名": "b"}\n'
    assert editor.built()["moves/1"]["Name"] == "b"
