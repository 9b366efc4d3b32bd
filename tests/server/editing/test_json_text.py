import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot.server.editing.json_text import patched, same
from polyglot.server.editing.merging import merged
from polyglot.sources.lenient import parse


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ('{a: 1, /* x */ "b" : 2.50}', {"a": 3, "b": parse("2.50")}, '{a: 3, /* x */ "b" : 2.50}'),
        ("{\r\n\ta: 1 // one\r\n}", {"a": 1, "b": 2}, "{\r\n\ta: 1, // one\r\n\tb: 2\r\n}"),
        ("{\n  a: 1, // one\n}", {"a": 1, "b c": 2}, '{\n  a: 1, // one\n  "b c": 2,\n}'),
        ('{\n  "a": 1,\n  // why\n  "b": 2\n}', {"a": 1}, '{\n  "a": 1\n  // why\n}'),
        ('{"a": 1, "b": 2}', {"c": 1, "b": 2}, '{"c": 1, "b": 2}'),
        ("[1, 2, 3]", [1, 3], "[1, 3]"),
        ("[1, 2, 3]", [1, 2], "[1, 2]"),
        ("[1,2]", [1, 2, 3], "[1,2,3]"),
        ("[\n 0x, // a\n 2 // b\n]", [2, parse("0x")], "[\n 2, // b\n 0x // a\n]"),
        ("[1]", [True], "[true]"),
    ],
)
def test_only_what_differs_is_rewritten(text, value, expected):
    assert patched(text, value) == expected


KEYS = st.sampled_from(["a", "b", "c d", "true", "é"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "//", '"\n']),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=250, deadline=None)
@given(VALUES, VALUES, st.sampled_from([None, 2]), st.booleans())
def test_any_value_becomes_any_other(old, new, indent, remarks):
    text = json.dumps([old], indent=indent)
    result = patched(text.replace("\n", " // r, ]\n") if remarks else text, [new])
    assert same(parse(result) if remarks else json.loads(result), [new])


def test_merging_joins_other_lines_and_refuses_the_same():
    assert merged(b"a\nb\nc\n", b"A\nb\nc\n", b"a\nB\nc\nd\n") == b"A\nB\nc\nd\n"
    assert merged(b"a\nb\n", b"A\nb\n", b"X\nb\n") is None
