"""A short, seeded run of every fuzzer."""

import pytest

from fuzz import parsers
from fuzz.engine import SEEDS, Engine
from fuzz.replay import compiled_readers
from fuzz.sample import make_sample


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


@pytest.mark.parametrize("target", parsers.FILES)
def test_a_damaged_project_is_refused_or_builds_sound_packages(target, tmp_path):
    tried, built = parsers.explore(target, tmp_path, first_seed=1, runs=20)
    assert built < tried == 20
