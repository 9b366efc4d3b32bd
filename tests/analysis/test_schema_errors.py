"""Each mistake gives one error, at the place that `‸` marks, and no others in its wake."""

import pytest

from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import InputError
from polyglot.syntax.parser import MAX_FILE_SIZE

ROOT = "G model root { map<string, W> Ws; int N }\nW model {}\n"

MISTAKES = [
    # Syntax
    ("S { int‸\n}", "expected a name, found the end of the line"),
    ("[index(X)] S { X‸: int }", "a field is written 'Type Name'"),
    ("S { int X‸[3] }", "an array is written 'Type[] Name'"),
    ("S { int X = ‸}", "expected a value"),
    ("S { int X ‸int Y }", "expected the end of the line"),
    ("S { string X = ‸'a' }", "double quotes"),
    ('S {\nstring X = ‸"a }\n}', "no closing quote"),
    ("S {\n‸/* open\n}", "no closing '*/'"),
    ("S {\n[range(1, 2) ‸int X\n}", "expected a closing bracket"),
    ("S { map<int, int ‸X }", "expected '>'"),
    ("S\n‸{\nT X\n[index(Y)]\nT rtti\n{\nint Y\n}", "no closing '}'"),
    ("enum E ‸{ A\nS { E X = A }", "no closing '}'"),
    ("S ‸{ int X", "no closing '}'"),
    ("S\n‸int X\nint Y\n}\nT { S S }", "expected '{'"),
    ("S {}\n‸}\nT { S S }", "found '}'"),
    ("S : ‸3 model { [event] int X }\nT : S {}", "expected a name"),
    ("namespace game‸;\nS {}\nT { S S }", "expected '{'"),
    ("S {\nenum E ‸{ A,\nB }\nint X\n}", "expected a name"),
    ("‸struct S {}\nT { S S }", "a struct starts with its name"),
    ("S { [‸hidden] }", "nothing follows"),
    ("A {} B {} S : A : ‸B {}", "at most one base"),
    ("S {\n‸@key int X\n}", "means nothing here"),
    ("enum E { A = ‸$, B }\nS { E X = A }", "expected a value"),
    # Names
    ("Item {}\nS { ‸Itme X }", "did you mean 'Item'?"),
    ("[index(X)] S { ‸strng X }", "did you mean 'string'?"),
    ("[index(X)] S : ‸Gone {}", "unknown type 'Gone'"),
    ("S {}\nenum ‸S { A }", "declared at a.typedef:1:1"),
    ("A { int max_hp }\nB : A { int ‸MaxHp }", "from 'max_hp' at a.typedef:1:9"),
    ("S { int A\n[alias(a)] int ‸B }", "the alias 'a'"),
    ("enum E { Ab, ‸AB }", "differs only in case"),
    ("Item {}\n‸item_view {}", "generated for 'Item' at a.typedef:1:1"),
    ("S { int ‸Größe }", "cannot be a name"),
    ("S { int ‸__ }", "needs a letter"),
    ("‸int {}", "built in"),
    # Types
    ("S { ptr ‸int X }", "needs a declared type"),
    ("enum E { A }\nS { ptr ‸E X }", "must be a struct"),
    ("S { ptr! S‸? X }", "never null"),
    ("S { int?‸? X }", "optional already"),
    ("S { map<‸f32, int> X }", "a map's key"),
    ("S { ‸List<int> X }", "Type[]"),
    ("S { ‸long X }", "did you mean 'i64'?"),
    ("S { ptr‸<S> X }", "'ptr Type Name'"),
    ('enum E { A } S { E X = ‸"A" }', "without quotes"),
    ("S { int‸[0] X }", "from 1 to"),
    ("S { ‸int" + "[]" * 17 + " X }", "at most 16 containers"),
    ("A : B {}\nB : ‸A {}", "(A -> B -> A)"),
    ("A { B[2] B }\nB { A ‸A }", "contains itself (A -> B -> A)"),
    ("S { u64[200000][] ‸X }", "more than 1,048,576 bytes"),
    ("‸S { u8[600000] X; u8[600000] Y }\nT : S { S Z }", "takes 1,200,002 bytes"),
    ("S0 {}" + "".join(f"S{n + 1} : {'‸' * (n == 31)}S{n} {{}}" for n in range(40)), "at most 32 deep"),
    ("S0 {}" + "".join(f"{'‸' * (n == 31)}S{n + 1} {{ S{n} X }}" for n in range(3000)), "at most 32 deep"),
    # Values
    ("S { u8 X = ‸256 }", "which holds 0 to 255"),
    ("S { int X = ‸1.5 }", "not a whole number"),
    ("S { int X = ‸1e999999999 }", "at most 1000 digits"),
    ("S { f32 X = ‸1e39 }", "does not fit f32"),
    ("S { fixed X = ‸0.1234567 }", "more than 6 decimal places"),
    ("S { vec3 X = ‸[1, 2] }", "expected 3 values"),
    (r'S { string X = ‸"C:\data" }', "unknown escape"),
    (r'S { string X = ‸"\ud800" }', "surrogate"),
    ('S { json X = ‸"{" }', "expected JSON"),
    ("S { ptr S X = ‸S }", "a pointer cannot have a default"),
    ('S { string[] X = ‸["a"] }', "cannot have a default"),
    ("T {} S { type<S> X = ‸T }", "is not 'S' or a subtype"),
    ("S { type<S> ‸X = T }\nT : S group(server) {}", "group(server) leaves out the default"),
    ("enum E { Rare } S { E X = ‸Rar }", "did you mean 'Rare'?"),
    ("enum E { A, B } S { E X = ‸A | B }", "plain enum"),
    ("flags F { A } S { F X = ‸2 }", "not a value of 'F'"),
    ("enum E : u8 { A = 255, ‸B }", "does not fit u8"),
    ("enum E : ‸f32 { A }", "integer type"),
    ("enum ‸E {}\nS { E X }", "at least one member"),
    ("enum E { [fallback] A, [‸fallback] B }", "fallback already"),
    # Attributes
    ("S { [‸no_out] int X }", "did you mean 'no-out'?"),
    ("S ‸rti {}", "did you mean 'rtti'?"),
    ("S { [‸rtti] int X }", "is for a struct, not for a field"),
    ("S { [‸range(1)] int X }", "range(least, greatest)"),
    ("S { [‸range(2, 1)] int X }", "empty"),
    ("S { [‸range(1, 2)] int X = 3 }", "default is outside"),
    ("S { [‸range(1, 2)] string X }", "for numbers"),
    ('S { [pattern(‸"(")] string X }', "not a regular expression"),
    ("S { [group(a), ‸group(b)] int X }", "given twice"),
    ("S { [group(a)] int X; [group(‸A)] int Y }", "spelt 'a' elsewhere"),
    # Indexes
    ("A { [key] int X }\nB : A { [‸key] int Y }", "has a key already"),
    ("S { [‸key, group(server)] int X }", "group(server) leaves it out"),
    ("T no-out {} S { [‸key] ptr T X }", "no-out leaves it out"),
    ("S { [‸key] int? X }", "cannot be optional"),
    ("S { [‸index] int[] X }", "cannot be part of an index"),
    ("[index(‸Levl)] S { int Level }", "did you mean 'Level'?"),
    ("[‸index(A, B)] S { int A; int B; [index] int AB }", "named 'SByAB'"),
    ("S { [index] int A; [‸index] int ARange }", "named 'SByARange'"),
    # Models
    ("S { [‸event] int X }", "is no model"),
    ("S ‸root {}", "only a model"),
    ("A { int X } B : ‸A model {}", "cannot derive"),
    ("S model { [‸hidden] int X }", "did you mean 'transient'"),
    ("P model {} S model { [strict, ‸event] P X }", "cannot have an event"),
    ("S model { [‸strict] int X }", "holds one model"),
    ("S model { [‸bubbles] int X }", "needs 'event'"),
    ("A model { [strict] B B } B model { [const(A)] A ‸A }", "cycle of strict fields"),
    ("S model { [const(‸Gone)] int X }", "unknown type"),
    ("S model { S?[] ‸X }", "cannot be null"),
    ("S model { map<int, S[]> ‸X }", "children are held as"),
    ("S model { S[2] ‸X }", "children are held as"),
    ("T {} S model { ptr[] T ‸X }", "cannot hold a pointer"),
    ("A { S Node } B : A {} C { B?[] Bs; C[] Cs } S model { C ‸X }", "B.Node is a pointer or a model"),
    ("R model root {} S model { [strict] R ‸X }", "is a root"),
    ("S0 model {}" + "".join(f"{'‸' * (n == 63)}S{n + 1} model {{ [strict] S{n} X }}" for n in range(70)), "64 deep"),
    ("S model { [‸nullable] int X }", "is for a link"),
    ("S model { int X; link S X -> ‸A }", "no type is marked 'model root'"),
    (ROOT + "S { string K; link W ‸K -> Ws }", "only a model"),
    (ROOT + "S model { link W ‸K -> Ws }", "has no field 'K'"),
    (ROOT + "S model { string K; link W K -> ‸Wss }", "did you mean 'Ws'?"),
    (ROOT + "S model { string K; link W K -> ‸N.Ws }", "hold one model"),
    (ROOT + "S model { string K; link S K -> ‸Ws }", "a map of 'S'"),
    (ROOT + "S model { int K; link W ‸K -> Ws }", "where the keys are string"),
    (ROOT + "S model { string K; link W K -> Ws }\nT : S { link W ‸K -> Ws }", "settled already"),
    (ROOT + "S model { string K; link S K }\nT : S { link ‸W K -> Ws }", "leads to 'S'"),
    ("T { [key] int Id }\nS model { string K; link T ‸K }", "where the keys are i32"),
]


def errors(sources):
    with pytest.raises(InputError) as caught:
        compile_schema(sources if isinstance(sources, dict) else {"a.typedef": sources})
    return caught.value.diagnostics


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=[text[:50] for text, _ in MISTAKES])
def test_a_mistake(text, words):
    before = text.partition("‸")[0].split("\n")
    [error] = errors(text.replace("‸", ""))
    assert words in error.message
    assert (error.location.line, error.location.column) == (len(before), len(before[-1]) + 1)


def test_one_run_reports_everything_in_order():
    found = errors({"b.typedef": "B { A A; u8 X = 300 }", "a.typedef": "A\n{\n  int\n  strng Name\n  int Y = }"})
    assert [str(error.location) for error in found] == [
        "a.typedef:3:6",
        "a.typedef:4:3",
        "a.typedef:5:11",
        "b.typedef:1:17",
    ]
    assert found[1].render().splitlines() == [
        "a.typedef:4:3: error: unknown type 'strng'; did you mean 'string'?",
        "      strng Name",
        "      ^^^^^",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("S { int X = " + "[" * 20_000 + "]" * 20_000 + " }", "nested too deeply"),
        ("S { " + "map<int, " * 20_000 + "int" + ">" * 20_000 + " X }", "nested too deeply"),
        ("{" * 20_000, "found '{'"),
        ("S {\n" + "?\n" * 20_000 + "}", "too many errors"),
        ("S { int X = " + "9" * 20_000 + " }", "at most 1000 digits"),
        (" " * (MAX_FILE_SIZE + 1), "at most 16,777,216 characters"),
        ("S {}".encode("utf-16-le").decode(), "not UTF-8"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text, words):
    assert any(words in error.message for error in errors(text))
