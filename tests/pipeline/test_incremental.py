import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

import polyglot
from polyglot.pipeline import assembling, cache, snapshots
from polyglot.sources import shares, stamps
from tests.support.small_projects import write_project

SCHEMA = """
enum Kind { A, B }
Part { f32[] Sizes
       map<i32, u8?> Caps }
Thing rtti {
    [unique] i32? Id
    [index] u8 Level
    [range(0, 90)] i32 Price
    Kind Kind
    string Name
    bigint Huge
    curve Curve
    Part[] Parts
    ptr Thing Next
    [group(server)] i32 Secret
    [no-out] i32 Draft
    file Data
}
Baked : Thing { [no-in] ptr Thing Made }
"""
TABLE = '[[tables]]\nfile = "rows.csv"\ntype = "Thing"\npath = "rows/{row}"\n'
PACKAGES = '[packages.base]\nroots = ["rows/*", "a/*"]\n[packages.rest]\nroots = ["**"]\ndepends = ["base"]\n'
STEPS = """
import polyglot, small_build

@polyglot.step("Baked")
def bake(it, context):
    it.made = small_build.Thing(price=it.next.price if it.next else FACTOR, name=context.resource("r").data.decode())

FACTOR = 1
"""


class Editor:
    """Changes a project at random. Each change returns the paths that a watcher would report."""

    def __init__(self, folder, seed, with_steps):
        self.random, self.folder, self.objects = random.Random(seed), folder, folder / "data/objs"
        toml = 'plugins = ["steps.py"]\n' * with_steps + TABLE + PACKAGES * (seed % 2)
        write_project(folder, SCHEMA, {}, toml, {"rows.csv": "Price\n1\n", "steps.py": STEPS, "data/res/r": "1"})
        for name in ("a/fixed", *(f"{self.random.choice('abc')}/{n}" for n in range(14))):
            self.write(self.objects / f"{name}.json", self.thing())
        self.broken = None

    def thing(self, depth=0):
        pick, number = self.random.choice, lambda: self.random.randrange(9)
        parts = [
            {"Sizes": [number() for _ in range(pick([0, 2]))], "Caps": {"7": number(), "-1": pick([None, 1])}}
            for _ in range(pick([0, 1, 3]))
        ]
        data = {name: number() for name in ("Level", "Price", "Secret", "Draft")} | {"Parts": parts}
        data |= {
            "Kind": pick("AB"),
            "Name": pick(["", "x", "yy"]),
            "Huge": str(pick([1, 2**70])),
            "Data": pick(["", "r"]),
        }
        data["Curve"] = [[0, number()], [1, number()]]
        data["Next"] = pick([None, "a/fixed", "rows/1", None if depth else self.thing(1)])
        return {"type": pick(["Thing", "Thing", "Thing", "Baked"]), "data": data}

    def write(self, file, content):
        """It keeps the time of modification, as an edit within one tick of the file system's clock does."""
        before = file.stat() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        if before:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        return [file]

    def renumbered(self, value, key=None):
        if isinstance(value, dict):
            return {name: self.renumbered(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [[0, self.random.randrange(9)], value[1]] if key == "Curve" else list(map(self.renumbered, value))
        is_number = isinstance(value, int) and self.random.random() < (0.15 if key == "Level" else 0.6)
        return self.random.randrange(9) if is_number else value

    def change(self):
        if self.broken:
            (file, text), self.broken = self.broken, None
            return self.write(file, text)
        pick = self.random.choice
        file = pick([one for one in sorted(self.objects.rglob("*.json")) if one.name != "fixed.json"])
        new = self.objects / f"{pick('abc')}/n{self.random.randrange(999)}.json"
        match pick(["numbers"] * 9 + ["whole", "add", "delete", "rename", "folder", "break", "group", "other"]):
            case "numbers":
                file = pick([file, file, self.objects / "a/fixed.json"])
                return self.write(file, self.renumbered(json.loads(file.read_text())))
            case "whole":
                return self.write(file, self.thing())
            case "add":
                return self.write(new, self.thing())
            case "delete":
                file.unlink()
                return [file]
            case "rename":
                new.parent.mkdir(exist_ok=True)
                return [file, file.replace(new)]
            case "folder" if file.parent.name != "a":
                return [file.parent, file.parent.rename(self.objects / new.stem)]
            case "break":
                self.broken = file, (text := file.read_text())
                return self.write(
                    file, pick(["{", text.replace('"Price": ', '"Price": 10'), text.replace("Kind", "K")])
                )
            case "group":
                return self.write(file, json.loads(file.read_text()) | {"group": "server"})
            case _:
                digit = self.random.randrange(9)
                return pick(
                    [
                        lambda: self.write(self.folder / "rows.csv", f"Price\n{digit}\n"),
                        lambda: self.write(self.folder / "data/res/r", f"{digit}"),
                        lambda: self.write(self.folder / "steps.py", STEPS.replace("= 1", f"= {digit}")),
                        lambda: self.write(self.folder / "schemas/small.typedef", SCHEMA.replace("90", f"9{digit}")),
                    ]
                )()


def attempt(folder, out=None, **options):
    try:
        return polyglot.build(folder, out, **options).packages
    except polyglot.InputError as error:
        return error.diagnostics


@pytest.fixture
def packings(monkeypatch):
    """Small shares, so that few files fill several. Gives a list that grows whenever a package is packed anew."""
    monkeypatch.setattr(snapshots, "FEWEST_FILES", 1)
    monkeypatch.setattr(shares, "FILES_A_SHARE", 4)
    monkeypatch.setattr(shares, "_MOST_PATCHES", 3)
    calls, write = [], assembling.write_package
    monkeypatch.setattr(assembling, "write_package", lambda *given: calls.append(None) or write(*given))
    return calls


@pytest.mark.parametrize(("seed", "with_steps"), [(0, False), (1, False), (2, True), (3, True)])
def test_incremental_builds_give_the_bytes_of_clean_ones(tmp_path, packings, seed, with_steps):
    folder, options = tmp_path / "project", {"groups": ["server"] * (seed in (1, 2))}
    editor, session = Editor(folder, seed, with_steps), polyglot.Session(folder, cache=tmp_path / "cache")
    spared = {"cache": 0, "session": 0}
    for turn in range(30):
        clean = attempt(folder, cache=False, **options)
        packings.clear()
        assert attempt(folder, tmp_path / "out", cache=tmp_path / "cache", **options) == clean, turn
        spared["cache"] += isinstance(clean, dict) and not packings
        packings.clear()
        outcome = session.build(**options)
        assert (outcome.diagnostics if outcome.failed else outcome.result.packages) == clean, turn
        spared["session"] += not (outcome.failed or packings)
        if not with_steps and turn % 5 == 0:
            # Until a file has settled, its stamp is not trusted.
            time.sleep(0.11)
        for _ in range(editor.random.choice([1, 1, 1, 2])):
            session.changed(editor.change())
    assert spared["session"] and (spared["cache"] or with_steps)


def test_a_fresh_file_has_no_stamp(tmp_path):
    (file := tmp_path / "a").write_text("1")
    written = file.stat().st_ctime_ns
    assert stamps.stamps_of([str(file)], written + 10**6) == [stamps.UNKNOWN]
    assert stamps.stamps_of([str(file)], written + 4 * 10**9) != [stamps.UNKNOWN]


def test_damage_to_the_cache_or_the_output_is_a_miss(tmp_path, packings):
    editor = Editor(tmp_path / "project", 0, with_steps=False)
    time.sleep(0.11)
    options = {"out": tmp_path / "out", "cache": tmp_path / "cache"}
    clean = attempt(editor.folder, **options)
    for file in [tmp_path / "out/main.pkg", *(tmp_path / "cache").glob("entries/*/*")]:
        file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
        assert attempt(editor.folder, **options) == clean == {"main": (tmp_path / "out/main.pkg").read_bytes()}
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("a file")
    assert attempt(editor.folder, **options) == clean


def test_the_cache_keeps_what_was_used_last(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SIZE", 100_000)
    store, keys = cache.Cache(tmp_path), []
    for number in range(30):
        keys.append(store.add(bytes([number]) * 10_000))
        os.utime(store._file(keys[-1]), (number, number))
        assert store.load(keys[0])
        store.tidy()
    assert sum(file.stat().st_size for file in tmp_path.glob("entries/*/*")) <= 100_000
    assert store.load(keys[-1]) and not store.load(keys[1])


def test_a_session_takes_unsaved_contents_and_survives_errors(tmp_path):
    write_project(tmp_path, SCHEMA, {"a": ("Thing", {"Price": 1})}, TABLE, {"rows.csv": "Price\n1\n"})
    session, file = polyglot.Session(tmp_path), tmp_path / "data/objs/a.json"

    def prices():
        return {
            path: one["data"]["Price"] for path, one in polyglot.dump(session.build().result.packages["main"]).items()
        }

    first = session.build().result
    session.changed([tmp_path / "notes.txt", file.with_name(".a.json.swp"), tmp_path / ".git/index"])
    assert session.revision == 0 and session.build().result is first
    session.override(file, b'{"type": "Thing", "data": {"Price": 2}}')
    session.override(tmp_path / "rows.csv", b"Price\n3\n")
    session.override(file.with_name("b.json"), b'{"type": "Thing", "data": {}}')
    assert prices() == {"a": 2, "b": 0, "rows/1": 3}
    session.override(file, b'\n{"type": "Thing", "data": {"Price": 99}}')
    assert session.build().failed and prices()["a"] == 2
    assert [one.location.line for one in session.diagnostics()] == [2]
    session.override(file, None)
    session.override(tmp_path / "polyglot.toml", b'name = "Small"')
    assert (prices(), session.diagnostics()) == ({"b": 0}, ())
    session.revert(file)
    assert prices() == {"a": 1, "b": 0}


def test_watching_goes_on_after_an_error(tmp_path):
    write_project(tmp_path, SCHEMA, {"a": ("Thing", {})})
    command = [sys.executable, "-m", "polyglot", "build", tmp_path, "--out", tmp_path / "out", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert "1 object" in process.stdout.readline()
            for name, text, expected in [("b", "[]", "error"), ("b", '{"type": "Thing", "data": {}}', "2 objects")]:
                (tmp_path / "new").write_text(text)
                (tmp_path / "new").replace(tmp_path / f"data/objs/{name}.json")
                assert any(expected in line for line in process.stdout)
            assert list(polyglot.dump(tmp_path / "out/main.pkg")) == ["a", "b"]
        finally:
            process.kill()
