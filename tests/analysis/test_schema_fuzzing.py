"""Whatever the text, the compiler refuses it cleanly or gives a schema that every reader finds sound."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import InputError
from polyglot.syntax.formatting import format_schema
from polyglot.syntax.lexer import tokenize
from polyglot.syntax.parser import parse
from tests.support.random_schemas import random_schema, typedef_text

SEED = r"""
/// Doc.
enum E : u8 { A, [fallback, alias(Old)] B = 5 }
[group(tools)] flags F { X, Y = 1 << 3, Z = X | Y }
[index(Kind, Level)]
Item rtti
{
    [key, pattern("\w+")] string Id // why
    E Kind = E.B
    [range(1, 99), unique] u16? Level = 1
    ptr![] Item Parts; type<Item> Maker = Axe
    [length(0, 2)] map<F, f32[2][]> Stats
    [no-out] color Tint = "#102030"
    vec2[] Path = [(1, 2), {nan, -0.0}]
    [build-config] json Extra = "[1]"
}
Axe : Item { fixed Damage = 1.5, Part Part }
Part group(server) { Part? Next; bigint Big = 1e20 }
Game model root { [strict] Hero Hero; map<string, Hero> Heroes }
Hero model { [event(Hit), bubbles] string Key
    link Hero Key -> Heroes
    name Id; [nullable] link Item Id }
"""
TOKENS = [token for token in tokenize(SEED) if token.text]
EXTRAS = [
    "/* a\nb */",
    "/*",
    '"',
    "'",
    "é",
    "@x",
    "#",
    "[0]",
    "[999999]",
    "-1",
    "null",
    "enum",
    "file",
    "const",
    "no-out",
]


def accepts(text):
    try:
        schema = compile_schema({"a.typedef": text}, configs=("Default", "Server"))
    except InputError as error:
        assert all(one.location.line > 0 and one.render() for one in error.diagnostics)
        return False
    for groups in ((), schema.groups[:1], schema.groups):
        encoded = ir.encode_schema(ir.select(schema, groups))
        assert ir.encode_schema(ir.decode_schema(encoded, defaults=True)) == encoded
    return True


def mutated(random):
    words = [token.text for token in TOKENS]
    for _ in range(random.choice((1, 1, 2, 6))):
        at = random.randrange(len(words))
        alike = [token.text for token in TOKENS if token.kind == TOKENS[at].kind]
        other = random.choice([*words, *EXTRAS * 4])
        words[at] = random.choice(["", other, f"{words[at]} {other}", random.choice(alike), random.choice(alike)])
    return " ".join(words)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.integers())
def test_a_random_schema_compiles_to_itself(seed):
    schema = random_schema(Random(seed))
    text = typedef_text(schema)
    assert accepts(text)
    assert ir.encode_schema(compile_schema({"a.typedef": text})) == ir.encode_schema(schema)


def test_the_seed_is_accepted():
    assert accepts(SEED)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_a_damaged_schema(random):
    text = mutated(random)
    accepts(text)
    if not parse(text).problems:
        formatted = format_schema(text)
        assert format_schema(formatted) == formatted


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from([token.text for token in TOKENS] + EXTRAS)).map(" ".join))
def test_any_text(text):
    accepts(text)
