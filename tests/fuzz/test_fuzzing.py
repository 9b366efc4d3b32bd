"""A short, seeded run of every fuzzer."""

import shutil

import pytest

import polyglot
from fuzz import parsers
from fuzz.engine import SEEDS, Engine
from fuzz.replay import Verdict, compiled_readers
from fuzz.sample import PROJECT, make_sample
from polyglot.conformance.damage import resealed
from polyglot.conformance.python import witness
from polyglot.conformance.witness import Form, Load
from polyglot.runtime import writer
from polyglot.runtime.api import ModelError
from polyglot.runtime.container import Kind
from polyglot.runtime.image import read_image
from polyglot.runtime.saving.documents import pack, unpack


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def engine(sample, tmp_path_factory):
    return Engine(sample, tmp_path_factory.mktemp("corpus"), optimised=False)


@pytest.fixture(scope="module")
def readers(sample):
    """The fuzzer's own verdict stands in for C++'s script player, which is slow to compile."""
    with compiled_readers(sample, languages=["csharp"]) as made:
        yield made


@pytest.mark.platforms
@pytest.mark.parametrize("target", SEEDS)
def test_mutants_crash_no_reader_and_get_one_verdict(target, engine, readers, tmp_path):
    run = engine.explore(target, tmp_path, keep_every=15, seed=1, runs=600)
    assert (run.crash, run.inputs) == ("", 600)
    verdicts = list(readers.replay(target, sorted(tmp_path.iterdir())))
    assert [one for one in verdicts if one.disagreement] == []
    assert [one.reason == "ok" for one in verdicts] == ["accepted" in one.file.name for one in verdicts]
    assert {one.reason == "ok" for one in verdicts} == {True, False}
    assert "checksum" not in {one.reason for one in verdicts}


def test_a_long_prefix_cannot_be_multiplied_by_a_run(readers, tmp_path, monkeypatch):
    """The builder lists such paths instead, so only a forged package has the run."""
    project = shutil.copytree(PROJECT, tmp_path / "project")

    def verdict(prefix):
        table = f'[[tables]]\nfile = "data/numbers.csv"\ntype = "Number"\npath = "{prefix}{{Id}}"\n'
        (project / "polyglot.toml").write_text(f'name = "Sample"\nobjects = "data/res"\n{table}', "utf-8")
        [one] = readers.replay("package", [polyglot.build(project, tmp_path / "out", cache=False).files["main"]])
        assert not one.disagreement
        return one.reason if one.reason != "ok" else list(polyglot.dump(one.file))

    assert verdict("é" * 128) == [f"{'é' * 128}{key}" for key in (1, 2, 700)]
    monkeypatch.setattr(writer, "MAX_RUN_PREFIX", 1000)
    assert verdict("x" * 255) == [f"{'x' * 255}{key}" for key in (1, 2, 700)]
    assert verdict("é" * 128) == "damaged"


def test_a_forged_model_is_read_alike_and_makes_no_tree(sample, readers, tmp_path):
    sound, file = (sample.files / "world.pkg").read_bytes(), tmp_path / "forged.pkg"
    file.write_bytes(resealed(sound, sound.index(b"ann\0"), b"a.n"))
    assert list(readers.replay("package", [file])) == [Verdict(file, "ok")]
    with pytest.raises(ModelError, match=r"a\.n"):
        list(witness.create(sample.job, sample.generated / "python").read(Load(file), Form.OBJECT))


def test_a_resource_without_a_path_is_not_taken_for_null(sample, readers, tmp_path):
    sound, file = (sample.files / "values.pkg").read_bytes(), tmp_path / "forged.pkg"
    file.write_bytes(resealed(sound, read_image(sound).section(Kind.RESOURCES).position, bytes(8)))
    assert list(readers.replay("package", [file])) == [Verdict(file, "damaged")]


def test_a_bad_key_is_refused_also_where_a_delta_removes_it(sample, readers, tmp_path):
    delta, file = unpack((sample.files / "0.delta").read_bytes()), tmp_path / "forged.delta"
    delta["data"]["Units"] = {"a.n": None}
    file.write_bytes(pack(delta))
    assert list(readers.replay("delta", [file])) == [Verdict(file, "value")]


@pytest.mark.parametrize("target", parsers.FILES)
def test_a_damaged_project_is_refused_or_builds_sound_packages(target, tmp_path):
    tried, built = parsers.explore(target, tmp_path, first_seed=1, runs=12)
    assert built < tried == 12
