"""Builds that meet a limit, a path that leads outside, a full disk, a kill, another build or a long chain."""

import resource
import signal
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import polyglot
from polyglot.files import write_files
from polyglot.ir.limits import MAX_PACKAGE_SIZE
from tests.support.building import errors
from tests.support.small_projects import write_project

BLOB = "T { file Blob; asset Icon; i32[] Cells; json Extra }"
TWO_PACKAGES = '[packages.a]\nroots = ["a"]\n[packages.b]\nroots = ["b"]\n'
MEMORY = {resource.RLIMIT_AS: 700 << 20}


def command(*words, limits, before=""):
    """Runs the program in a process of its own, within these limits."""
    caps = "".join(f"resource.setrlimit({kind}, ({most}, {most}))\n" for kind, most in limits.items())
    code = f"import resource, signal, sys\n{caps}{before}\nfrom polyglot.cli.main import main\nsys.exit(main())"
    return subprocess.run([sys.executable, "-B", "-c", code, *words], capture_output=True, encoding="utf-8")


def sparse(file, size):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as stream:
        stream.truncate(size)


def table(folder, name):
    write_project(folder, "T { i32 A }", toml=f'[[tables]]\nfile = "{name}"\ntype = "T"\n')
    return folder / name


def large_resource(folder):
    write_project(folder, BLOB, {"a": ("T", {"Blob": "blob"})})
    sparse(folder / "data/res/blob", MAX_PACKAGE_SIZE + 1)


def workbook_bomb(folder):
    """It says what it unpacks to, which is all that should be looked at."""
    with zipfile.ZipFile(table(folder, "t.xlsx"), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = 2**30 + 1


def nested(folder, depth):
    text = '{"type": "T", "data": {"Extra": ' + "[" * depth + "]" * depth + "}}"
    write_project(folder, BLOB, files={"data/objs/a.json": text})


PAST_A_LIMIT = {
    "package": (large_resource, str(MAX_PACKAGE_SIZE)),
    "schema file": (lambda at: sparse(write_project(at, BLOB) / "schemas/small.typedef", 2**24 + 1), "16,777,216"),
    "struct": (lambda at: write_project(at, f"T {{ u8[{2**20 + 1}] A }}"), "1,048,576"),
    "type nesting": (lambda at: write_project(at, f"T {{ u8{'[]' * 17} A }}"), "16"),
    "object file": (lambda at: sparse(write_project(at, BLOB) / "data/objs/a.json", 2**28 + 1), "256 MiB"),
    "JSON nesting": (lambda at: nested(at, 152), "150"),
    "endless JSON nesting": (lambda at: nested(at, 10**6), "150"),
    "JSON table": (lambda at: sparse(table(at, "t.json"), 2**31 + 1), "2048 MiB"),
    "CSV file": (lambda at: sparse(table(at, "t.csv"), 2**30 + 1), "1,073,741,824"),
    "workbook": (workbook_bomb, "1,073,741,824"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_just_past_a_limit_the_refusal_names_it_and_needs_little_memory(case, tmp_path):
    write, limit = PAST_A_LIMIT[case]
    write(tmp_path)
    done = command("build", tmp_path, "--out", tmp_path / "out", limits=MEMORY)
    assert done.returncode == 1
    assert limit.replace(",", "") in done.stderr.partition("error:")[2].replace(",", ""), done.stderr[:500]
    assert len(done.stderr) < 2000 and not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "count"), [("dump", 1), ("stats", 1), ("diff", 2)])
def test_a_package_past_the_limit_is_not_read(name, count, tmp_path):
    sparse(tmp_path / "a.pkg", MAX_PACKAGE_SIZE + 1)
    done = command(name, *[tmp_path / "a.pkg"] * count, limits=MEMORY)
    assert (done.returncode, str(MAX_PACKAGE_SIZE) in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize("field", ["Blob", "Icon"])
@pytest.mark.parametrize(
    "path", ["../../../secret", "in/../../../../secret", "{}/secret", "..\\secret", "C:secret", "link", "up/secret"]
)
def test_data_cannot_name_a_file_outside_its_folder(field, path, tmp_path):
    (tmp_path / "secret").write_text("secret")
    objects = {"a": ("T", {field: path.format(tmp_path)})}
    project = write_project(tmp_path / "project", BLOB, objects, files={"data/res/in/file": ""})
    (project / "data/res/link").symlink_to(tmp_path / "secret")
    (project / "data/res/up").symlink_to(tmp_path)
    [error] = errors(project)
    assert any(words in error for words in ("must be a path within", "backslash", "leads out of")), error


@pytest.mark.parametrize("path", ["../../../secret", "{}/secret"])
def test_roots_and_pointers_name_objects_and_not_files(path, tmp_path):
    (tmp_path / "secret.json").write_text('{"type": "T", "data": {}}')
    path = path.format(tmp_path)
    project = write_project(tmp_path / "project", "T { ptr T Next }", {"a": ("T", {"Next": path})})
    assert any(path in error for error in errors(project, packages={"p": [path]}))
    assert any(path in error for error in errors(project))


def test_a_row_with_a_climbing_path_touches_no_file(tmp_path):
    toml = '[[tables]]\nfile = "t.csv"\ntype = "T"\npath = "{Id}"\n'
    project = write_project(tmp_path / "a/b", "T { string Id }", toml=toml, files={"t.csv": "Id\n../../x\n"})
    before = set(tmp_path.rglob("*"))
    polyglot.build(project, project / "out", cache=False)
    assert set(tmp_path.rglob("*")) - before == {project / "out", project / "out/main.pkg"}


@pytest.mark.parametrize("name", ["../up", "{}/up", "..", "a\\b", "nul"])
def test_names_cannot_lead_out_of_the_output_folder(name, tmp_path):
    name, out = name.format(tmp_path), tmp_path / "out/deeper"
    project = write_project(tmp_path / "project", "T {}", {"a": ("T", {})})
    assert "cannot name a package" in errors(project, out=out, packages={name: ["a"]})[0]
    assert errors(project, out=out, groups=[name])
    assert errors(project, out=out, locale=name)
    write_project(project, "T {}", toml=f"[packages.'{name}']\nroots = ['a']\n")
    assert "cannot name a package" in errors(project, out=out)[0]
    assert list(tmp_path.iterdir()) == [project]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def rebuilding(tmp_path):
    """An earlier build's output, and the words that rebuild it into one small package and one large."""
    project, out = tmp_path / "project", tmp_path / "out"
    polyglot.build(write_project(project, BLOB, {"a": ("T", {}), "b": ("T", {})}, TWO_PACKAGES), out)
    objects = {"a": ("T", {"Cells": [1]}), "b": ("T", {"Blob": "blob"})}
    write_project(project, BLOB, objects, TWO_PACKAGES, {"data/res/blob": bytes(2 << 20)})
    return out, ("build", project, "--out", out)


def test_a_full_disk_changes_nothing(rebuilding):
    out, words = rebuilding
    earlier = contents(out)
    done = command(*words, limits={resource.RLIMIT_FSIZE: 1 << 20})
    assert (done.returncode, "b.pkg: error: cannot write this file" in done.stderr) == (1, True), done.stderr
    assert contents(out) == earlier


def test_killed_builds_leave_the_packages_whole_and_the_next_clears_up(rebuilding):
    out, words = rebuilding
    earlier, left = contents(out), []
    for _ in range(2):
        limits = {resource.RLIMIT_FSIZE: 1 << 20, resource.RLIMIT_CORE: 0}
        done = command(*words, limits=limits, before="signal.signal(signal.SIGXFSZ, signal.SIG_DFL)")
        assert done.returncode == -signal.SIGXFSZ
        assert earlier.items() < contents(out).items()
        left.append(set(contents(out)))
    assert left[0] == left[1]
    built = polyglot.build(words[1], out)
    assert contents(out) == {f"{name}.pkg": package for name, package in built.packages.items()}


def test_two_writers_do_not_mix_their_files(tmp_path, monkeypatch):
    """The first stops between its two files, for long enough that the second would overtake it."""
    halfway, overtaken, replace = threading.Event(), threading.Event(), Path.replace

    def slow_replace(staged, target):
        replace(staged, target)
        if not halfway.is_set():
            halfway.set()
            overtaken.wait(0.3)

    monkeypatch.setattr(Path, "replace", slow_replace)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(write_files, {tmp_path / "a": b"1", tmp_path / "b": b"1"})
        halfway.wait()
        write_files({tmp_path / "a": b"2", tmp_path / "b": b"2"})
        overtaken.set()
        first.result()
    assert contents(tmp_path) == {"a": b"2", "b": b"2"}


def test_no_command_follows_a_chain_by_recursion(tmp_path):
    count, toml = 5000, '[[tables]]\nfile = "links.csv"\ntype = "Link"\n[packages.main]\nroots = ["links/0"]\n'

    def chain(last):
        rows = "Id,Next,Value\n" + "".join(f"{n},{n + 1},0\n" for n in range(count)) + f"{count},,{last}\n"
        schema = "Link { [key] i32 Id; ptr Link Next; i32 Value }"
        return polyglot.build(write_project(tmp_path, schema, toml=toml, files={"links.csv": rows})).packages["main"]

    old, new = chain(1), chain(2)
    assert len(polyglot.dump(new)) == count + 1
    assert [one.path for one in polyglot.diff(old, new).changed] == [f"links/{count}"]
    assert len(polyglot.why(tmp_path, f"links/{count}")[0].steps) == count + 1
