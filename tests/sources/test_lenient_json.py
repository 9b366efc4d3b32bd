import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot.sources import lenient
from polyglot.sources.counting import count_keys
from polyglot.sources.lenient import JsonError, Number, Word

TEXT = st.text(st.sampled_from('ab"\\:,{}/ \n\0é😀'), max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=12,
)
QUICK = settings(derandomize=True, deadline=None, max_examples=150)


def test_reads_json_as_people_write_it():
    value = lenient.parse('// note\n{a: [1, 2.50, Red,] /* x */ "b": "u//v",, c: ui/menu#x // y\n}')
    assert value == {"a": [1, Number("2.50"), "Red"], "b": "u//v", "c": "ui/menu#x"}
    assert (type(value["a"][2]), type(value["b"])) == (Word, str)


@pytest.mark.parametrize(
    ("text", "offset", "words"),
    [
        ("", 0, "expected a value"),
        ('{"a": [1,, 2]}', 9, "expected a value"),
        ('{"a": 1,5}', 8, "1234.5"),
        ('{"a" 1}', 5, "expected ':'"),
        ('{"a": "x\ny"}', 6, "not closed on its line"),
        ('{"a": "C:\\data"}', 9, "unknown escape"),
        ('{"a": "\\ud83d"}', 6, "surrogate"),
        ("{“a”: 1}", 1, "straight double quotes"),
        ("{'a': 1}", 1, "straight double quotes"),
        ('{"a": [1}', 8, "expected a value"),
        ('{"a": {}', 0, "never closed"),
        ("{} /* x", 3, "comment is never closed"),
        ("{} {}", 3, "end of the text"),
        ("{\n<<<<<<< HEAD", 2, "merge conflict"),
        ("[" * 100_000, lenient.MAX_DEPTH, "levels deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_says_where_and_why(text, offset, words):
    with pytest.raises(JsonError) as caught:
        lenient.parse(text)
    assert words in caught.value.message
    assert caught.value.offset == offset


@QUICK
@given(VALUES, st.booleans())
def test_both_parsers_agree_on_standard_json(value, ascii_only):
    text = json.dumps(value, ensure_ascii=ascii_only)
    assert lenient.parse(text) == lenient.parse_located(text).value


@QUICK
@given(VALUES)
def test_keys_are_counted_exactly(value):
    keys = []
    text = json.dumps(value, ensure_ascii=False)
    json.loads(text, object_pairs_hook=keys.extend)
    assert count_keys(text.encode()) == len(keys)


@QUICK
@given(st.text(st.sampled_from("{}[]\",:/*\\u0d8 1-.e\na#'"), max_size=30))
def test_any_text_is_parsed_or_refused_at_a_place_in_it(text):
    try:
        assert lenient.parse(text) == lenient.parse_located(text).value
    except JsonError as error:
        assert 0 <= error.offset <= len(text)
