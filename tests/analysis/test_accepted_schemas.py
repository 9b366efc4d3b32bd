"""What each way of writing a schema means."""

import math
import struct

import pytest

from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import Report

PRELUDE = "enum E { A = 1, B }\nflags F { X, Y, Z }\nT {}\nU : T {}\nM model {}\n"


def compiled(text, **options):
    return compile_schema({"a.typedef": text}, **options)


def field(line, header="S"):
    return compiled(f"{PRELUDE}{header}\n{{\n{line}\n}}").struct["S"].fields[0]


def f32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("byte", "u8"),
        ("double", "f64"),
        ("hash", "string"),
        ("path", "file"),
        ("file?", "file"),
        ("enum[] E", "E[]"),
        ("ptr[] T", "ptr T[]"),
        ("ptr T[]", "ptr T[]"),
        ("auxptr![] T", "auxptr! T[]"),
        ("ptr T?", "ptr T"),
        ("ptr[] [hidden] T", "ptr T[]"),
        ("T[2][]", "T[2][]"),
        ("int ? [ 0x10 ]", "i32?[16]"),
        ("map<F, ptr! T>[]", "map<F, ptr! T>[]"),
        ("map<name,map<u8,type<T>>>", "map<name, map<u8, type<T>>>"),
        ("{Menu}+ string", "string"),
        ("M", "auxptr M"),
    ],
)
def test_types(written, meant):
    assert str(field(f"{written} V").type) == meant


@pytest.mark.parametrize("name", ["flags", "enum", "ptr", "link", "name", "map", "type", "model", "key", "string"])
def test_keywords_are_contextual(name):
    schema = compiled(f"S {{ [hidden] int [no-in] {name} }}\nenum E {{ {name} }}")
    assert schema.structs[0].fields[0].name == schema.enums[0].members[0].name == name


def test_a_declared_type_hides_a_built_in_one():
    fields = compiled("color {}\nlink {}\nS { color A; link B }").struct["S"].fields
    assert [one.type for one in fields] == [ir.StructType("color"), ir.StructType("link")]


@pytest.mark.parametrize(
    ("line", "default"),
    [
        ("int V = 5;", 5),
        ("int V=-0x10", -16),
        ("int V = 010", 10),
        ("u16 V = 1e3", 1000),
        ("i64 V = -9223372036854775808", -(2**63)),
        ("u64 V = 18_446_744_073_709_551_615", 2**64 - 1),
        ("float V = 2.2f", f32(2.2)),
        ("f32 V = 1.00000005960464477539062500001", 1 + 2**-23),
        ("f64 V = -inf", -math.inf),
        ("f64 V = nan", math.nan),
        ("f64 V = -0.0", -0.0),
        ("f64 V = 1", 1.0),
        ("fixed V = -10.000001", -10_000_001),
        ('bigint V = "1e30"', 10**30),
        ("bool V = true", True),
        ("bool? V = 0", False),
        ("int? V = null", None),
        ("ptr T V = null", None),
        ("E V = B", 2),
        ("E V = E.A", 1),
        ("F V = X | Z", 5),
        ("F V = 0", 0),
        ("type<T> V = U", "U"),
        (r'string V = "a // \"b\"\n\u00e9\ud83d\ude00\\"', 'a // "b"\né😀\\'),
        (r'json V = "{ \"a\": [1.50, 2] }"', '{"a":[1.50,2]}'),
        ("vec2 V = (1, .5)", (1.0, 0.5)),
        ("ivec3 V = ivec3(1, 2, 3)", (1, 2, 3)),
        ('color V = "#FF0033"', (1.0, 0.0, f32(0.2), 1.0)),
        ("color V = {0, 0, 0}", (0.0, 0.0, 0.0, 1.0)),
        ("u8[] V = [5] [hidden]", (5,)),
        ("E[2] V = [\n A, // first\n B,\n]", (1, 2)),
        ("string[] V = []", None),
    ],
)
def test_defaults(line, default):
    assert repr(field(line).default) == repr(default)


def test_checks():
    assert field("[range(0, 2.2), length(1, 3), required] f32[] V").checks == ir.Checks(
        range=(0.0, f32(2.2)), length=(1, 3), required=True
    )
    assert field("[range(-1, 0.5)] fixed V").checks.range == (-1_000_000, 500_000)
    assert field(r'[pattern("\b\d+\\w\"")] string V').checks.pattern == r'\b\d+\w"'


@pytest.mark.parametrize(
    ("text", "putki", "values"),
    [
        ("enum E { A, B = 5, C, D = 2, G }", False, [0, 5, 6, 2, 3]),
        ("enum E { A, B = 5, C, D = 2, G }", True, [6, 5, 7, 2, 8]),
        ("enum E { A = -4, B }", True, [-4, 0]),
        ("enum E { A = -4, B, C = B }", False, [-4, -3, -3]),
        ("flags E { None = 0, A, B, Both = A | B, C, D = 1 << 4, G }", False, [0, 1, 2, 3, 4, 16, 32]),
        ("flags E { A, B = 1, C, All = 0xFF }", False, [2, 1, 4, 255]),
    ],
)
def test_numbering(text, putki, values):
    assert [member.value for member in compiled(text, putki=putki).enums[0].members] == values


def test_doc_comments_and_attributes_go_to_what_follows():
    text = """
    /// First.
    ///   Second.
    [deprecated("Use B.")]
    S {
        [Description:From Putki.]
        [hidden]
        //// Not a doc.
        int A
        int B /// Beside.
        /// Nobody's.
    }
    enum E { X, /// Of X.
    }
    T {}
    """.replace("enum E { X,", "enum E {\n X,")
    schema = compiled(text)
    assert schema.struct["S"].doc == "First.\n  Second.\nDeprecated: Use B."
    assert [(one.doc, one.hidden) for one in schema.struct["S"].fields] == [("From Putki.", True), ("Beside.", False)]
    assert (schema.enums[0].doc, schema.enums[0].members[0].doc, schema.struct["T"].doc) == ("", "Of X.", "")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffB:A\r\n{\r\n\tint X\r\n\tint Y\r\n}\r\nA\r\n{\r\n}",
        "B : A { int X, int Y; }; A {}",
        "B : A { // c\r int\u00a0X /* one\rtwo */ int Y, }\rA /* c */ {}",
        "#include A.typedef\nB [in, out] no-inst : A @- @netki\n{\n@inline-editor X\nint X\nint Y\n}\nA\n{\n}",
    ],
)
def test_ways_to_save_and_type_a_file(text):
    assert ir.encode_schema(compiled(text)) == ir.encode_schema(compiled("A {}\nB : A {\nint X\nint Y\n}\n"))


def test_build_config():
    fields = compiled("S { string F [build-config] }", configs=("Default", "Server")).structs[0].fields
    assert [(one.name, one.config, one.no_out) for one in fields] == [
        ("FDefault", ("F", "Default"), True),
        ("FServer", ("F", "Server"), True),
    ]


def test_indexes_and_groups():
    schema = compiled("[index(A, B)] S { [key] int A; [unique, group(server)] name B }\nT group(tools) {}")
    assert schema.groups == ("server", "tools")
    assert [(index.kind, index.fields) for index in schema.indexes] == [
        ("key", ("A",)),
        ("unique", ("B",)),
        ("index", ("A", "B")),
    ]


def test_fields_of_a_model():
    child = ir.PointerType("M", nullable=False, child=True)
    assert field("M V", "S : M").type == ir.PointerType("M", child=True)
    assert field("map<string, M> V", "S model").type == ir.MapType(ir.STRING, child)
    constant = field("[const(M)] M V", "S model")
    assert (constant.type, constant.readonly, constant.const_owner) == (child, True, "M")
    assert field("[event, bubbles] int V", "S model").event == ir.Event(name="VChanged", bubbles=True)
    assert field("[event(Hit), event-storage] int V", "S model").event == ir.Event(name="Hit", storage=True)


def test_links():
    report = Report()
    text = """
    Game model root { World World }
    World model { map<string, Axe> Axes }
    Weapon model {}
    Axe : Weapon {}
    Move { [key] u16 Id }
    Holder model { name[] Ids; [nullable] link Weapon Ids }
    Hero : Holder { link Axe Ids -> World.Axes; int MoveId; link Move MoveId }
    Rooted : Holder { link Axe Ids -> Game.World.Axes }
    Forgetful : Holder {}
    """
    schema = compiled(text, report=report)
    assert [(link.root, link.path, link.in_package, link.nullable) for link in schema.struct["Hero"].links] == [
        ("Game", ("World", "Axes"), False, True),
        (None, None, True, False),
    ]
    assert schema.struct["Rooted"].links[0].path == ("World", "Axes")
    assert [one.message for one in report.diagnostics] == [
        "the link 'Ids' has no path in 'Forgetful', and no subtype gives one"
    ]
