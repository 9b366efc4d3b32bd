import pytest

import polyglot
from polyglot.cli.main import main
from tests.support.small_projects import write_project

RELEASED = "enum E { A }\nT { u8 Level; string Name; E Kind; [deprecated] u8 Old }\nSub : T { }"


@pytest.fixture
def verdict(tmp_path, capsys):
    released = polyglot.build(write_project(tmp_path / "old", RELEASED, {"t": ("T", {"Level": 1})}), tmp_path)

    def judge(before, after, data=None):
        project = write_project(tmp_path / "new", RELEASED.replace(before, after), {"t": ("T", data or {})})
        return main(["compat", str(released.files["main"]), str(project)]), capsys.readouterr().err

    return judge


@pytest.mark.parametrize(
    "change",
    [
        ("", ""),
        ("u8 Level", "u32 Level; f32 New", {"Level": 255}),
        ("string Name", "[alias(Name)] string Title"),
        ("; [deprecated] u8 Old", ""),
        ("{ A }", "{ A, B }"),
        ("{ A }", "{ [fallback] A, B }", {"Kind": "B"}),
    ],
)
def test_compatible(verdict, change):
    assert verdict(*change) == (0, "")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("u8 Level", "u32 Level", {"Level": 256}), "typedef:2:9: error: released programs cannot read the package"),
        (("string Name", "string Title"), "T.Name is gone"),
        (("string Name", "i32 Name"), "T.Name was string, which cannot be read as i32"),
        (("{ A }", "{ A, B }", {"Kind": "B"}), "T.Kind: E has no member for B"),
        (("\nSub : T { }", ""), "type Sub is gone"),
    ],
)
def test_incompatible_and_said_once(verdict, change, message):
    status, errors = verdict(*change)
    assert status == 1
    assert message in errors
    assert errors.count("error:") == 1


@pytest.mark.parametrize(("member", "status"), [("C", 1), ("[alias(B)] C", 0), ("C = 7", 0)])
def test_a_fallback_does_not_hide_a_renamed_member(tmp_path, capsys, member, status):
    schema = "enum E {{ [fallback] A, {} }}\nT {{ E Kind }}"
    polyglot.build(write_project(tmp_path / "old", schema.format("B"), {"t": ("T", {"Kind": "B"})}), tmp_path)
    project = write_project(tmp_path / "new", schema.format(member), {"t": ("T", {"Kind": "C"})})
    assert main(["compat", str(tmp_path / "main.pkg"), str(project)]) == status
    assert capsys.readouterr().err.count("add [alias(B)]") == status
