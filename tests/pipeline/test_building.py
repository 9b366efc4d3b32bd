import json
import os
import subprocess
import sys

import pytest

import polyglot
from polyglot.cli.main import main
from tests.support.building import brief, built, errors
from tests.support.places import EVERY_TYPE, GAME, outside_project
from tests.support.small_projects import write_project

LINKED = """
Node rtti {
    [key] string Id
    ptr Node Next
    ptr Move Move
    [no-out] ptr Node Source
}
Leaf : Node {}
Move {
    [key] u16 Number
    [unique] name? Title
}
Holder { ptr! Node Held }
[unique(X, Y)]
Cell {
    i32 X
    i32? Y
}
"""
MOVES = '[[tables]]\nfile = "moves.jsonl"\ntype = "Move"\n'


def node(key, **fields):
    return "Node", {"Id": key, **fields}


def test_a_pointer_is_a_path_or_a_key(tmp_path):
    objects = {
        "a": node("x", Next="y", Move=7),
        "b": node("y", Next="a", Move="moves/7"),
        "c": node("c", Next="c", Move="7"),
    }
    found = built(write_project(tmp_path, LINKED, objects, MOVES, {"moves.jsonl": '{"Number": 7}'}))
    assert [(found[path]["Next"], found[path]["Move"]) for path in "abc"] == [(path, "moves/7") for path in "bac"]


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ({"a": node("b", Next="b"), "b": node("z")}, "Next: 'b' is both the path of one object and the key of 'a'"),
        ({"a": node("sword", Next="swrod")}, "Next: no Node has the path or key 'swrod'; did you mean 'sword'?"),
        ({"a": node("x", Move="moves/07")}, "Move: no Move has the path or key 'moves/07'; did you mean 'moves/7'?"),
        ({"a": node("x", Move="a")}, "Move: 'a' is of type Node, not Move"),
        ({"a": ("Holder", {})}, "Held: it must point at a Node, and cannot be null or left out"),
        ({"a": ("Holder", {"Held": 1.5})}, "Held: no Node has the path or key '1.5'"),
    ],
)
def test_a_wrong_pointer(tmp_path, objects, message):
    found = errors(write_project(tmp_path, LINKED, objects, MOVES, {"moves.jsonl": '{"Number": 7}'}))
    assert [error.split(": ", 1)[1] for error in found] == [message]


def test_a_clash_names_both_places(tmp_path):
    cells = {f"c{n}": ("Cell", {"X": 1, "Y": y}) for n, y in enumerate([1, None, None, 2, 1])}
    objects = {"a": node("x"), "b": ("Leaf", {"Id": "x"}), "moves/9": node("y"), **cells}
    moves = '{"Number": 7, "Title": "Jab"}\n{"Number": 8, "Title": "JAB"}\n{"Number": 9}\n{"Number": 7}'
    with pytest.raises(polyglot.InputError) as caught:
        polyglot.build(write_project(tmp_path, LINKED, objects, MOVES, {"moves.jsonl": moves}))
    assert sorted((brief(one), brief(one.notes[0]).split(": ")[0]) for one in caught.value.diagnostics) == [
        ("9.json:1:1: two objects have the path 'moves/9'", "moves.jsonl:3:1"),
        ("b.json:1:33: Id: the key 'x' is also that of 'a'", "a.json:1:33"),
        ("c4.json:1:32: X: the unique value (X, Y) '1', '1' is also that of 'c0'", "c0.json:1:32"),
        ("moves.jsonl:2:24: Title: the unique value 'JAB' is also that of 'moves/7'", "moves.jsonl:1:24"),
        ("moves.jsonl:4:12: Number: the key '7' is also that of 'moves/7'", "moves.jsonl:1:12"),
    ]


def test_two_tables_cannot_give_one_path(tmp_path):
    toml = "".join(f'[[tables]]\nfile = "{name}.jsonl"\ntype = "Cell"\npath = "c/{{row}}"\n' for name in "ab")
    write_project(tmp_path, LINKED, toml=toml, files={"a.jsonl": "{}", "b.jsonl": "{}\n{}"})
    assert errors(tmp_path) == ["b.jsonl:1:1: two objects have the path 'c/1'"]


def test_build_judges_what_it_reaches_and_check_judges_all(tmp_path):
    objects = {"ui/a": node("a", Next="b", Source="bad"), "ui/x/c": node("c"), "b": node("b"), "bad": node(1)}
    write_project(tmp_path, LINKED, objects, files={"data/objs/broken.json": "{"})
    assert list(built(tmp_path, packages={"main": ["ui/*"]})) == ["b", "ui/a"]
    assert list(built(tmp_path, packages={"main": ["ui/**"]})) == ["b", "ui/a", "ui/x/c"]
    assert list(built(tmp_path, packages={"main": ["**/c", "**/b"]})) == ["b", "ui/x/c"]
    assert errors(tmp_path, packages={"main": ["broken"]}) == ["broken.json:1:1: this '{' is never closed"]
    assert len(errors(tmp_path, polyglot.check)) == 2
    assert errors(tmp_path, packages={"main": ["ui/aa"]}) == [
        "the root 'ui/aa' of the package 'main' matches no object; did you mean 'ui/a'?"
    ]
    assert "cannot name a package" in errors(tmp_path, packages={"../x": ["b"]})[0]


def test_long_chains_and_wide_fans_are_followed(tmp_path):
    rows = [{"Next": [f"t/{n + 2}"]} for n in range(3000)] + [{"Next": [f"t/{n}" for n in range(3002, 3400, 2)]}]
    rows += [{"Next": [f"t/{n + 400}"]} for n in range(3002, 3402)] + [{}] * 400
    toml = '[[tables]]\nfile = "t.json"\ntype = "Link"'
    write_project(tmp_path, "Link { ptr[] Link Next }", toml=toml, files={"t.json": json.dumps(rows)})
    numbers = [*range(5, 3002), *range(3002, 3400, 2), *range(3402, 3800, 2)]
    assert list(built(tmp_path, packages={"main": ["t/5"]})) == [f"t/{n}" for n in numbers]


def test_stale_data_is_only_a_warning_when_allowed(tmp_path):
    write_project(tmp_path, LINKED, {"a": node("a", Next="gone", Old=1)})
    assert len(errors(tmp_path)) == 2
    assert [one.severity for one in polyglot.build(tmp_path, allow_stale=True).warnings] == ["warning"] * 2
    assert built(tmp_path, allow_stale=True)["a"]["Next"] is None
    write_project(tmp_path, LINKED, {"a": ("Holder", {"Held": "gone"})})
    assert len(errors(tmp_path, allow_stale=True)) == 1
    write_project(tmp_path, "Holder { [required] ptr Holder Held }")
    assert "a value is required" in errors(tmp_path, allow_stale=True)[-1]


GROUPED = """
Item rtti {
    string Name
    ptr Item Other
    type<Item> Kind
    [group(server)] string SecretText
    [group(server)] file SecretFile
    [group(server)] ptr Item SecretPointer
    ptr SecretType Transitive
}
[group(server)]
SecretType : Item {}
"""


def test_nothing_of_another_group_is_in_the_bytes(tmp_path):
    item = {
        "Name": "public",
        "SecretText": "secret 1",
        "SecretFile": "secret.txt",
        "SecretPointer": {"type": "Item", "data": {"Name": "secret 2"}},
        "Transitive": "secret3",
    }
    files = {
        "data/res/secret.txt": "secret 4",
        "data/objs/secret5.json": '{"type": "Item", "group": "server", "data": {"Name": "secret 6"}}',
        "secret.jsonl": '{"Name": "secret 7"}',
    }
    toml = '[[tables]]\nfile = "secret.jsonl"\ntype = "Item"\ngroup = "server"'
    write_project(tmp_path, GROUPED, {"a": ("Item", item), "secret3": ("SecretType", {})}, toml, files)
    client, server = (polyglot.build(tmp_path, tmp_path / "out", groups=groups) for groups in ([], ["server"]))
    assert b"secret" not in client.packages["main"].lower()
    assert b"server" not in client.packages["main"]
    assert list(polyglot.dump(client.packages["main"])) == ["a"]
    assert all(word.encode() in server.packages["main"] for word in ("secret 1", "secret 2", "secret 4", "secret 7"))
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["main.pkg", "main.server.pkg"]
    assert errors(tmp_path, groups=["sever"]) == ["unknown group 'sever'; did you mean 'server'?"]


@pytest.mark.parametrize("field", [{"Other": "s"}, {"Other": "b#SecretPointer"}, {"Kind": "SecretType"}])
@pytest.mark.parametrize("command", [polyglot.build, polyglot.check])
def test_a_packaged_field_cannot_aim_at_another_group(tmp_path, field, command):
    inline = {"SecretPointer": {"type": "Item", "data": {}}}
    write_project(tmp_path, GROUPED, {"a": ("Item", field), "b": ("Item", inline), "s": ("SecretType", {})})
    assert ["is only in the group 'server'" in error for error in errors(tmp_path, command)] == [True]
    assert "s" in built(tmp_path, groups=["server"])


def test_a_group_that_only_an_object_file_names_can_be_generated(tmp_path):
    write_project(tmp_path, LINKED, files={"data/objs/a.json": '{"type": "Cell", "group": "editor", "data": {}}'})
    assert polyglot.generate(tmp_path, tmp_path / "out", languages=["ir"], groups=["editor"]).files
    assert list(built(tmp_path, groups=["editor"])) == ["a"]
    found = errors(tmp_path, polyglot.generate, out=tmp_path / "out", groups=["editr"])
    assert found == ["unknown group 'editr'; did you mean 'editor'?"]


def test_a_path_cannot_be_made_of_another_groups_field(tmp_path):
    toml = '[[tables]]\nfile = "t.jsonl"\ntype = "Item"\npath = "t/{SecretText}"'
    (found,) = errors(write_project(tmp_path, GROUPED, toml=toml, files={"t.jsonl": "{}"}))
    assert "belongs to the group 'server'" in found


@pytest.mark.parametrize("kind", ["file", "asset"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("../../polyglot.toml", "must be a path within"),
        ("/polyglot.toml", "must be a path within"),
        ("C:x", "must be a path within"),
        ("sub\\a.txt", "backslash"),
        ("sub//a.txt", "not a plain path"),
        ("a\0", "not a plain path"),
        ("out/polyglot.toml", "leads out of"),
        ("gone.txt", "does not exist"),
    ],
)
def test_a_resource_must_lie_in_its_folder(tmp_path, kind, name, words):
    write_project(tmp_path, f"T {{ {kind} F }}", {"a": ("T", {"F": name})}, files={"data/res/sub/a.txt": "a"})
    (tmp_path / "data/res/out").symlink_to(tmp_path)
    assert [words in error for error in errors(tmp_path)] == [True]


def test_builds_at_once_give_the_same_bytes_anywhere(tmp_path):
    folder = EVERY_TYPE.copy(tmp_path / ".elsewhere")
    for file in folder.rglob("*"):
        if file.suffix in (".json", ".jsonl", ".typedef", ".toml") and "res" not in file.relative_to(folder).parts:
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    command = [sys.executable, "-m", "polyglot", "build", "--out", tmp_path / "out"]
    settings = [{"PYTHONHASHSEED": "1", "TZ": "UTC-9"}, {"PYTHONHASHSEED": "2", "LC_ALL": "C"}]
    builds = [subprocess.Popen(command, cwd=folder, env=os.environ | one) for one in settings]
    assert [process.wait() for process in builds] == [0, 0]
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == {
        "main.pkg": polyglot.build(EVERY_TYPE).packages["main"]
    }


def test_a_failed_build_leaves_the_earlier_package(tmp_path, capsys):
    write_project(tmp_path, LINKED, {"a": node("a")})
    command = ["build", str(tmp_path), "--out", str(tmp_path / "out")]
    assert (main(command), main(["check", str(tmp_path)])) == (0, 0)
    earlier = (tmp_path / "out/main.pkg").read_bytes()
    write_project(tmp_path, LINKED, {"b": node(2)})
    assert main(command) == 1
    assert "b.json:1:33: error: Id: expected text" in capsys.readouterr().err
    assert (tmp_path / "out/main.pkg").read_bytes() == earlier
    assert main(["check", str(tmp_path), "--format", "json"]) == 1
    assert [one["column"] for one in json.loads(capsys.readouterr().out)] == [33]


def test_a_long_build_shows_progress_on_a_terminal(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("polyglot.cli.progress._PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert main(["build", str(GAME), "--out", str(tmp_path)]) == 0
    assert "Packing main" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("project", "roots", "count", "stale"),
    [
        ("claw", ["globalsettings"], 4, 0),
        ("claw", ["ui/mainmenu/screen"], 16, 0),
        ("claw", ["maps/testmap/testmap"], 4, 0),
        ("laxion", ["main-terrain"], 4, 1),
        ("putki-simple", ["everything", "triply-nested"], 19, 2),
        ("putki-custom-editor", ["**"], 2, 0),
    ],
)
def test_real_putki_packages(project, roots, count, stale):
    result = polyglot.build(outside_project(f"putki/{project}"), packages={"p": roots}, allow_stale=bool(stale))
    assert (len(polyglot.dump(result.packages["p"])), len(result.warnings)) == (count, stale)


def test_check_finds_what_no_package_of_a_real_project_reaches():
    found = errors(outside_project("putki/claw"), polyglot.check)
    unknown = sorted(error.split("'")[1] for error in found if "unknown" in error)
    assert " ".join(unknown) == "Bytes DCOUT_FILE DataFileBase DataFileBase FileBase NoOutput Output Streaming"
    assert all("unknown" in error or "does not exist" in error for error in found)
