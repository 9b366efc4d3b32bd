"""The command, the fixture and their reports, and that each of the harness's own checks can fail."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from polyglot.cli.main import main
from polyglot.conformance import harness
from polyglot.conformance.comparison import compare
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Arithmetic, Evaluate, Find, Load, Lookup, MapGet
from polyglot.conformance.witnesses import compiled_witnesses
from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from polyglot.targets.rendering import Job
from tests.support.places import EVERY_TYPE, GAME


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """The schema, the Python witness, the package and its readings."""
    out = tmp_path_factory.mktemp("game")
    generate(GAME, out, languages=["python"])
    built = build(GAME, out)
    with compiled_witnesses(Job(name="Game", schema=built.schema), out, ["python"]) as (witness,):
        yield built.schema, witness, Load(out / "main.pkg"), dataset_readings(built.schema, built.datasets["main"])


@pytest.fixture
def edited_after_the_build(tmp_path, monkeypatch):
    """Gives a project whose sources say something other than the builder's columns, as if the builder had erred."""

    def edit(file, old, new):
        project = shutil.copytree(GAME, tmp_path / "game")

        def build_then_edit(*arguments, **options):
            built = build(*arguments, **options)
            (project / file).write_text((project / file).read_text().replace(old, new))
            return built

        monkeypatch.setattr(harness, "build", build_then_edit)
        return project

    return edit


def test_success_counts_the_fields(tmp_path, capsys):
    assert main(["conform", str(GAME), "--lang", "python", "--junit", str(tmp_path / "report.xml")]) == 0
    # Two items of 10 fields, two weapons of 13, five moves of 5, four effects and textures of 3, and two more of 2.
    assert capsys.readouterr().out.endswith("ok: 87 fields of 15 objects read alike in Python\n")
    root = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("7", "0")


@pytest.mark.parametrize(
    ("file", "old", "new", "line"),
    [
        ("data/objs/items/sword.json", "3.5", "3.75", 'items/sword: Stats["weight"]'),
        ("data/objs/items/sword.json", '"items/hilt"', '"blade"', "items/sword: Parts[1]"),
        ("data/moves.csv", "85", "86", "moves/3: Accuracy"),
        ("data/moves.csv", "2,Thrust", "6,Lunge,1,,,\n2,Thrust", "moves/6: runtime type"),
    ],
)
def test_a_fault_in_the_builder_shows_against_the_source_files(
    file, old, new, line, edited_after_the_build, tmp_path, capsys
):
    project = edited_after_the_build(file, old, new)
    arguments = ["--junit", str(tmp_path / "report.xml"), "--vectors", str(tmp_path / "vectors")]
    assert main(["conform", str(project), "--lang", "python", *arguments]) == 1
    assert f"main.pkg: error: {line}: the readers disagree" in capsys.readouterr().err
    (failed,) = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    assert failed.get("name") == "source files"
    assert line in failed.findtext("failure")
    assert not (tmp_path / "vectors").exists()


def test_a_fault_in_the_writer_shows_in_every_reader_and_the_reference_decoder(monkeypatch):
    def build_then_change_columns(*arguments, **options):
        built = build(*arguments, **options)
        moves = next(objects for objects in built.datasets["main"].objects if objects.struct == "Move")
        moves.records.fields["Power"].values[0] += 1
        return built

    monkeypatch.setattr(harness, "build", build_then_change_columns)
    first = harness.conform(GAME, languages=["python"]).mismatches[0]
    assert (first.path, first.field) == ("moves/1", "Power")
    assert first.values == {"expected": "41"} | dict.fromkeys(first.wrong, "40")
    assert first.wrong == ["python views", "python objects", "reference decoder", "source files"]


class Unreliable:
    """A witness with one method replaced."""

    language = "cpp"

    def __init__(self, witness, **methods):
        self.__dict__ = {"read": witness.read, "answer": witness.answer} | methods


def stopping(objects):
    yield objects[0]
    raise RuntimeError("crashed")


@pytest.mark.parametrize(
    ("spoil", "path", "field"),
    [
        (lambda objects: objects[:-1], "maps/meadow", "runtime type"),
        (lambda objects: [*objects, objects[-1]], "maps/meadow", "place in the listing"),
        (lambda objects: [objects[1], objects[0], *objects[2:]], "ui/atlas", "place in the listing"),
        (lambda objects: [(*objects[0][:2], None), *objects[1:]], "ui/atlas", ""),
        (stopping, "effects/burn", "reading"),
    ],
)
def test_a_wrong_listing_is_named_by_path(spoil, path, field, game):
    schema, witness, load, expected = game
    unreliable = Unreliable(witness, read=lambda load, form: spoil(list(witness.read(load, form))))
    outcome = compare(schema, [witness, unreliable], load, expected)
    assert {reader for reader, count in outcome.failures.items() if count} == {"cpp views", "cpp objects"}
    assert {(mismatch.path, mismatch.field) for mismatch in outcome.mismatches} == {(path, field)}


def test_a_wrong_answer_is_named_by_its_question(game):
    schema, witness, load, expected = game

    def answer(load, questions):
        right = ["items/blade", "items/hilt"]
        return [one[::-1] if one == right else one for one in witness.answer(load, questions)]

    outcome = compare(schema, [witness, Unreliable(witness, answer=answer)], load, expected)
    assert "Item: lookup by Level of 3: the readers disagree" in str(outcome)
    assert {tuple(mismatch.wrong) for mismatch in outcome.mismatches} == {("cpp answers",)}


def test_vectors_are_enough_to_test_a_reader(tmp_path):
    assert main(["conform", str(EVERY_TYPE), "--lang", "python", "--vectors", str(tmp_path)]) == 0
    valid, *invalid = json.loads((tmp_path / "manifest.json").read_text())["cases"]
    assert {case["verdict"] for case in invalid} == {"not_a_package", "version", "size", "checksum", "damaged"}
    expected = json.loads((tmp_path / valid["expected"]).read_bytes())
    assert {"path": "loops/self", "type": "Loop", "fields": [["loops/self", "Loop"]]} in expected["objects"]

    generate(EVERY_TYPE, tmp_path, languages=["python"])
    job = Job(name="EveryType", schema=build(EVERY_TYPE, tmp_path / "again").schema)
    with compiled_witnesses(job, tmp_path, ["python"]) as (witness,):
        for case in (valid, *invalid):
            assert witness.verdict(Load(tmp_path / case["package"]))[0] == case["verdict"]
        kinds = {"find": Find, "lookup": Lookup, "map": MapGet, "curve": Evaluate, "fixed": Arithmetic}
        questions = [kinds[case["ask"].pop("type")](**case["ask"]) for case in expected["questions"]]
        answers = witness.answer(Load(tmp_path / valid["package"]), questions)
        assert answers == [case["answer"] for case in expected["questions"]]


def test_a_missing_compiler_fails_and_says_why(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("POLYGLOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    assert main(["generate", str(GAME), "--out", str(tmp_path / "out")]) == 0
    assert main(["build", str(GAME), "--out", str(tmp_path / "out")]) == 0
    assert main(["conform", str(GAME), "--lang", "python,cpp"]) == 1
    assert "C++ compiler" in capsys.readouterr().err


def test_a_missing_extra_fails_and_names_it(monkeypatch, capsys):
    monkeypatch.setattr(harness, "find_spec", lambda name: None if name == "pythonnet" else name)
    assert main(["conform", str(GAME)]) == 1
    assert "conform needs pythonnet; install Polyglot with its extra" in capsys.readouterr().err


def test_an_unknown_language_is_a_wrong_call():
    with pytest.raises(SystemExit, match="2"):
        main(["conform", str(GAME), "--lang", "rust"])


def test_the_fixture_is_there_in_a_users_suite(tmp_path):
    (tmp_path / "test_data.py").write_text(f"""
def test_good(polyglot_conform):
    assert polyglot_conform({str(GAME)!r}, languages=["python"]).objects == 15

def test_bad(polyglot_conform):
    polyglot_conform({str(GAME)!r}, packages={{"menu": ["items/swrod"]}})
""")
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in result.stdout
    assert "did you mean 'items/sword'" in result.stdout
