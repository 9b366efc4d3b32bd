import json

import pytest
from jsonschema import Draft7Validator

from polyglot.analysis.compiler import compile_schema
from polyglot.project.loading import load_project, load_schema
from polyglot.targets.jsonschema import FILE_NAME, generate
from polyglot.targets.rendering import Job
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES, outside_project


def validator(schema):
    document = json.loads(generate(Job(name="Game", schema=schema))[FILE_NAME])
    Draft7Validator.check_schema(document)
    return Draft7Validator(document)


def faults_of_strict_files(folder):
    project = load_project(folder)
    check = validator(load_schema(project))
    faults = {}
    for path in project.objects.rglob("*.json"):
        try:
            value = json.loads(path.read_text("utf-8-sig"))
        except json.JSONDecodeError:
            continue
        faults[path.relative_to(project.objects).as_posix()] = [error.message for error in check.iter_errors(value)]
    assert faults
    return {name: messages for name, messages in faults.items() if messages}


@pytest.mark.parametrize("folder", [GAME, EVERY_TYPE, HARD_NAMES], ids=lambda folder: folder.name)
def test_the_example_projects_are_valid(folder):
    assert faults_of_strict_files(folder) == {}


def test_real_putki_files_fail_only_for_stale_fields():
    faults = faults_of_strict_files(outside_project("putki") / "putki-simple")
    assert all("'SubName'" in message for messages in faults.values() for message in messages)


@pytest.fixture(scope="module")
def check():
    source = r"""
    enum Rarity { Common, Rare }
    flags Element { Fire, Ice }
    Other {}
    Item {
        /// How it is found.
        [pattern("[a-z]\d"), alias(Code)] string Id
        [range(2.2, 3.3)] f32 Weight = 2.2
        [length(1, 2)] u8[] Bytes
        Rarity Rarity = Rare
        Element Elements
        ptr! Item Part
        map<Rarity, vec2?> Places
        [no-in] int Built
    }
    Axe : Item { [required] bool Sharp }
    """
    return validator(compile_schema({"a.typedef": source}))


@pytest.mark.parametrize(
    "data",
    [
        {"Code": "a1", "Weight": 2.2, "Bytes": "abpp", "# note": 1},
        {"Weight": 3.3, "Elements": "Fire | Ice", "Places": {"Rare": [1, 2], "Common": None}},
        {"Part": {"type": "Axe", "data": {"Sharp": 1, "parent": {"Id": "b2"}}}, "Elements": ["Ice"]},
    ],
)
def test_right_data_passes(check, data):
    assert list(check.iter_errors({"type": "Item", "data": data})) == []


@pytest.mark.parametrize(
    "data",
    [
        {"Id": "a1x"},
        {"Weight": 2.1},
        {"Wieght": 3},
        {"Bytes": [256]},
        {"Bytes": []},
        {"Rarity": "Epic"},
        {"Elements": "Fire|Mud"},
        {"Part": None},
        {"Part": {"type": "Other", "data": {}}},
        {"Part": {"type": "Axe", "data": {}}},
        {"Places": {"Epic": None}},
        {"Places": {"Rare": [1]}},
        {"Built": 1},
    ],
    ids=str,
)
def test_wrong_data_fails(check, data):
    assert not check.is_valid({"type": "Item", "data": data})


def test_editors_get_docs_and_defaults(check):
    fields = check.schema["definitions"]["Axe"]["properties"]
    assert fields["Id"]["description"] == "How it is found."
    assert (fields["Weight"]["default"], fields["Rarity"]["default"]) == (2.2, "Rare")


def test_a_schema_with_no_types_accepts_no_file():
    assert not validator(compile_schema({})).is_valid({"type": "Item", "data": {}})
