from polyglot.cli.main import main
from polyglot.pipeline.type_paths import MOST_PATHS, describe_type
from tests.support.model_cases import ARENA


def test_it_prints_fields_links_and_paths(capsys):
    assert main(["types", "Armourer", str(ARENA)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Armourer : Smith model",
        *("fields:", "  string[] Tools"),
        *("links:", "  link Gear Tools -> World.Gear"),
        *("paths:", "  Session.Battle.Values.Smith"),
    ]


def test_paths_go_through_collections_subtypes_and_values(tmp_path):
    assert {"Session.Guest.Pet.Bag.<index>", "Session.World.Gear.<key>"} < set(describe_type(ARENA, "Blade").paths)
    assert "Session.World.Levels.<key>" in describe_type(ARENA, "Stats").paths
    assert "[const(Battle)] Point Camera" in [
        one.replace("strict, ", "") for one in describe_type(ARENA, "Session").fields
    ]
    project = _project(tmp_path, "Top model root { Base Any }\nBase model {}\nSub : Base { Leaf Extra }\nLeaf model {}")
    assert describe_type(project, "Leaf").paths == ["Top.Any.(Sub)Extra"]


def test_endless_paths_are_cut_short(tmp_path):
    fields = "\n".join(f"Knot F{number}" for number in range(12))
    report = describe_type(_project(tmp_path, f"Top model root {{ Knot First }}\nKnot model {{\n{fields}\n}}"), "Knot")
    assert MOST_PATHS <= len(report.paths) < 2 * MOST_PATHS
    assert str(report).endswith("... and perhaps more")


def test_unknown_and_grouped_types_are_errors(capsys):
    assert main(["types", "Sesion", str(ARENA)]) == 1
    assert "Session" in capsys.readouterr().err
    assert main(["types", "Trap", str(ARENA)]) == 1
    assert "--group" in capsys.readouterr().err
    assert main(["types", "Trap", str(ARENA), "--group", "server"]) == 0


def _project(folder, schema):
    (folder / "schemas").mkdir()
    (folder / "schemas/a.typedef").write_text(schema)
    (folder / "polyglot.toml").write_text('name = "A"')
    return folder
