"""Runs the TextMate grammar in babi's engine, which uses Oniguruma as editors do."""

import json
import shutil

import pytest
from babi.highlight import Grammars, highlight_line

from polyglot.analysis.resolving import BUILT_IN
from tests.support.places import EVERY_TYPE, GAME, ROOT

EXTENSION = ROOT / "editors" / "vscode"


@pytest.fixture(scope="module")
def scopes(tmp_path_factory):
    """Gives each piece of a text that has a scope, with the innermost one."""
    grammar = json.loads((EXTENSION / "package.json").read_text())["contributes"]["grammars"][0]
    folder = tmp_path_factory.mktemp("grammars")
    shutil.copy(EXTENSION / grammar["path"], folder / f"{grammar['scopeName']}.json")
    compiler = Grammars(str(folder)).compiler_for_scope(grammar["scopeName"])

    def run(text):
        state, found = compiler.root_state, []
        for number, line in enumerate(text.splitlines()):
            state, regions = highlight_line(compiler, state, f"{line}\n", number == 0)
            pieces = [(line[one.start : one.end].strip(), one.scope[-1].removesuffix(".typedef")) for one in regions]
            found += [(piece, scope) for piece, scope in pieces if piece and scope != "source"]
        assert len(state.entries) == 1, "a scope was left open"
        return found

    return run


TYPE, BUILT, FIELD = "entity.name.type", "support.type", "variable.other.member"
ATTRIBUTE, NUMBER, MODIFIER = "entity.other.attribute-name", "constant.numeric", "storage.modifier"
ASSIGN = ("=", "keyword.operator.assignment")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("string name", [("string", BUILT), ("name", FIELD)]),
        ("int flags // why", [("int", BUILT), ("flags", FIELD), ("// why", "comment.line.double-slash")]),
        ("ptr![] Texture Texture", [("ptr!", MODIFIER), ("Texture", TYPE), ("Texture", FIELD)]),
        ("map<name, ptr Fx> M", [("map", BUILT), ("name", BUILT), ("ptr", MODIFIER), ("Fx", TYPE), ("M", FIELD)]),
        ("float[] [no-out] X", [("float", BUILT), ("no-out", ATTRIBUTE), ("X", FIELD)]),
        ("Box [hidden] X", [("Box", TYPE), ("hidden", ATTRIBUTE), ("X", FIELD)]),
        ("f32 X = -1e-3 [hidden]", [("f32", BUILT), ("X", FIELD), ASSIGN, ("-1e-3", NUMBER), ("hidden", ATTRIBUTE)]),
        ("Mode[1] M = [On]", [("Mode", TYPE), ("1", NUMBER), ("M", FIELD), ASSIGN, ("On", "constant.other")]),
        ("[range(1, 9)] u8? L", [("range", ATTRIBUTE), ("1", NUMBER), ("9", NUMBER), ("u8", BUILT), ("L", FIELD)]),
        ("link A B", [("link", "keyword.other.link"), ("A", TYPE), ("B", FIELD)]),
        ("/// A } brace", [("/// A } brace", "comment.line.documentation")]),
    ],
)
def test_a_line_of_a_struct(scopes, line, expected):
    assert scopes(f"S\n{{\n    {line}\n}}") == [("S", "entity.name.type.struct"), *expected]


def test_headers_and_members(scopes):
    assert scopes("flags F : u8 { A = 1, B }\nAxe : Item no-out {}") == [
        ("flags", "storage.type.enum"),
        ("F", "entity.name.type.enum"),
        ("u8", "entity.other.inherited-class"),
        ("A", "variable.other.enummember"),
        ASSIGN,
        ("1", NUMBER),
        ("B", "variable.other.enummember"),
        ("Axe", "entity.name.type.struct"),
        ("Item", "entity.other.inherited-class"),
        ("no-out", MODIFIER),
    ]


def test_a_string_hides_comments_and_braces(scopes):
    assert ("// }", "string.quoted.double") in scopes('S { string A = "// }" }')


def test_every_built_in_type_is_known(scopes):
    assert [name for name in BUILT_IN if (name, BUILT) not in scopes(f"S {{ {name} X }}")] == []


def test_whole_schemas_close_every_scope(scopes):
    for path in (*GAME.rglob("*.typedef"), *EVERY_TYPE.rglob("*.typedef")):
        assert scopes(path.read_text("utf-8"))
