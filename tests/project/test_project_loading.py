from pathlib import Path

import pytest

from polyglot.diagnostics import InputError
from polyglot.project.loading import load_project, load_schema, select_groups
from tests.support.places import GAME, outside_project


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files below `game`, a folder in the current one."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            path = Path("game", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


def errors():
    with pytest.raises(InputError) as caught:
        load_schema(load_project("game"))
    return [error.render().splitlines()[0] for error in caught.value.diagnostics]


def test_every_setting(write):
    manifest = """\ufeffname = "Studio.Game"
        schemas = ['my\\types', "my"]
        assets = "art"
        configs = ["Server"]
        plugins = "steps.py"
        [[tables]]
        file = "moves.csv"
        type = "Move"
        ignore = ["notes"]
        columns = { "Price ($)" = "Price" }
        [packages.base]
        roots = ["a/*"]
        [packages.level-1]
        roots = ["b"]
        depends = ["base"]
        [targets]
        lua = "art"
    """.replace("\n", "\r\n")
    write({"polyglot.toml": manifest, "my/types/a.typedef": "A {}", "my/.#a.typedef": "?", "art/x": "", "steps.py": ""})
    project = load_project("game")
    assert (project.name, project.configs) == ("Studio.Game", ("Default", "Server"))
    assert (project.objects, project.assets) == (Path("game/data/objs"), Path("game/art"))
    assert (project.plugins, project.targets) == ((Path("game/steps.py"),), {"lua": Path("game/art")})
    [table] = project.tables
    assert (table.file, table.columns, table.location.line) == (Path("game/moves.csv"), {"Price ($)": "Price"}, 6)
    assert project.packages["level-1"].depends == ("base",)
    assert [str(struct.location) for struct in load_schema(project).structs] == ["game/my/types/a.typedef:1:1"]


def test_every_wrong_setting_is_reported_at_its_line(write):
    manifest = [
        ('name = "My Game"', "cannot be a namespace"),
        ('schemas = ["schema"]', "did you mean 'schemas'?"),
        ('object = "x"', "did you mean 'objects'?"),
        ("resources = 3", "must be text"),
        ("[[tables]]", None),
        ('file = "a.csv"', None),
        ('typ = "A"', "did you mean 'type'?"),
        ("[[tables]]", "'file' is missing"),
        ('type = "A"', None),
        ('plugins = ["a.py"]', "move it above"),
        ('[packages."../up"]', "cannot name a package"),
        ("roots = [1]", "list of texts"),
        ("[packages.menu]", None),
        ('roots = "a"', None),
        ('depends = ["menu"]', "depends on itself"),
        ("[packages.Menu]", "would be one file"),
        ('roots = "a"', None),
        ('depends = ["meno"]', "unknown package 'meno'"),
    ]
    write({"polyglot.toml": "\n".join(line for line, _ in manifest), "schemas/a.typedef": ""})
    expected = [(number, words) for number, (_, words) in enumerate(manifest, 1) if words]
    for error, (number, words) in zip(errors(), expected, strict=True):
        assert error.startswith(f"game/polyglot.toml:{number}:")
        assert words in error


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({}, "game: error: there is no such folder"),
        ({"x": ""}, "game: error: this folder has no polyglot.toml"),
        ({"polyglot.toml": "\nname = Game"}, "game/polyglot.toml:2:8: error: this is not valid TOML"),
        ({"polyglot.toml": "a = " + "[" * 9999}, "game/polyglot.toml"),
        (
            {"polyglot.toml": 'name = "G"', "schemas/a.typedef": b"\n// \xe9"},
            "game/schemas/a.typedef:2:1: error: this is",
        ),
        ({"putki-compiler.config": "name:G\ndep:gone"}, "game/putki-compiler.config:2:1: error: there is no"),
        ({"putki-compiler.config": "version:1.0"}, "game/putki-compiler.config:1:1: error: the project has no name"),
    ],
)
def test_a_project_that_cannot_be_read(write, files, start):
    write(files)
    [error] = errors()
    assert error.startswith(start)


def test_putki_modules_are_loaded_once(write):
    write(
        {
            "putki-compiler.config": "top\r\nTop\r\n400\r\ndep:ext/a\r\ndep:ext/b\r\nconfig:Server",
            "ext/a/putki-compiler.config": "config-version:1.0\nname:A\nsrc:types\ndep:../b\ndep:../../\n",
            "ext/a/types/a.typedef": "#icnlude b\nA\n{\nB B [build-config]\n}",
            "ext/b/putki-compiler.config": "version:1.0\nname:B\nconfig:Phone\ndep:ext/a",
            "ext/b/src/b.typedef": "B\n{\n}",
        }
    )
    project = load_project("game")
    assert (project.name, project.putki) == ("Top", True)
    assert [field.name for field in load_schema(project).struct["A"].fields] == ["BDefault", "BServer", "BPhone"]


@pytest.mark.parametrize(
    ("name", "structs"),
    [("claw", 67), ("laxion", 26), ("mmo-demo", 30), ("putki-custom-editor", 3), ("putki-simple", 16)],
)
def test_real_putki_projects(name, structs):
    assert len(load_schema(load_project(outside_project("putki") / name)).structs) == structs


def test_selecting_groups():
    schema = load_schema(load_project(GAME))
    assert "LootTable" not in select_groups(schema, []).struct
    assert "LootTable" in select_groups(schema, ["server"]).struct
    with pytest.raises(InputError, match="unknown group 'sever'; did you mean 'server'"):
        select_groups(schema, ["sever"])
