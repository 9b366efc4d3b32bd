"""Patches, conversion and linking in C#, against Python. One reader's schema holds the types of all cases."""

import json
import re
from random import Random

import numpy as np
import pytest

import polyglot
from polyglot import ir
from polyglot.conformance.comparison import compare
from polyglot.conformance.csharp import witness as csharp
from polyglot.conformance.damage import resealed
from polyglot.conformance.python import witness as python
from polyglot.conformance.witness import Form, Load
from polyglot.runtime.columns import Dataset, Import, Numbers, Objects, Records
from polyglot.runtime.writer import write_package
from polyglot.targets.rendering import Job
from tests.support.conversions import CONVERTED, REFUSED
from tests.support.random_projects import RandomProject, random_project
from tests.support.random_schemas import typedef_text
from tests.support.small_projects import write_project

RANDOM = random_project(3, structs=12)
ROWS = """
Row { [key] string Id; [index] i16 Level; [index] name Note; [index] f32? Weight; [index] ptr Row Next; file Blob }
[index(Level, Note)] [index(Note, Price, Weight)] Special : Row { [index] fixed Price }
Numbered { [key] i64 Id }
Keyless { u8 Size }
Stage { ptr! Row First }
"""
UNINDEXED = re.sub(r"\[index.*?\]", "", ROWS)
NUMBERS = ["i8", "u8", "i32", "u32", "i64", "u64", "f32", "f64", "fixed", "bigint"]
SHAPES = ["u16?", "u16[]", "u16[2]", "u16[][2]", "u16[2][]", "u16[2]?", "u16[]?", "map<name, u16[]>", "bigint?"]
EXTREMES = [0, -1, 127, 128, -128, -129, 2**24, 2**24 + 1, 2**53 + 1, 9223372036854, 9223372036855, 2**63, -(2**63)]
VALUES = [
    *(("i64" if number < 0 else "u64", [number]) for number in [*EXTREMES, 2**64 - 1]),
    ("i16", [127, -128]),
    ("i16", [128, -1]),
    *(("bigint", [str(number)]) for number in [0, -129, 128, 2**63, -(2**63), -(2**63) - 1, 2**64 - 1, 2**64]),
    *(("f64", [number]) for number in [-0.0, 0.5, 2.0**63, 2.0**64, -(2.0**63), 1e300, "inf", "nan"]),
    *(("fixed", [number]) for number in ["-128", "0.5"]),
    ("u8?", [1, None, 2]),
    ("u8[]", [[1, 2], [3, 4]]),
    ("u8[]?", [None, [1, 2], None, [3, 4]]),
    ("u8[2]?", [[1, 2], None, [3, 4]]),
    ("u8[][]", [[[1], [2, 3]], [[], [4]]]),
    ("u8[2][2]", [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]),
    ("map<string, u8[]>", [{"B": [1], "a": [2, 3], "C": []}, {}, {"Z": [4], "y": [5]}]),
]
"""A type, and the value of each object."""


def apart(number, case):
    """The case with type names of its own."""
    names = set(re.findall(r"(\w+)(?: : \w+)? \{", f"{case.old}\n{case.new}"))
    text = re.sub(rf"(?:\b|(?<=\\n))({'|'.join(names)})\b", rf"Case{number}\1", json.dumps(case[1:]))
    return type(case)(case.name, *json.loads(text))


CASES = [apart(number, case) for number, case in enumerate(CONVERTED + REFUSED)]


class Readers:
    def __init__(self, folder):
        wanted = (f"Wanted{number:02} {{ {type_} X }}" for number, type_ in enumerate(NUMBERS + SHAPES))
        text = "\n".join([ROWS, typedef_text(RANDOM.schema), *wanted, *(case.new for case in CASES)])
        self.folder, self.schema = folder, polyglot.build(write_project(folder, text)).schema
        polyglot.generate(folder, folder / "out", languages=["python", "csharp"])
        job = Job(name="Small", schema=self.schema)
        self.python, self.csharp = python.create(job, folder / "out/python"), csharp.create(job, folder / "out/csharp")

    def agree(self, package, patches=(), dependencies=(), lookups=False):
        """C#'s verdict, once it is seen to be Python's, as are all its readings."""
        files = [self.folder / f"{number}.pkg" for number in range(1 + len(patches) + len(dependencies))]
        for file, content in zip(files, [package, *patches, *dependencies], strict=True):
            file.write_bytes(content)
        load = Load(files[0], files[1 : 1 + len(patches)], files[1 + len(patches) :])
        verdict, expected = self.csharp.verdict(load), self.python.verdict(load)
        assert verdict[0] == expected[0], (verdict, expected)
        if verdict[0] == "ok":
            rows = list(self.python.read(load, Form.VIEW))
            assert list(self.csharp.read(load, Form.VIEW)) == rows
        if lookups:
            assert verdict[0] == "ok", verdict
            outcome = compare(self.schema, [self.csharp], load, {path: tuple(rest) for path, *rest in rows})
            assert outcome.ok, outcome.diagnostics()
        return verdict


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    return Readers(tmp_path_factory.mktemp("updates"))


def built(*project, **more):
    return polyglot.build(write_project(*project, **more)).packages["main"]


def tables(folder, schema=ROWS, files=None, **texts):
    toml = "".join(f'[[tables]]\nfile = "{name}.csv"\ntype = "{name}"\n' for name in texts)
    files = {f"{name}.csv": "\n".join(lines) for name, lines in texts.items()} | (files or {})
    return built(folder, schema, toml=toml, files=files)


def rows(count, start=0, key="r"):
    weights = ["", "-0.0", "0", "nan", "-2.5", "1e9"]
    return ["Id,Level,Note,Weight,Next,Blob"] + [
        f"{key}{n},{n * 77 % 600 - 300},{'aB'[n % 2]}{n % 9},{weights[n % 6]},{key}{n % 7 + start},"
        for n in range(start, start + count)
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_rule_of_conversion(readers, tmp_path, case):
    reason, message = readers.agree(built(tmp_path, case.old, case.objects))
    if isinstance(case.result, str):
        assert reason == "schema"
        assert case.result in message
    else:
        assert reason == "ok"


@pytest.mark.parametrize(("old", "values"), VALUES, ids=str)
def test_values_meet_each_other_type(readers, tmp_path, old, values):
    objects = {f"o{number}": ("Wanted99", {"X": value}) for number, value in enumerate(values)}
    package = built(tmp_path, f"Wanted99 {{ {old} X }}", objects)
    for number in range(len(NUMBERS)) if old in NUMBERS else range(len(NUMBERS), len(NUMBERS + SHAPES)):
        renamed = package.replace(b"Wanted99", b"Wanted%02d" % number)
        schema = renamed[40 : 40 + int.from_bytes(renamed[32:36], "little")]
        assert readers.agree(resealed(renamed, 24, ir.fingerprint(schema).to_bytes(8, "little")))[0] in ("ok", "schema")


def test_every_kind_of_field_is_carried_over_or_given_its_default(readers, tmp_path):
    readers.agree(polyglot.build(RANDOM.write(tmp_path / "whole")).packages["main"], lookups=True)
    reasons = set()
    for struct in RANDOM.schema.structs:
        reasons.add(readers.agree(built(tmp_path / struct.name, f"{struct.name} {{ }}", {"a": (struct.name, {})}))[0])
    assert "ok" in reasons


def test_indexes_are_built_anew_and_paths_outlive_their_key(readers, tmp_path):
    schema = UNINDEXED.replace("i64 Id", "i16 Id").replace("Keyless {", "Keyless { [key] i8 Id;")
    numbers = [str(number * 3 - 60) for number in range(40)]
    special = [f"{line},{number % 5 - 2 if number else 'Price'}" for number, line in enumerate(rows(30, key="s"))]
    package = tables(
        tmp_path, schema, Row=rows(700), Special=special, Numbered=["Id", *numbers[::-1]], Keyless=["Id", *numbers]
    )
    readers.agree(package, lookups=True)


def test_patches_rebuild_indexes_change_the_schema_and_follow_one_another(readers, tmp_path):
    plain = UNINDEXED.replace("[key] string", "string").replace("ptr Row Next", "string Next")
    versions = [
        tables(tmp_path / "0", plain, Row=rows(300)),
        tables(tmp_path / "1", Row=rows(300)),
        tables(tmp_path / "2", Row=rows(420, 5)),
    ]
    patches = [polyglot.patch(*versions[:2]), polyglot.patch(*versions[1:])]
    readers.agree(versions[0], patches, lookups=True)
    for wrong in ([patches[1]], [patches[0]] * 2, [patches[0][:-1]], [versions[1]], [b""]):
        assert readers.agree(versions[0], wrong)[0] == "patch"
    old, new = (RandomProject.fill(RANDOM.schema, Random(seed)).write(tmp_path / f"r{seed}") for seed in (1, 2))
    old, new = (polyglot.build(one).packages["main"] for one in (old, new))
    readers.agree(old, [polyglot.patch(old, new)], lookups=True)


def test_a_damaged_patch_with_a_right_checksum(readers, tmp_path):
    old, new = tables(tmp_path, Row=rows(12)), tables(tmp_path, Row=[*rows(1, key="new"), *rows(12)[1:]])
    patch = polyglot.patch(old, new)
    reasons = [
        readers.agree(old, [resealed(patch, at, bytes([patch[at] ^ 1 << at % 8]))])[0] for at in range(16, len(patch))
    ]
    assert reasons.count("patch") > 0.9 * len(reasons)


def test_a_package_with_very_many_names(readers):
    members = [ir.Member(name=f"M{number}", value=number, aliases=("A",)) for number in range(20_000)]
    enum = ir.EnumDef(name="Many", scalar=ir.Scalar.U16, members=tuple(members))
    field = ir.Field(name="X", type=ir.EnumType("Many"))
    structs = [ir.StructDef(name=f"S{number}", aliases=("Keyless",), fields=(field,)) for number in range(1000)]
    schema = ir.lay_out([enum], structs, ())
    objects = [Objects(one.name, Records(1, {"X": Numbers(np.array([7]))}), [[one.name]]) for one in schema.structs]
    assert readers.agree(write_package(schema, Dataset(objects)))[0] == "ok"


def test_linking(readers, tmp_path):
    def stage(*paths, struct="Row"):
        records = Records(len(paths), {"First": Numbers(np.arange(len(paths), dtype=np.int32) + len(paths))})
        objects = Objects("Stage", records, [[f"stage/{number}" for number in range(len(paths))]])
        return write_package(readers.schema, Dataset([objects], imports=[Import(one, "base", struct) for one in paths]))

    def loose(name, key, blob, path=None):
        objects = {path or name: ("Row", {"Id": key, "Blob": "blob"})}
        return built(tmp_path / name, ROWS, objects, files={"data/res/blob": blob})

    table, first = tables(tmp_path / "table", Row=rows(40)), loose("first", "x", b"1")
    level = stage("Row/r39", "first", "Row/r0")
    readers.agree(level, dependencies=[table, first, loose("second", "y", b"1"), table, level], lookups=True)
    for package, dependencies, words in [
        (level, [], "'Row/r39' from the package 'base'"),
        (level, [table], "'first'"),
        (stage("stage/0"), [table], "'stage/0'"),
        (stage("first", struct="Special"), [first], "no longer a Special"),
        (level, [table, first, loose("same-key", "r7", b"1")], "Row.Id"),
        (level, [table, first, loose("same-path", "z", b"1", "first")], "the path 'first'"),
        (level, [table, first, loose("other-bytes", "z", b"2")], "resources 'blob'"),
    ]:
        reason, message = readers.agree(package, dependencies=dependencies)
        assert reason == "dependency"
        assert words in message
