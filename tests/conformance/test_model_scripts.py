import pytest

from polyglot.conformance.harness import conform
from polyglot.conformance.python.player import PythonPlayer
from polyglot.pipeline.generating import generate
from polyglot.targets.python import load
from tests.support.model_cases import ARENA, GROUPS, arena_job, check_cases, check_random, random_scripts


def test_python_gives_the_literal_traces():
    check_cases(PythonPlayer(load(arena_job())))


def test_random_scripts_repeat_and_their_replicas_reach_the_hash():
    check_random(PythonPlayer(load(arena_job())), count=20)


def test_random_scripts_reach_refusals_and_every_built_in_event():
    entries = [entry for _, script in random_scripts(0, 20) for entries in script.trace for entry in entries]
    assert {entry[1] for entry in entries if entry[0] == "error"} == {
        *("strict", "readonly", "bad_key", "wrong_type", "has_parent", "cycle", "depth"),
        *("broken_link", "damaged", "value", "out_of_step"),
    }
    assert {entry[2] for entry in entries if entry[0] == "event"} >= {
        *("Added", "Removed", "AddedToParent", "RemovedFromParent", "AddedToRoot", "RemovedFromRoot"),
        *("NameChanged", "Changed", "HealthChanged"),
    }
    assert any(entry[0] == "thrown" for entry in entries)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('"bubbles": True', '"bubbles": False'), ('"transient": True', '"transient": False')],
)
def test_conform_names_the_first_operation_that_differs(tmp_path, right, wrong):
    generate(ARENA, tmp_path, languages=["python"], groups=GROUPS)
    schema = tmp_path / "python/arena/_schema.py"
    schema.write_text(schema.read_text().replace(right, wrong))
    report = conform(ARENA, languages=["python"], groups=GROUPS, generated=tmp_path, scripts=3)
    assert not report.ok
    assert [list(mismatch.wrong) for mismatch in report.mismatches[:1]] == [["python scripts"]]
    assert report.mismatches[0].field.startswith("operation ")
