"""Schema changes with their right outcome, for every reader."""

from typing import NamedTuple


class Change(NamedTuple):
    name: str
    old: str
    objects: dict
    new: str
    result: dict | str
    """The objects as a dump shows them, or the field that the refusal names."""


def field(name, old, value, new, result, before="", after=None):
    """A change to the type of `T.X`. `before` and `after` declare what the types need."""
    result = result if result is REFUSAL else {"t": ("T", {"X": result})}
    after = before if after is None else after
    return Change(name, f"{before}\nT {{ {old} X }}", {"t": ("T", {"X": value})}, f"{after}\nT {{ {new} X }}", result)


REFUSAL = "T.X"
PAIR = {"t": ("T", {"X": "u"}), "u": ("U", {})}

CONVERTED = [
    Change(
        "added, removed and reordered",
        "T { u8 A; string Gone; i64 B }",
        {"t": ("T", {"A": 1, "Gone": "x", "B": -2})},
        "enum E { P = 3 }\nS { u8 N = 9 }\n"
        'T { i64 B; string C = "c"; u8 A; E D; S F; i32[] G = [1, 2]; u8? H = 4; quat Q }',
        {"t": ("T", {"B": -2, "C": "c", "A": 1, "D": "P", "F": {"N": 9}, "G": [1, 2], "H": 4, "Q": [0, 0, 0, 1]})},
    ),
    Change("renamed", "T { u8 A }", {"t": ("T", {"A": 1})}, "[alias(T)] U { [alias(A)] u8 B }", {"t": ("U", {"B": 1})}),
    Change(
        "renamed back", "[alias(T)] U { [alias(A)] u8 B }", {"t": ("U", {"B": 1})}, "T { u8 A }", {"t": ("T", {"A": 1})}
    ),
    Change(
        "a base grows and takes a field",
        "B { u8 A }\nT : B { u8 C }",
        {"t": ("T", {"A": 1, "C": 2})},
        "B { u8 A; f64 N = 0.5; u8 C }\nT : B { }",
        {"t": ("T", {"A": 1, "N": 0.5, "C": 2})},
    ),
    Change(
        "a new subtype is its base, and a new type is left out",
        "B { ptr B P; type<B> K }\nNew : B { u8 C }\nOther { }",
        {"n": ("New", {"P": "n", "K": "New", "C": 2}), "o": ("Other", {})},
        "B { ptr B P; type<B> K }",
        {"n": ("B", {"P": "n", "K": "B"})},
    ),
    field("widened", "u8", 200, "i64", 200),
    field("narrowed where it fits", "i64", 200, "u8", 200),
    field("f32 to f64", "f32", 0.1, "f64", 0.10000000149011612),
    field("f64 to f32", "f64[]", [0.5, "nan", "-inf"], "f32[]", [0.5, "nan", "-inf"]),
    field("integer to float", "u64", 2**63, "f32", 9.223372e18),
    field("float to integer", "f64", -3.0, "i8", -3),
    field("integer to fixed", "i32", -7, "fixed", "-7"),
    field("fixed to integer", "fixed", "12", "u8", 12),
    field("integer to bigint", "u64", 2**64 - 1, "bigint", str(2**64 - 1)),
    field("bigint to integer", "bigint", str(-(2**63)), "i64", -(2**63)),
    field("string to name", "map<string, u8>", {"B": 1, "a": 2}, "map<name, u16>", {"a": 2, "B": 1}),
    field("made optional", "S", {"N": 1}, "S?", {"N": 1}, "S { u8 N }"),
    field("no longer optional", "string?", "s", "string", "s"),
    field("absent stays absent", "u8?", None, "u16?", None),
    field("array to fixed", "string[]", ["a", "b"], "string[2]", ["a", "b"]),
    field("fixed to array", "u8[2]", [1, 2], "u32[]", [1, 2]),
    field("no value meets the change", "string[]", [], "u8[]", []),
    field(
        "renumbered",
        "map<E, E>",
        {"A": "B", "B": "A"},
        "map<E, E>",
        {"B": "A", "A": "B"},
        "enum E { A, B }",
        "enum E : u8 { B, A }",
    ),
    field("the reader's fallback", "E", "N", "E", "A", "enum E { B, A, N }", "enum E { B, [fallback] A }"),
    field("the package's fallback", "E", "N", "E", "A", "enum E { B, [fallback] A, N }", "enum E { B, A }"),
    field("flags", "F", ["A", "N"], "F", ["Z", "A"], "flags F { A, N }", "flags F { [fallback] Z, A }"),
]

REFUSED = [
    field("too large", "u16", 300, "u8", REFUSAL),
    field("negative", "i8", -1, "u64", REFUSAL),
    field("lost digits", "f64", 0.1, "f32", REFUSAL),
    field("an integer that no float is", "i64", 2**53 + 1, "f64", REFUSAL),
    field("the greatest u64", "u64", 2**64 - 1, "f64", REFUSAL),
    field("a fraction", "f32", 1.5, "i32", REFUSAL),
    field("not a number", "f32", "nan", "i32", REFUSAL),
    field("too large for fixed", "i64", 2**62, "fixed", REFUSAL),
    field("too large for an integer", "bigint", str(2**64), "u64", REFUSAL),
    field("bool", "bool", True, "u8", REFUSAL),
    field("text to number", "string", "1", "u8", REFUSAL),
    field("text to json", "string", "1", "json", REFUSAL),
    field("another vector", "vec2", [1, 2], "vec3", REFUSAL),
    field("absent", "u8?", None, "u8", REFUSAL),
    field("another length", "u8[]", [1], "u8[2]", REFUSAL),
    field("keys collide", "map<string, u8>", {"a": 1, "A": 2}, "map<name, u8>", REFUSAL),
    field("a new member", "E", "N", "E", REFUSAL, "enum E { A, N }", "enum E { A }"),
    field("a new flag", "F", ["N"], "F", REFUSAL, "flags F { A, N }", "flags F { A }"),
    field("another struct", "A", {}, "B", REFUSAL, "A { u8 N }\nB { u8 N }"),
    field("null", "ptr T", None, "ptr! T", REFUSAL),
    Change("a target of another type", "T { ptr U X }\nU { }", PAIR, "T { ptr T X }\nU { }", REFUSAL),
    Change("a target that is left out", "T { ptr U X }\nU { }", PAIR, "T { ptr T X }", REFUSAL),
    Change("a new pointer that is never null", "T { }", {"t": ("T", {})}, "T { ptr! T X }", REFUSAL),
    Change("no longer unique", "T { u8 X }", {"a": ("T", {}), "b": ("T", {})}, "T { [unique] u8 X }", REFUSAL),
]
