"""Each row of the conversion rules, and `compat`'s verdict on it."""

import pytest

import polyglot
from polyglot.packing.dumping import dump
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.opening import open_image
from tests.support.conversions import CONVERTED, REFUSED, Change
from tests.support.small_projects import write_project


def converted(folder, case):
    package = polyglot.build(write_project(folder / "old", case.old, case.objects)).packages["main"]
    schema = polyglot.build(write_project(folder / "new", case.new)).schema
    return dump(open_image(package, schema=schema).data)


@pytest.mark.parametrize("case", CONVERTED, ids=lambda case: case.name)
def test_converts(tmp_path, case):
    assert converted(tmp_path, case) == {
        path: {"type": kind, "data": data} for path, (kind, data) in case.result.items()
    }


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case.name)
def test_refuses_and_names_the_field(tmp_path, case):
    with pytest.raises(PackageError) as refusal:
        converted(tmp_path, case)
    assert refusal.value.reason is Reason.SCHEMA
    assert case.result in refusal.value.message
    released = polyglot.build(tmp_path / "old", tmp_path).files["main"]
    with pytest.raises(polyglot.InputError, match=case.result):
        polyglot.compat(released, tmp_path / "new")


def test_another_project_s_package_is_not_read_as_empty(tmp_path):
    with pytest.raises(PackageError, match="Car: the reader knows the type of none") as refusal:
        converted(tmp_path, Change("", "Car { }", {"a": ("Car", {})}, "Item { }", ""))
    assert refusal.value.reason is Reason.SCHEMA


def test_a_converted_package_keeps_the_checksum_that_patches_name(tmp_path):
    package = polyglot.build(write_project(tmp_path / "old", "T { u8 X }", {"t": ("T", {})})).packages["main"]
    image = open_image(package, schema=polyglot.build(write_project(tmp_path / "new", "T { u16 X }")).schema)
    assert image.stored_checksum == open_image(package).checksum != image.checksum


def test_paths_outlive_their_key(tmp_path):
    toml, files = (
        '[[tables]]\nfile = "t.csv"\ntype = "T"\n',
        {"t.csv": "Id,X\n" + "".join(f"{n},1\n" for n in range(40))},
    )
    package = polyglot.build(write_project(tmp_path / "old", "T { [key] u8 Id; u8 X }", toml=toml, files=files))
    schema = polyglot.build(write_project(tmp_path / "new", "T { u8 X }")).schema
    assert list(dump(open_image(package.packages["main"], schema=schema).data)) == [f"t/{n}" for n in range(40)]
