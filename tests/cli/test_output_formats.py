import json

import pytest

from polyglot.cli.main import COMMANDS, main
from tests.support.small_projects import write_project


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_project(tmp_path / "a,b", "T {\n  strng X\n}")

    def run(format_):
        assert main(["check", "a,b", "--format", format_]) == 1
        return capsys.readouterr()

    return run


def test_text(check):
    first, line, caret = check("text").err.splitlines()
    assert first.startswith("a,b/schemas/small.typedef:2:3: error: ")
    assert first.endswith("did you mean 'string'?")
    assert (line, caret) == ("      strng X", "      ^^^^^")


def test_json(check):
    (record,) = json.loads(check("json").out)
    assert [record[key] for key in ("severity", "file", "line", "column")] == [
        "error",
        "a,b/schemas/small.typedef",
        2,
        3,
    ]


def test_github(check):
    assert check("github").out.startswith("::error file=a%2Cb/schemas/small.typedef,line=2,col=3::")


def test_msbuild(check):
    assert check("msbuild").out.startswith("a,b/schemas/small.typedef(2,3): error PG0001: ")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"polyglot {command}" in capsys.readouterr().out.partition("example:")[2]
