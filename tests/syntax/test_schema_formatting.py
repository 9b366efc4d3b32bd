import re

import pytest

from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import InputError, Report
from polyglot.project.loading import load_project, read_schemas
from polyglot.syntax.formatting import format_schema
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES, outside_project

UNTIDY = """

#include other.typedef
enum Mode:u8{A,B=1<<2}
[index( A,B )]
Item:Base   rtti { /// Of the item.

\t[range(1,9),index]u8 A=1;   // why
  map < string,ptr! Item > [] B ,


      /* kept   as is */ f32 [3] C=[ 1,2,
3 ]
  vec2 D=vec2 (1,2); Mode E = Mode . A

  link Item A->World.Items }
Empty { };
"""
TIDY = """\
#include other.typedef
enum Mode : u8 { A, B = 1 << 2 }
[index(A, B)]
Item : Base rtti /// Of the item.
{
    [range(1, 9), index] u8 A = 1 // why
    map<string, ptr! Item>[] B

    /* kept   as is */ f32[3] C = [1, 2,
        3]
    vec2 D = vec2(1, 2); Mode E = Mode.A

    link Item A -> World.Items
}

Empty {}
"""


def test_the_style():
    assert format_schema(UNTIDY) == TIDY
    assert format_schema(TIDY) == TIDY


def test_windows_line_ends_are_kept():
    assert format_schema(UNTIDY.replace("\n", "\r\n")) == TIDY.replace("\n", "\r\n")


def test_a_syntax_error_is_located():
    with pytest.raises(InputError, match=r"a\.typedef:2:4: error: expected a name"):
        format_schema("S {\nint\n}", "a.typedef")


@pytest.mark.parametrize(
    "name", [GAME, EVERY_TYPE, HARD_NAMES, "claw", "laxion", "mmo-demo", "putki-custom-editor", "putki-simple"], ids=str
)
def test_formatting_keeps_meaning_and_comments(name):
    project = load_project(outside_project("putki") / name if isinstance(name, str) else name)
    before = read_schemas(project, Report())
    after = {file: format_schema(text) for file, text in before.items()}

    def meaning(sources):
        schema = compile_schema(sources, putki=project.putki, configs=project.configs)
        comments = [comment.rstrip() for text in sources.values() for comment in re.findall("//.*", text)]
        return re.sub(r"line=\d+, column=\d+", "", repr(schema)), comments

    assert meaning(after) == meaning(before)
    assert {file: format_schema(text) for file, text in after.items()} == after
