import subprocess
import sys

import pytest

from polyglot.syntax import parser

SOURCES = {"a": "A { vec2[] X = [(1, 2)]; oops }", "b": "/// Doc.\nflags B { X, Y = X | 1 << 2 }"}


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYGLOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_only_a_changed_file_is_parsed_again(monkeypatch):
    first = parser.parse_all(SOURCES, "project")
    parsed, parse = [], parser.parse
    monkeypatch.setattr(parser, "parse", lambda text: parsed.append(text) or parse(text))
    assert parser.parse_all(SOURCES, "project") == first
    assert parser.parse_all(SOURCES | {"a": "C {}"}, "project") == {"a": parse("C {}"), "b": first["b"]}
    assert parsed == ["C {}"]


@pytest.mark.parametrize("damage", [lambda data: data[:20], lambda data: data.replace(b"Doc", b"Bad"), lambda _: b""])
def test_a_damaged_cache_is_a_miss(cache_folder, damage):
    first = parser.parse_all(SOURCES, "project")
    files = list(cache_folder.rglob("*.msgpack"))
    assert files
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
    assert parser.parse_all(SOURCES, "project") == first


def test_a_cache_that_cannot_be_written_is_no_error(cache_folder):
    cache_folder.write_text("a file in the folder's place")
    assert parser.parse_all(SOURCES, "project") == parser.parse_all(SOURCES)


def test_only_the_first_run_imports_lark():
    program = "import sys, polyglot.syntax.parser as p; print(len(p.parse('A {}').declarations), 'lark' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True).strip() for _ in range(2)]
    assert runs == ["1 True", "1 False"]
