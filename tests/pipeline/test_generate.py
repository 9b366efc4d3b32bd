import json

import pytest

import polyglot
from polyglot.cli.main import main
from tests.support.small_projects import write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project", "A { f32 X = nan }", files={"schemas/more.typedef": "B { ptr A Y }"})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_again_touches_nothing_and_removes_only_our_stale_files(project, tmp_path):
    out = tmp_path / "out"
    polyglot.generate(project, out)
    theirs = [out / "csharp" / name for name in ("MoreTypes.cs.meta", "Mine.cs")]
    for file in theirs:
        file.write_text("theirs")
    assert polyglot.generate(project, out).written == ()
    (project / "schemas/more.typedef").unlink()
    assert polyglot.generate(project, out).removed == (out / "csharp/MoreTypes.cs",)
    assert [file.read_text() for file in theirs] == ["theirs", "theirs"]


def test_a_manifest_cannot_remove_files_elsewhere(project, tmp_path):
    polyglot.generate(project, tmp_path / "out", languages=["ir"])
    (tmp_path / "out/ir/.polyglot-files").write_text("../../project/polyglot.toml\n")
    assert polyglot.generate(project, tmp_path / "out", languages=["ir"]).removed == ()
    assert (project / "polyglot.toml").exists()


def test_check_fails_on_stale_output_and_writes_nothing(project, tmp_path, capsys):
    out = tmp_path / "out"
    command = ["generate", str(project), "--out", str(out)]
    assert main([*command, "--check"]) == 1
    assert not out.exists()
    assert main(command) == 0
    header = out / "cpp/small.hpp"
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    assert main([*command, "--check"]) == 0
    before = contents(out)
    (project / "schemas/more.typedef").write_text("B { u8 Z }")
    capsys.readouterr()
    assert main([*command, "--check"]) == 1
    assert "small.hpp: error: this generated file is out of date" in capsys.readouterr().err
    assert contents(out) == before


def test_a_wrong_schema_leaves_earlier_output_whole(project, tmp_path):
    polyglot.generate(project, tmp_path / "out")
    before = contents(tmp_path / "out")
    (project / "schemas/more.typedef").write_text("B { Nothing Z }")
    assert main(["generate", str(project), "--out", str(tmp_path / "out")]) == 1
    assert contents(tmp_path / "out") == before


def test_output_does_not_depend_on_the_folder_or_on_processes(tmp_path):
    schema = "".join(f"T{number} {{ string Name; ptr T0 First }}\n" for number in range(200))
    polyglot.generate(write_project(tmp_path / "one", schema), tmp_path / "together", languages=["ir", "cpp", "csharp"])
    for language in ("ir", "cpp", "csharp"):
        polyglot.generate(write_project(tmp_path / "two", schema), tmp_path / "alone", languages=[language])
    assert contents(tmp_path / "together") == contents(tmp_path / "alone")


def test_the_ir_as_json(project, tmp_path):
    polyglot.generate(project, tmp_path / "out", languages=["ir"])
    first, second = json.loads((tmp_path / "out/ir/small.json").read_text())["structs"]
    assert (first["name"], first["size"], first["fields"][0]["default"]) == ("A", 4, "nan")
    assert second["fields"][0]["type"] == {
        "kind": "pointer",
        "target": "A",
        "nullable": True,
        "aux": False,
        "child": False,
    }


def test_an_unknown_language_is_a_wrong_call(project, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["generate", str(project), "--out", "unused", "--lang", "csharpp"])
    assert "did you mean 'csharp'" in capsys.readouterr().err
