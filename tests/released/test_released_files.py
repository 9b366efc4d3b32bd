"""What users have stored always opens. Never change these files: a new format version gets a folder of its own."""

import json
from pathlib import Path

import pytest

import polyglot
from polyglot import ir
from polyglot.conformance.comparison import compare
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Load
from polyglot.conformance.witnesses import LANGUAGES, compiled_witnesses
from polyglot.files import write_files
from polyglot.pipeline.generating import render
from polyglot.runtime.api import Replica
from polyglot.runtime.opening import open_image
from polyglot.runtime.unpacking import unpack
from polyglot.targets.python import load
from polyglot.targets.rendering import Job
from tests.support.python_bindings import job_of

FILES = Path(__file__).with_name("format-1")
PLAIN = Load(FILES / "main.pkg")
PATCHED = Load(FILES / "main.pkg", patches=[FILES / "main.1.patch"])
LINKED = Load(FILES / "stage.pkg", dependencies=[FILES / "main.pkg"])


def dump(files):
    return polyglot.dump(files.package, patches=files.patches, dependencies=files.dependencies)


def test_packages_and_patches_hold_their_values():
    values = json.loads((FILES / "main.json").read_text())
    assert dump(PLAIN) == values
    assert dump(LINKED) == values | {"zstage": {"type": "Stage", "data": {"Rows": ["rows/r3", "rows/r1"]}}}
    levels = {"new": 9} | {f"m{number}": 1 for number in range(50)}
    added = {f"rows/{key}": {"type": "Row", "data": {"Id": key, "Level": level}} for key, level in levels.items()}
    assert dump(PATCHED) == values | added


def test_every_reader_opens_them(tmp_path):
    schema = ir.decode_schema(open_image(PLAIN.package).encoded_schema, defaults=True)
    job = Job(name="Released", schema=schema)
    for language in LANGUAGES:
        code = render(language, job, schema)
        write_files({tmp_path / language / name: text.encode() for name, text in code.items()}, durable=False)
    with compiled_witnesses(job, tmp_path) as witnesses:
        for files in (PLAIN, PATCHED, LINKED):
            image = open_image(files.package, patches=files.patches, dependencies=files.dependencies)
            outcome = compare(schema, witnesses, files, dataset_readings(schema, unpack(image)))
            assert outcome.ok, str(outcome)


@pytest.fixture(scope="module")
def saved():
    return load(job_of((FILES / "saves.typedef").read_text()))


def test_saves(saved):
    text = (FILES / "party.json").read_text()
    for party in (saved.Party.from_bytes((FILES / "party.save").read_bytes()), saved.Party.from_json(text)):
        assert json.loads(party.to_json()) == json.loads(text)
        assert (party.heroes["ann"].score, party.heroes["ann"].title) == (10**30, "Sir \u00c5")
    knot = saved.Knot.from_bytes((FILES / "knot.save").read_bytes())
    assert (knot.tight, knot.next.tight, knot.next.next is knot) == (True, False, True)


def test_a_snapshot_and_a_delta(saved):
    replica = Replica(saved.Party())
    for name in ("party.snapshot", "party.delta"):
        replica.apply((FILES / name).read_bytes())
    assert (replica.node.heroes["ann"].gold, len(replica.node.bench)) == (7, 2)
    assert replica.node.content_hash() == 14571067115731297297
