"""Random schemas with random data conform, against values that the builder had no part in."""

from random import Random

import pytest

from polyglot.conformance.comparison import compare
from polyglot.conformance.harness import conform
from polyglot.conformance.witness import Load
from polyglot.conformance.witnesses import compiled_witnesses
from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from polyglot.targets.rendering import Job
from tests.support.random_projects import RandomProject, random_project


def check(projects, folder, languages):
    """The projects share a schema, and so one compile."""
    first = projects[0]
    generate(first.write(folder / "schema"), folder / "generated", languages=languages)
    with compiled_witnesses(Job(name=first.name, schema=first.schema), folder / "generated", languages) as witnesses:
        for number, project in enumerate(projects):
            file = build(project.write(folder / f"data{number}"), folder / f"out{number}").files["main"]
            outcome = compare(project.schema, witnesses, Load(file), project.expected(), seed=number)
            assert outcome.ok, str(outcome)
            assert outcome.objects == len(project.objects) > 0


@pytest.mark.parametrize(("seed", "name"), [(1, "Random"), (2, "Polyglot")])
def test_three_languages_read_what_was_written(seed, name, tmp_path, strict_cpp):
    """The second project is named like the runtimes, which generated code must still find."""
    schema = random_project(seed).schema
    projects = [RandomProject.fill(schema, Random(number), name) for number in range(3)]
    check(projects, tmp_path, ("python", "csharp", "cpp"))


@pytest.mark.parametrize("seed", range(100, 106))
def test_more_schemas_in_python_which_needs_no_compiler(seed, tmp_path):
    check([random_project(seed)], tmp_path, ("python",))


@pytest.mark.parametrize("seed", range(200, 204))
def test_the_reference_decoder_and_the_source_files_agree(seed, tmp_path):
    report = conform(random_project(seed).write(tmp_path), languages=["python"])
    assert report.ok, str(report)
    assert report.outcomes[0].failures.keys() >= {"reference decoder", "source files"}
