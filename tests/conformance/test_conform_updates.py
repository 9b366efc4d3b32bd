"""Patches, linking and conversion give the same verdicts and readings in every language."""

from contextlib import closing
from functools import cache
from importlib import import_module
from itertools import pairwise
from random import Random

import numpy as np
import pytest

import polyglot
from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.cli.main import main
from polyglot.conformance.comparison import compare
from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.conformance.damage import resealed
from polyglot.conformance.harness import conform
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Load
from polyglot.files import write_files
from polyglot.runtime.columns import Dataset, Import, Items, Lists, Numbers, Objects, Records
from polyglot.runtime.container import Kind
from polyglot.runtime.errors import PackageError
from polyglot.runtime.image import KnownSchema, read_image
from polyglot.runtime.opening import open_image
from polyglot.runtime.unpacking import unpack
from polyglot.runtime.writer import write_package
from polyglot.targets.rendering import Job
from tests.support.conversions import CONVERTED, REFUSED
from tests.support.cpp_programs import SANITIZED, STRICT, strict
from tests.support.random_changes import Evolution, carried, with_names
from tests.support.random_projects import RandomProject
from tests.support.random_schemas import random_schema
from tests.support.small_projects import write_project

READERS = [
    pytest.param(("python",), id="python"),
    pytest.param(("csharp",), id="csharp"),
    pytest.param(("cpp", strict()), id="cpp", marks=pytest.mark.without_platforms),
    pytest.param(("cpp", strict(SANITIZED)), id="sanitized", marks=pytest.mark.platforms),
    pytest.param(
        ("cpp", Toolchain(("s390x-linux-gnu-g++",), ("-static", *STRICT), ("qemu-s390x",))),
        id="big-endian",
        marks=pytest.mark.platforms,
    ),
]
ROWS = """
Row { [key] string Id; [index] u16 Level; [index] f32? Rate; string Note; i32[] Cells; ptr Row Next; file Blob }
Numbered { [key] i16 Id }
Level { ptr[] Row Rows; ptr Numbered Numbered; file Blob }
"""
TABLES = '[[tables]]\nfile = "rows.csv"\ntype = "Row"\n[[tables]]\nfile = "numbered.csv"\ntype = "Numbered"\n'
PREFIXES = {case.name: f"Case{number}x" for number, case in enumerate((*CONVERTED, *REFUSED))}
SEED = 5


class Reader:
    def __init__(self, kind, schema, folder):
        language, *toolchain = kind
        job = Job(name="Updates", schema=schema)
        code = import_module(f"polyglot.targets.{language}").generate(job)
        write_files({folder / language / name: text.encode() for name, text in code.items()}, durable=False)
        create = import_module(f"polyglot.conformance.{language}.witness").create
        self.schema, self.folder, self.witness = schema, folder, create(job, folder / language, *toolchain)
        self.close = self.witness.close

    def load(self, package, patches=(), dependencies=()):
        def saved(content):
            path = self.folder / f"{hash(bytes(content)):x}.bin"
            if not path.exists():
                path.write_bytes(content)
            return path

        return Load(saved(package), list(map(saved, patches)), list(map(saved, dependencies)))

    def reads(self, expected, *files, **more):
        outcome = compare(self.schema, [self.witness], self.load(*files, **more), expected)
        assert outcome.ok, str(outcome)
        assert outcome.objects > 0

    def verdict(self, *files, **more):
        return self.witness.verdict(self.load(*files, **more))


def readings(package):
    image = read_image(package)
    return dataset_readings(image.schema, unpack(image))


def compiled(text):
    return compile_schema({"small.typedef": text})


@cache
def schema_of_all_cases():
    parts = [with_names(compiled(case.new), PREFIXES[case.name].__add__) for case in (*CONVERTED, *REFUSED)]
    parts.append(compiled(ROWS))
    return ir.lay_out((one for part in parts for one in part.enums), (one for part in parts for one in part.structs))


@pytest.fixture(scope="module", params=READERS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def reader(kind, tmp_path_factory):
    with closing(Reader(kind, schema_of_all_cases(), tmp_path_factory.mktemp("reader"))) as made:
        yield made


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def build(write):
        return polyglot.build(write(tmp_path_factory.mktemp("project"))).packages["main"]

    return build


@pytest.fixture(scope="module")
def prefixed(built):
    """A case's package, with the names that its types have in the schema of all cases."""

    def make(case, text, objects):
        package = built(lambda folder: write_project(folder, text, objects))
        image = read_image(package)
        schema = with_names(image.schema, PREFIXES[case.name].__add__)
        return write_package(schema, unpack(read_image(package, known=KnownSchema(image.encoded_schema, schema))))

    return make


@pytest.fixture(scope="module")
def table(built):
    @cache
    def make(count, first=0, text=ROWS, blob=b"blob"):
        rates = ["", "nan", "-0.0", "0", "-4", "2.5", "-inf"]
        rows = [
            f"r{n},{n * 7 % 50},{rates[n % 7]},note {n % 9},{n};1,r{first + n * 13 % 5},blob\n"
            for n in range(first, first + count)
        ]
        files = {"rows.csv": "Id,Level,Rate,Note,Cells,Next,Blob\n" + "".join(rows), "data/res/blob": blob}
        files["numbered.csv"] = "Id\n" + "".join(f"{first * 9 + n - 20}\n" for n in range(40) if count > 50)
        return built(lambda folder: write_project(folder, text, toml=TABLES, files=files))

    return make


@pytest.mark.parametrize("case", CONVERTED, ids=lambda case: case.name)
def test_converts(reader, prefixed, case):
    reader.reads(readings(prefixed(case, case.new, case.result)), prefixed(case, case.old, case.objects))


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case.name)
def test_refuses_and_names_the_field(reader, prefixed, case):
    reason, message = reader.verdict(prefixed(case, case.old, case.objects))
    assert reason == "schema"
    assert PREFIXES[case.name] + case.result in message


def test_another_project_s_package_does_not_open_as_empty(reader, built):
    reason, message = reader.verdict(built(lambda folder: write_project(folder, "Alien { }", {"a": ("Alien", {})})))
    assert reason == "schema"
    assert "Alien: the reader knows the type of none of its objects" in message


def test_paths_outlive_their_key(reader, table):
    other_keys = ROWS.replace("[key] i16 Id", "[key] i64 Old").replace("[key] string Id", "[key] string Old; string Id")
    image = read_image(table(60))
    dataset, schema = unpack(image), compiled(other_keys)
    for objects in dataset.objects:
        objects.records.fields["Old"] = objects.records.fields["Id"]
    keyless = [one for one in dataset.objects if one.struct == "Numbered"]
    assert reader.verdict(write_package(schema, Dataset(keyless)))[0] == "schema"  # Every Id would be 0.
    schema = compiled(other_keys.replace("i64 Old", "i64 Old; i16 Id"))
    reader.reads(readings(image.data), write_package(schema, dataset))


@pytest.mark.parametrize(
    "forge",
    [
        pytest.param(lambda order: order, id="sound"),
        pytest.param(lambda order: order[::-1], id="reversed"),
        pytest.param(lambda order: order[[1, 0, *range(2, len(order))]], id="tie-swapped"),
        pytest.param(lambda order: order[[0, 0, *range(2, len(order))]], id="entry-twice"),
    ],
)
def test_conversion_keeps_a_stored_order_only_if_it_is_right(reader, table, forge):
    image = read_image(table(300))
    index = next(one for one in image.sections if one.kind == Kind.SORTED and one.count == 300)
    places = 4 * np.arange(index.count)
    targets = np.frombuffer(image.data, "<i4", index.count, index.position) + places
    forged = resealed(bytes(image.data), index.position, (forge(targets) - places).astype("<i4").tobytes())
    reader.reads(readings(image.data), forged)


def test_a_stored_order_does_not_hide_a_repeated_key(reader):
    def numbered(*ids):
        records = Records(len(ids), {"Id": Numbers(np.array(ids, "<i2"))})
        objects = Objects("Numbered", records, [[f"n{row}" for row in range(len(ids))]])
        return write_package(compiled("Numbered { [index] i16 Id }"), Dataset([objects]))

    assert reader.verdict(numbered(3, -1, 2))[0] == "ok"
    assert reader.verdict(numbered(3, -1, 3))[0] == "schema"


def test_patches_follow_one_another(reader, table):
    """The hash table and the indexes are rebuilt, rows move, and the schema becomes the reader's."""
    native = bytes(open_image(table(301, 3), schema=reader.schema).data)
    versions = [table(5), table(300), table(301), table(301, 3), native]
    patches = [polyglot.patch(old, new) for old, new in pairwise(versions)]
    for count in range(1, len(versions)):
        reader.reads(readings(versions[count]), versions[0], patches[:count])
    for wrong in (patches[1:], patches[:1] * 2, [patches[0][:-1]], [b""], versions[:1]):
        assert reader.verdict(versions[0], wrong)[0] == "patch"


def python_verdict(schema, package, patches=()):
    try:
        open_image(package, schema=schema, patches=patches)
    except PackageError as error:
        return error.reason
    return "ok"


@pytest.mark.parametrize("counts", [(100, 101), (5, 70)], ids=["copied", "rebuilt"])
def test_damaged_patches_get_one_verdict(reader, table, counts):
    old, random = table(counts[0]), Random(SEED)
    patch = polyglot.patch(old, table(counts[1], 1))
    verdicts = []
    for position in sorted({*range(16, 90), *random.sample(range(16, len(patch)), 60)}):
        damaged = resealed(patch, position, bytes([patch[position] ^ 1 << random.randrange(8)]))
        verdicts.append(reader.verdict(old, [damaged])[0])
        assert verdicts[-1] == python_verdict(None, old, [damaged]), position
    assert verdicts.count("patch") > 0.9 * len(verdicts)


def level(*imports, path="level", blob=b"blob", text=ROWS):
    """A package of one level, which points at these rows and then at a `Numbered`."""
    fields = {
        "Rows": Lists(np.array([len(imports) - 1]), Numbers(np.arange(1, len(imports), dtype=np.int32))),
        "Numbered": Numbers(np.array([len(imports)], np.int32)),
        "Blob": Items.of(["blob"]),
    }
    wanted = [*(Import(one, "common", "Row") for one in imports[:-1]), Import(imports[-1], "common", "Numbered")]
    dataset = Dataset([Objects("Level", Records(1, fields), [[path]])], {"blob": blob}, wanted)
    return write_package(compiled(text), dataset)


def test_links(reader, table):
    first, second = table(60), table(5, 70, ROWS.replace("u16 Level", "u8 Level; bool Gone"))
    package = level("rows/r71", "rows/r3", "rows/r71", "numbered/-7")
    expected = {**readings(first), **readings(table(5, 70))}
    rows = [[f"rows/r{number}", "Row"] for number in (71, 3, 71)]
    expected["level"] = "Level", [rows, ["numbered/-7", "Numbered"], expected["rows/r3"][1][-1]]
    reader.reads(expected, package, dependencies=[first, second, first])
    reader.reads(expected, first, dependencies=[package, second])
    older = level("rows/r1", "numbered/0")
    reader.reads(expected, older, [polyglot.patch(older, package)], [second, first])


def test_refuses_what_cannot_be_linked(reader, table):
    common, fit = table(60), level("rows/r3", "numbered/1")
    assert reader.verdict(fit, dependencies=[common])[0] == "ok"
    for package, dependencies, named in [
        (fit, [], "common"),
        (level("rows/r60", "numbered/1"), [common], "rows/r60"),
        (level("rows/r3", "numbered/01"), [common], "numbered/01"),
        (level("numbered/2", "numbered/1"), [common], "numbered/2"),
        (level("rows/r3", "numbered/1", blob=b"other"), [common], "blob"),
        (fit, [common, level("rows/r4", "numbered/1")], "level"),
        (fit, [common, table(5, 58)], ""),
    ]:
        reason, message = reader.verdict(package, dependencies=dependencies)
        assert (reason, named in message) == ("dependency", True), message
    assert reader.verdict(fit, dependencies=[common[:-1]])[0] == "size"


def check_evolution(kind, seed, built, folder):
    random = Random(seed)
    evolution = Evolution(random_schema(random, structs=14), random)
    olds = [RandomProject.fill(evolution.old, random) for _ in range(2)]
    news = [evolution.new_project(random) for _ in range(2)]
    packages = [built(project.write) for project in (*olds, *news)]
    for name, schema, projects, theirs, ours in [
        ("new", evolution.new, olds, packages[:2], packages[2]),
        ("old", evolution.old, news, packages[2:], packages[0]),
    ]:
        with closing(Reader(kind, schema, folder / name)) as reader:
            for project, package in zip(projects, theirs, strict=True):
                reader.reads(carried(project, schema).expected(), package)
            reader.reads(readings(ours), theirs[0], [polyglot.patch(theirs[0], ours)])
            for position in random.choices(range(40, len(theirs[0])), k=25):
                damaged = resealed(theirs[0], position, bytes([theirs[0][position] ^ 1 << random.randrange(8)]))
                assert reader.verdict(damaged)[0] == python_verdict(schema, damaged), position


def test_old_and_new_readers_agree_after_random_changes(kind, built, tmp_path):
    check_evolution(kind, SEED, built, tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_more_changes_where_nothing_is_compiled(seed, built, tmp_path):
    check_evolution(("python",), seed, built, tmp_path)


def released(folder, schema, data):
    return polyglot.build(write_project(folder, schema, {"t": ("T", data)}), folder / "out").files["main"]


def test_conform_reads_earlier_builds(tmp_path, capsys):
    project = write_project(tmp_path / "today", "T { u8 A; string B }", {"t": ("T", {"B": "b"})})
    fit, unfit = (released(tmp_path / str(value), "T { u16 A }", {"A": value}) for value in (3, 300))
    assert main(["conform", str(project), "--lang", "python", "--released", str(fit), "--released", str(unfit)]) == 0
    printed = capsys.readouterr().out
    assert f"{fit}, as released: 1 objects" in printed
    assert f"{unfit}, patched: 1 objects" in printed
    assert "every reader must refuse it" in printed and "T.A" in printed
    assert main(["conform", str(project), "--lang", "python", "--released", str(project / "polyglot.toml")]) == 1
    assert "polyglot.toml: error: this is not a Polyglot package" in capsys.readouterr().err


def test_conform_notices_a_reader_that_ignores_patches(tmp_path, monkeypatch):
    project = write_project(tmp_path / "today", "T { u8 A }", {"t": ("T", {"A": 1})})
    old = released(tmp_path / "old", "T { u8 A }", {"A": 2})
    monkeypatch.setattr("polyglot.runtime.opening.apply_patch", lambda image, *_: image)
    report = conform(project, languages=["python"], released=[old], scripts=0)
    assert [outcome.ok for outcome in report.outcomes] == [False, True, False]


def test_conform_links_a_package_with_its_dependencies(tmp_path):
    toml = '[packages.common]\nroots = ["u"]\n[packages.level]\nroots = ["t"]\ndepends = ["common"]\n'
    write_project(tmp_path, "B { }\nU : B { u8 N }\nT { ptr B X }", {"u": ("U", {}), "t": ("T", {"X": "u"})}, toml)
    report = conform(tmp_path, languages=["python"], scripts=0)
    assert report.ok, str(report)
    assert "linked with common.pkg" in report.summary()
