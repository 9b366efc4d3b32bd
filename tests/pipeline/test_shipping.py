import shutil

import pytest

import polyglot
from polyglot.cli.main import main
from polyglot.packing.contents import open_unlinked, read_contents
from tests.support.building import errors
from tests.support.small_projects import write_project

SCHEMA = "Node { i32 Value\n ptr[] Node Links }"
OBJECTS = {name: ("Node", {"Links": links}) for name, links in {"core": [], "x": [], "ui": ["core", "x"]}.items()}
OBJECTS |= {"sound": ("Node", {"Links": ["x"]}), "level": ("Node", {"Links": ["ui", "core", "sound"]})}
PACKAGES = """
packages.level = { roots = ["level"], depends = ["ui", "sound"] }
packages.ui = { roots = ["ui"], depends = ["core"] }
packages.sound = { roots = ["sound"], depends = ["core"] }
packages.core = { roots = ["core", "x"] }
"""


def test_a_package_imports_what_its_dependencies_hold(tmp_path):
    result = polyglot.build(write_project(tmp_path, SCHEMA, OBJECTS, PACKAGES))
    assert result.depends["level"] == ("core", "ui", "sound")
    level = read_contents(result.packages["level"])
    assert (level.paths[0], result.count("level")) == ("level", 1)
    assert [(one.path, one.package) for one in level.dataset.imports] == [
        (name, name) for name in ("core", "sound", "ui")
    ]
    linked = read_contents(result.packages["level"], dependencies=[result.packages[n] for n in result.depends["level"]])
    assert sorted(linked.paths) == sorted(OBJECTS)
    report = polyglot.conform(tmp_path, languages=["python"])
    assert report.ok and {one.package: one.objects for one in report.outcomes}["level.pkg"] == 5


def test_linked_packages_cannot_share_an_object(tmp_path):
    write_project(tmp_path, SCHEMA, OBJECTS, PACKAGES.replace('"core", "x"', '"core"'))
    (error,) = errors(tmp_path)
    assert error.endswith(
        "the package 'level' is linked with 'sound' and 'ui', which would both hold 'x';"
        " add it to the roots of 'core', which both depend on"
    )


@pytest.fixture
def shipped(tmp_path):
    """Builds with a new value for `core`, against the folder `released`, and gives the names of the patches."""
    polyglot.build(write_project(tmp_path, SCHEMA, OBJECTS, PACKAGES), tmp_path / "released")

    def ship(value, source="released"):
        write_project(tmp_path, SCHEMA, {"core": ("Node", {"Value": value})}, PACKAGES)
        polyglot.build(tmp_path, tmp_path / "out", patch_from=tmp_path / source)
        return sorted(file.name for file in (tmp_path / "out").glob("*.patch"))

    return ship


def test_patches_follow_one_another(tmp_path, shipped):
    out, released = tmp_path / "out", tmp_path / "released"
    assert shipped(1) == ["core.1.patch"]
    assert shipped(0) == []
    assert shipped(2, "released/core.pkg") == ["core.1.patch"]
    shutil.move(out / "core.1.patch", released)
    assert shipped(3) == ["core.2.patch"]
    patched = open_unlinked(released / "core.pkg", [released / "core.1.patch", out / "core.2.patch"])
    assert patched.data == (out / "core.pkg").read_bytes()


def test_a_bad_release_changes_no_output(tmp_path, shipped, capsys):
    shipped(1)
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    for name, expected in [("core.2.patch", "this patch is missing"), ("core.1.patch", "patch")]:
        (tmp_path / "released" / name).write_bytes(b"junk")
        with pytest.raises(polyglot.InputError, match=expected):
            shipped(2)
    assert main(["build", str(tmp_path), "--out", str(tmp_path / "out"), "--patch-from", str(tmp_path / "out")]) == 1
    assert "would replace the release" in capsys.readouterr().err
    assert before == {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
