"""Our own projects, and real ones, read alike in all three languages."""

import json

import pytest

from polyglot.conformance.harness import conform
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES, outside_project
from tests.support.small_projects import write_project

pytestmark = pytest.mark.usefixtures("strict_cpp")

READERS = {f"{language} {part}" for language in ("python", "csharp", "cpp") for part in ("views", "objects", "answers")}


def objects_by_package(project, **options):
    report = conform(project, **options)
    assert report.ok, str(report)
    assert all(outcome.failures.keys() >= READERS for outcome in report.outcomes)
    return {outcome.package: outcome.objects for outcome in report.outcomes}


def test_the_example_game_for_clients_and_for_the_server():
    assert objects_by_package(GAME) == {"main.pkg": 15}
    assert objects_by_package(GAME, groups=["server"], scripts=0) == {"main.server.pkg": 16}


@pytest.mark.parametrize(("project", "inline"), [(EVERY_TYPE, 2), (HARD_NAMES, 0)], ids=["every-type", "hard-names"])
def test_hard_cases(project, inline):
    assert objects_by_package(project) == {"main.pkg": len(list(project.rglob("*.json"))) + inline}


def test_300_subtypes_of_one_base(tmp_path):
    names = [f"Kind{number:03}" for number in range(300)]
    schema = "Base { ptr Base Next }\n" + "".join(f"{name} : Base {{}}\n" for name in names[:-1])
    schema += f"{names[-1]} : Base {{ type<Base> Like = {names[-2]} }}\n"
    rows = [{"Kind": name, "Next": f"rows/{300 - number}"} for number, name in enumerate(names)]
    settings = '[[tables]]\nfile = "rows.json"\ntype = "Base"\ntype_column = "Kind"\n'
    project = write_project(tmp_path, schema, toml=settings, files={"rows.json": json.dumps(rows)})
    assert objects_by_package(project, scripts=0) == {"main.pkg": 300}


CLAW = {"static": ["globalsettings"], "mainmenu": ["ui/mainmenu/screen"], "testmap": ["maps/testmap/testmap"]}


@pytest.mark.parametrize(
    ("name", "packages", "allow_stale", "objects"),
    [
        ("claw", CLAW, False, {"static.pkg": 4, "mainmenu.pkg": 16, "testmap.pkg": 4}),
        ("laxion", {"terrain": ["main-terrain"]}, True, {"terrain.pkg": 4}),
        ("putki-simple", {"default": ["everything", "triply-nested"]}, True, {"default.pkg": 19}),
        ("putki-custom-editor", None, False, {"main.pkg": 2}),
        ("mmo-demo", None, False, {"main.pkg": 0}),
    ],
)
def test_real_putki_projects(name, packages, allow_stale, objects):
    assert objects_by_package(outside_project(f"putki/{name}"), packages=packages, allow_stale=allow_stale) == objects


def test_real_tables_and_every_cell_of_them():
    report = conform(outside_project("pokedex"))
    assert report.ok, str(report)
    assert report.objects == 155_779
    assert f"source files: {report.fields:,} of {report.fields:,} fields read a second way" in report.outcomes[0].notes
