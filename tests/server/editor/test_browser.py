"""Drives the editor in one browser against one server. Each test leaves the project as it found it."""

import base64
import io
import json
import shutil
from contextlib import ExitStack
from urllib.parse import urlencode

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from dev import BROWSERS
from tests.support.live_programs import LANGUAGES, following
from tests.support.places import GAME
from tests.support.servers import PATIENCE, eventually, serving

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
HOSTILE = """</script><img src=x onerror="window.hacked=1">{{window.hacked=1}}' :x="window.hacked=1" """.strip()
PROBE_SCHEMA = f"""
/// {HOSTILE}
Probe
{{
    /// {HOSTILE}
    string Name
    u64 Seed
    [readonly] i32 Serial
    [hidden] i32 Secret
    file Image
    map<string, i32> Counts
    ptr Probe Other
    i32[] Many
}}
Booked {{ i32 Worth }}
"""
SCRIPTED_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.hacked=1"/>'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(GAME, tmp_path_factory.mktemp("editor") / "game")
    (folder / "schemas/probe.typedef").write_text(PROBE_SCHEMA)
    (folder / "data/res/scripted.svg").write_text(SCRIPTED_IMAGE)
    (folder / "private.svg").write_text(SCRIPTED_IMAGE.replace("9", "8"))
    data = {"Name": HOSTILE, "Image": "scripted.svg", "Counts": {HOSTILE: 1}, "Many": list(range(45))}
    for name, fields in {"probe": data, "user": {"Name": HOSTILE, "Other": "probe"}}.items():
        (folder / f"data/objs/{name}.json").write_text(json.dumps({"type": "Probe", "data": fields}))
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Worth"])
    book.active.append([5])
    book.save(stream)
    (folder / "data/book.xlsx").write_bytes(stream.getvalue())
    with (folder / "polyglot.toml").open("a") as settings:
        settings.write('\n[[tables]]\nfile = "data/book.xlsx"\ntype = "Booked"\n')
    return folder


@pytest.fixture(scope="module")
def server(project):
    with serving(project) as server:
        yield server


@pytest.fixture(scope="module")
def tab(server):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert program, "these tests need chromium or chrome on PATH; on Debian: apt-get install chromium"
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        page = browser.new_page(viewport={"width": 1300, "height": 1200})
        page.set_default_timeout(PATIENCE * 1000)
        yield Tab(page, server.url)


class Tab:
    def __init__(self, page, url):
        self.page, self.faults = page, []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda one: one.url.startswith((url, "data:")) or self.faults.append(one.url))
        page.goto(url)
        expect(page.locator("h1")).to_have_text("Game")

    def open(self, name, screen="object"):
        """As the browser's Back button would."""
        self.page.evaluate(
            """address => {
                document.querySelector("h1")?.setAttribute("data-old", "");
                history.pushState(null, "", address);
                dispatchEvent(new Event("popstate"));
            }""",
            f"?{urlencode({screen: name})}",
        )
        self.shows(name)

    def shows(self, title):
        expect(self.page.locator("h1:not([data-old])")).to_have_text(title)

    def box(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).last.click()

    def answer(self, text, verb):
        self.box("Path").fill(text)
        self.page.get_by_role("dialog").get_by_role("button", name=verb).click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def error_at(self, field):
        return expect(self.page.locator(f'[data-field="{field}"] > .stack > .error-text'))

    def status(self, name):
        return expect(self.page.locator(f".status.{name}"))

    def save(self):
        self.status("unsaved").to_contain_text("unsaved")
        self.page.keyboard.press("Control+s")
        self.status("unsaved").to_have_text("All saved")

    def undo_all(self):
        undo = self.page.get_by_role("button", name="Undo")
        for _ in range(12):
            self.page.keyboard.press("Control+z")
        expect(undo).to_be_disabled()


@pytest.fixture(autouse=True)
def _restored(tab, project, server):
    def sources():
        return {file: file.read_bytes() for file in (project / "data").rglob("*") if file.is_file()}

    before = sources()
    yield
    tab.page.keyboard.press("Escape")
    if tab.page.get_by_role("button", name="Undo").is_enabled():
        tab.undo_all()
    tab.page.keyboard.press("Control+s")
    eventually(lambda: sources() == before, lambda: "undoing and saving did not restore the files")
    tab.status("unsaved").to_have_text("All saved")
    assert not tab.faults
    assert not any("Traceback" in line for line in server.lines), server.lines


def test_an_edit_reaches_programs_in_three_languages_before_it_is_saved(tab, project, server, tmp_path):
    with ExitStack() as stack:
        programs = [
            stack.enter_context(following(language, project, server.url, tmp_path, "Item", "items/sword", "Level"))
            for language in LANGUAGES
        ]
        for program in programs:
            program.expect("value 7")
        tab.status("programs").to_have_text("3 programs")
        tab.open("items/sword")
        tab.box("Level").fill("42")
        for program in programs:
            program.expect("value 42")
        assert '"Level": 7,' in (project / "data/objs/items/sword.json").read_text()
        tab.page.keyboard.press("Control+z")
        for program in programs:
            program.expect("value 7")


def test_saving_changes_only_the_values_and_can_be_undone_and_redone(tab, project):
    sword, moves = project / "data/objs/items/sword.json", project / "data/moves.csv"
    sword_text, moves_text = sword.read_text(), moves.read_text()
    tab.open("items/sword")
    tab.box("Title").press("End")
    tab.box("Title").press_sequentially(" of Ash")
    tab.page.get_by_role("checkbox", name="Ice").click()
    tab.click("Move Parts[0] down")
    tab.open("moves/2")
    tab.box("Power").fill("56")
    tab.status("unsaved").to_have_text("2 unsaved files")
    tab.save()
    assert moves.read_text() == moves_text.replace("Thrust,55", "Thrust,56")
    assert sword.read_text() == (
        sword_text.replace("Ember Sword", "Ember Sword of Ash")
        .replace('["Fire"]', '["Fire", "Ice"]')
        .replace('"items/blade", "items/hilt"', '"items/hilt", "items/blade"')
    )
    tab.click("Undo")
    expect(tab.box("Power")).to_have_value("55")
    tab.page.keyboard.press("Control+Shift+z")
    expect(tab.box("Power")).to_have_value("56")


def test_errors_show_at_the_field_while_typing(tab):
    tab.open("items/sword")
    tab.box("Level").fill("1x")
    tab.error_at("Level").to_contain_text("expected a whole number")
    tab.box("Level").fill("500")
    tab.error_at("Level").to_contain_text("99")
    expect(tab.box("Level")).to_be_focused()
    tab.click("1 problem")
    tab.page.locator(".problem").click()
    tab.shows("items/sword")
    tab.box("Level").fill("50")
    tab.error_at("Level").to_have_text("")
    tab.status("problems").to_have_text("No problems")


def test_create_with_a_picker_that_offers_only_fitting_targets(tab, project):
    tab.open("Weapon", "type")
    tab.click("New Weapon")
    tab.box("Path").fill("../axe")
    tab.click("Create")
    expect(tab.page.get_by_role("dialog")).to_contain_text("is not a plain path")
    tab.answer("items/axe", "Create")
    tab.shows("items/axe")
    tab.error_at("Icon").to_contain_text("must point at a Texture")
    tab.click("Icon")
    expect(tab.page.locator(".picks .name")).to_have_text(["icons/part", "icons/weapon"])
    tab.page.locator(".picks .item").last.click()
    tab.click("Add to Effects")
    tab.click("New, kept here")
    expect(tab.page.get_by_role("group", name="#effect")).to_be_visible()
    tab.save()
    assert json.loads((project / "data/objs/items/axe.json").read_text()) == {
        "type": "Weapon",
        "data": {"Id": "axe", "Icon": "icons/weapon", "Effects": {"OnEquip": "#effect"}},
        "aux": [{"ref": "#effect", "type": "Effect", "data": {"Id": "effect"}}],
    }


def test_duplicate_and_delete(tab, project):
    tab.open("items/hilt")
    tab.click("Delete")
    expect(tab.page.get_by_role("dialog").locator(".users")).to_contain_text("items/sword")
    tab.click("Close")
    tab.click("Duplicate")
    tab.answer("items/grip", "Duplicate")
    expect(tab.box("Id")).to_have_value("grip")
    tab.save()
    assert (project / "data/objs/items/grip.json").exists()
    tab.click("Delete")
    tab.save()
    assert not (project / "data/objs/items/grip.json").exists()


def test_references_follow_a_new_path_and_a_new_key(tab, project):
    tab.open("effects/burn")
    tab.click("Rename")
    tab.answer("effects/fire", "Rename")
    tab.shows("effects/fire")
    tab.box("Id").fill("flame")
    tab.save()
    eventually(lambda: "70,85,flame," in (project / "data/moves.csv").read_text())
    assert '"OnHit": "effects/fire"' in (project / "data/objs/items/sword.json").read_text()
    expect(tab.page.get_by_role("region", name="Used by").locator(".name")).to_have_text(["items/sword", "moves/3"])
    tab.undo_all()
    tab.shows("effects/burn")


def test_the_grid_and_the_search_find_objects(tab):
    tab.open("Move", "type")
    tab.page.get_by_role("columnheader", name="Power").click()
    tab.page.get_by_placeholder("Filter").fill("Power<50")
    expect(tab.page.locator("td.path")).to_have_text(["moves/5", "moves/1"])
    tab.page.locator("td.path").first.click()
    tab.shows("moves/5")
    tab.page.keyboard.press("Control+k")
    tab.page.keyboard.type("ember")
    tab.page.locator(".sidebar").get_by_text("items/sword").click()
    tab.shows("items/sword")


def test_the_painter(tab, project):
    tab.open("maps/meadow")
    tab.click("Wall")
    tab.page.locator('[data-tile="0,0"]').hover()
    tab.page.mouse.down()
    tab.page.locator('[data-tile="1,0"]').hover()
    tab.page.mouse.up()
    tab.page.locator('[data-tile="2,0"]').hover()
    tab.click("Taller")
    expect(tab.page.locator('[data-tile="0,8"]')).to_be_visible()
    tab.save()
    rows = json.loads((project / "data/objs/maps/meadow.json").read_text())["data"]["Rows"]
    assert (rows[0][:3], len(rows)) == (["Wall", "Wall", "Grass"], 9)


def test_modifiers_long_numbers_long_arrays_and_workbooks(tab, project):
    tab.open("probe")
    expect(tab.box("Serial")).not_to_be_editable()
    expect(tab.box("Secret")).to_have_count(0)
    tab.box("Seed").fill(str(2**64 - 1))
    tab.click("Last page")
    expect(tab.box("Many[44]")).to_have_value("44")
    expect(tab.box("Seed")).to_have_value(str(2**64 - 1))
    tab.save()
    assert json.loads((project / "data/objs/probe.json").read_text())["data"]["Seed"] == 2**64 - 1
    tab.open("Sheet/1")
    expect(tab.box("Worth")).not_to_be_editable()
    expect(tab.page.locator('[data-field="Worth"]')).to_contain_text("Sheet!A2")


def test_hostile_text_stays_text(tab):
    page = tab.page
    tab.open("Probe", "type")
    expect(page.locator("td").get_by_text(HOSTILE, exact=True)).to_have_count(3)
    tab.open("probe")
    expect(tab.box("Name")).to_have_value(HOSTILE)
    for place in ".help", ".node.own", ".aside-panel .caption":
        expect(page.locator(place)).to_have_text(HOSTILE)
    image = page.locator("img.preview")
    expect(image).to_have_attribute(
        "src", f"data:image/svg+xml;base64,{base64.b64encode(SCRIPTED_IMAGE.encode()).decode()}"
    )
    tab.box("Image").fill("../../private.svg")
    tab.error_at("Image").to_contain_text("must be a path within")
    expect(image).to_have_count(0)
    tab.box("Image").fill(HOSTILE)
    tab.error_at("Image").to_contain_text(HOSTILE)
    tab.click("1 problem")
    expect(page.locator(".problem")).to_contain_text(HOSTILE)
    assert page.evaluate("[window.hacked, document.querySelector('img[src=x]')]") == [None, None]


def test_a_file_that_changed_on_disk_is_not_overwritten(tab, project):
    file = project / "data/moves.csv"
    original = file.read_text()
    tab.open("moves/1")
    tab.box("Power").fill("41")
    tab.status("unsaved").to_have_text("1 unsaved file")
    file.write_text(theirs := original.replace("Frost Bite", "Frost Nip"))
    tab.click("Save")
    tab.click("Keep my edits")
    assert file.read_text() == theirs
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    tab.save()
    assert file.read_text() == theirs.replace("Slash,40", "Slash,41")
    tab.box("Power").fill("42")
    tab.status("unsaved").to_have_text("1 unsaved file")
    file.write_text(original)
    tab.click("Save")
    tab.click("Drop my edits")
    expect(tab.box("Power")).to_have_value("40")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
