import json
import shutil
from functools import partial

import pytest

import polyglot
from polyglot import ir
from polyglot.pipeline.session import Session
from polyglot.server.editing import containers
from polyglot.server.editing.editor import Editor
from polyglot.server.editing.errors import ConflictError, EditError
from polyglot.server.editing.problems import problems_in
from polyglot.server.editing.spelling import text_of
from polyglot.server.editing.values import INSIDE
from tests.support.editing import Edited
from tests.support.places import EVERY_TYPE

SCHEMA = """
enum Rarity { Common, Rare }
Effect { [range(0, 9)] i32 Power }
Item rtti
{
    [key] string Id
    [alias(Tier), range(1, 99)] u16 Level = 1
    Rarity Rarity
    u64 Seed
    fixed Price
    bigint Huge
    [readonly] i32 Serial
    ptr[] Item Parts
    auxptr[] Effect Effects
    u8[] Bytes
}
Weapon : Item { f32 Damage }
"""
SWORD = (
    "\ufeff// The sword.\r\n"
    "{\r\n"
    "\ttype: Weapon,\r\n"
    "\tdata: {\r\n"
    "\t\tparent: {\r\n"
    '\t\t\tId: "sword",\r\n'
    "\t\t\ttier: 7, // was 6\r\n"
    "\t\t\tRarity: Common,\r\n"
    '\t\t\tBytes: "abac",\r\n'
    '\t\t\tParts: ["hilt", "items/hilt"],\r\n'
    '\t\t\tEffects: ["#burn", {type: Effect, data: {Power: 2}}],\r\n'
    "\t\t},\r\n"
    "\t\tDamage: 1.50,\r\n"
    "\t},\r\n"
    '\taux: [{ref: "#burn", type: Effect, data: {Power: 1}}],\r\n'
    "}\r\n"
)
SWORD_FILE, HILT_FILE = "data/objs/items/sword.json", "data/objs/items/hilt.json"
HILT = '{"type": "Item", "data": {"Id": "hilt"}}'


def project(folder, more=None, toml=""):
    return Edited(folder, SCHEMA, {SWORD_FILE: SWORD, HILT_FILE: HILT, **(more or {})}, toml)


def item(name, **data):
    return {f"data/objs/{name}.json": json.dumps({"type": "Item", "data": {"Id": name, **data}})}


@pytest.fixture
def editor(tmp_path):
    return project(tmp_path)


@pytest.mark.parametrize(
    ("steps", "text", "old", "new"),
    [
        (("Level",), "8", "tier: 7", "tier: 8"),
        (("Rarity",), "Rare", "Rarity: Common", "Rarity: Rare"),
        (("Damage",), "2,25", "1.50", "2.25"),
        (("Bytes", 1), "255", "abac", "abpp"),
        (("#burn", "Power"), "3", "Power: 1", "Power: 3"),
        (("Effects", 1, INSIDE, "Power"), "04", "Power: 2", "Power: 4"),
        (("Seed",), "18446744073709551615", "}}],\r\n\t\t}", "}}],\r\n\t\t\tSeed: 18446744073709551615,\r\n\t\t}"),
    ],
)
def test_saving_changes_only_the_edited_value(editor, steps, text, old, new):
    before = editor.built()
    editor.type_in("items/sword", steps, text)
    assert editor.built() != before
    assert (editor.folder / SWORD_FILE).read_bytes() == SWORD.encode()
    editor.drafts.save()
    assert (editor.folder / SWORD_FILE).read_bytes() == SWORD.replace(old, new).encode()


def test_numbers_keep_every_digit(editor):
    exact = {"Price": "9223372036854.775807", "Huge": "1" + "0" * 40 + "1"}
    for name, text in exact.items():
        editor.type_in("items/hilt", (name,), text)
    assert exact.items() <= editor.built()["items/hilt"].items()


@pytest.mark.parametrize(
    ("field", "text", "why"),
    [
        ("Level", "7x", "whole number"),
        ("Level", "70000", "does not fit"),
        ("Serial", "1", "read-only"),
        ("Id", "hilt", "has this key"),
        ("Id", "", "empty"),
    ],
)
def test_what_cannot_be_is_not_written(editor, field, text, why):
    with pytest.raises(EditError, match=why):
        editor.type_in("items/sword", (field,), text)
    assert editor.drafts.files == []


def test_the_builders_errors_find_their_fields(editor):
    wrong = [("Level",), ("#burn", "Power"), ("Effects", 1, INSIDE, "Power")]
    for steps in wrong:
        editor.set("items/sword", steps, 500)
    found = problems_in(editor.catalog().record("items/sword"), editor.session.diagnostics())
    assert {steps for steps, _ in found} == set(wrong)
    assert problems_in(editor.catalog().record("items/hilt"), editor.session.diagnostics()) == []


def test_references_and_roots_follow_a_rename(tmp_path):
    toml = '[packages.main]\nroots = ["items/*", "axe"] # all\n[packages.one]\nroots = ["items/hilt"]\n'
    editor = project(tmp_path, item("axe", Effects=["items/sword#burn", "items/sword#Effects[1]"]), toml)
    editor.rename("items/hilt", "parts/grip")
    editor.type_in("parts/grip", ("Id",), "grip")
    assert editor.text(SWORD_FILE) == SWORD.replace('["hilt", "items/hilt"]', '["grip", "parts/grip"]')
    editor.rename("items/sword#burn", "items/sword#fire")
    editor.rename("items/sword", "items/blade")
    assert editor.built()["axe"]["Effects"] == ["items/blade#fire", "items/blade#Effects[1]"]
    editor.drafts.save()
    assert not (tmp_path / HILT_FILE).exists()
    expected = toml.replace('"axe"', '"axe", "parts/grip"').replace("items/hilt", "parts/grip")
    assert (tmp_path / "polyglot.toml").read_text().endswith(expected)
    assert not polyglot.check(tmp_path)


def test_an_inline_object_that_others_point_at_keeps_its_place(tmp_path):
    editor = project(tmp_path, item("axe", Effects=["items/sword#Effects[1]"]))
    with pytest.raises(EditError, match="in use"):
        editor.edit("items/sword", ("Effects",), partial(containers.without, step=0))
    editor.set("items/sword", ("Effects", 1, INSIDE, "Power"), 5)
    assert editor.built()["items/sword#Effects[1]"] == {"Power": 5}


def test_what_is_in_use_is_not_deleted(tmp_path):
    toml = '[packages.main]\nroots = ["items/sword"]\n'
    editor = project(tmp_path, item("axe") | {"data/objs/old.json": '{"type": "Gone", "data": {"X": "axe"}}'}, toml)
    for path, users in [
        ("items/hilt", ("items/sword",)),
        ("items/sword#burn", ("items/sword#Effects[0]",)),
        ("items/sword", ("the package 'main'",)),
        ("axe", ("old",)),
    ]:
        with pytest.raises(EditError, match="in use") as refusal:
            editor.delete(path)
        assert refusal.value.users == users
    with pytest.raises(EditError, match="cannot be read"):
        editor.rename("axe", "hatchet")
    editor.delete("old")
    editor.delete("axe")
    assert sorted(editor.catalog().paths) == ["items/hilt", "items/sword", "items/sword#Effects[1]", "items/sword#burn"]


def test_new_objects_build_at_once(editor):
    editor.create("Weapon", "new/bow")
    editor.type_in("new/bow", ("Damage",), "2")
    assert editor.text("data/objs/new/bow.json") == (
        '{\n    "type": "Weapon",\n    "data": {\n        "Id": "bow",\n        "Damage": 2\n    }\n}\n'
    )
    editor.add_part("new/bow", ("Effects",), "Effect")
    editor.duplicate("items/sword", "new/sword")
    assert editor.text("data/objs/new/sword.json") == SWORD.replace('"sword"', '"sword_2"')
    built = editor.built()
    assert built["new/bow"]["Effects"] == ["new/bow#effect"]
    assert built["new/sword"]["Effects"][0] == "new/sword#burn"


@pytest.mark.parametrize(
    "path",
    [
        "../x",
        "/tmp/x",
        "a/../../x",
        "a\\b",
        "C:/x",
        "",
        "a//b",
        ".x",
        "~$x",
        "a#b",
        "a\0",
        "nul",
        "ITEMS/Hilt",
        "out/x",
    ],
)
def test_a_typed_path_stays_in_the_objects_folder(editor, path):
    (editor.folder / "data/objs/out").symlink_to(editor.folder / "schemas")
    for action in (
        partial(editor.create, "Item"),
        partial(editor.rename, "items/sword"),
        partial(editor.duplicate, "items/sword"),
    ):
        with pytest.raises(EditError):
            action(path)
    assert editor.drafts.files == []


def test_undo_and_redo_cross_files_and_saves(editor):
    before = editor.built()
    editor.rename("items/hilt", "grip")
    for text in "1", "12":
        editor.edit("grip", ("Level",), lambda _, text=text: int(text), run="typing")
    after = editor.built()
    editor.drafts.save()
    editor.drafts.undo(), editor.drafts.undo()
    assert editor.built() == before
    editor.drafts.save()
    assert (editor.folder / SWORD_FILE).read_bytes() == SWORD.encode()
    editor.drafts.redo(), editor.drafts.redo()
    assert editor.built() == after


def test_a_file_that_changed_on_disk_is_never_overwritten(editor):
    file, theirs = editor.folder / SWORD_FILE, SWORD.replace("1.50", "9").encode()
    editor.set("items/sword", ("Level",), 8)
    editor.set("items/hilt", ("Level",), 8)
    file.write_bytes(theirs)
    with pytest.raises(ConflictError):
        editor.drafts.save()
    assert (file.read_bytes(), (editor.folder / HILT_FILE).read_text()) == (theirs, HILT)
    editor.drafts.keep()
    editor.drafts.save()
    assert file.read_bytes() == theirs.replace(b"tier: 7", b"tier: 8")

    editor.set("items/sword", ("Level",), 9)
    file.write_bytes(theirs)
    with pytest.raises(EditError, match="same lines"):
        editor.drafts.keep()
    editor.drafts.drop([file])
    assert editor.built()["items/sword"]["Level"] == 7
    file.write_bytes(SWORD.encode())
    with pytest.raises(EditError, match="changed on disk"):
        editor.drafts.undo()


def test_saving_keeps_links_and_modes_and_respects_a_read_only_file(editor):
    file, real = editor.folder / HILT_FILE, editor.folder / "hilt.json"
    file.rename(real)
    file.symlink_to(real)
    real.chmod(0o444)
    editor.set("items/hilt", ("Level",), 8)
    with pytest.raises(EditError, match="read-only"):
        editor.drafts.save()
    real.chmod(0o660)
    editor.drafts.save()
    assert (file.is_symlink(), real.stat().st_mode & 0o777, "Level" in real.read_text()) == (True, 0o660, True)


def test_every_type_survives_being_typed_in_again(tmp_path):
    session = Session(shutil.copytree(EVERY_TYPE, tmp_path / "project"))
    editor, before = Editor(session), session.build().result.packages
    catalog = editor.catalog()
    records = {catalog.summary(number).struct: catalog.record(path) for number, path in enumerate(catalog.paths)}
    for record in records.values():
        for value in record.root.children():
            if not value.locked and not value.is_name and not value.given:
                editor.type_in(record.path, value.steps, text_of(value.type, value.raw) or "")
    assert editor.drafts.files
    assert session.build().result.packages == before


def test_every_kind_of_container_grows_and_shrinks_back(tmp_path):
    session = Session(shutil.copytree(EVERY_TYPE, tmp_path / "project"))
    editor, before = Editor(session), session.build().result.packages
    catalog, tried = editor.catalog(), set()
    for path in catalog.paths:
        for value in catalog.record(path).root.children():
            if isinstance(value.type, ir.ArrayType | ir.MapType | ir.CurveType) and value.type not in tried:
                tried.add(value.type)
                try:
                    editor.edit(path, value.steps, containers.grown)
                except EditError as error:
                    assert "every key" in str(error)
                    continue
                grown = editor.catalog().record(path).at(value.steps)
                assert len(grown.parts) == len(value.parts) + 1
                editor.edit(path, value.steps, partial(containers.without, step=grown.child_steps()[-1]))
    assert len(tried) > 20
    assert session.build().result.packages == before


def test_a_models_children_are_edited_in_their_parent(tmp_path):
    schema = "World model root { [strict] Hero Hero; map<string, Hero> Foes }\nHero model { i32 Health = 9 }"
    editor = Edited(tmp_path, schema, {"data/objs/world.json": '{"type": "World", "data": {}}'})
    editor.set("world", ("Hero", INSIDE, "Health"), 5)
    editor.add_part("world", ("Foes",), "Hero")
    editor.edit("world", ("Foes",), partial(containers.rekeyed, old="key", new="orc"))
    built = editor.built()
    assert (built["world#Hero"], built["world#Foes[orc]"]) == ({"Health": 5}, {"Health": 9})
