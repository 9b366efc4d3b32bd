import shutil
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polyglot
from polyglot.cli.main import main
from polyglot.packing.alignment import align
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import seal
from polyglot.runtime.opening import open_stored
from tests.support.places import outside_project
from tests.support.random_projects import DataMaker, RandomProject, random_project
from tests.support.small_projects import write_project

SCHEMA = "Row { [key] string Id; [index] u16 Level; string Note; i32[] Cells; ptr Row Next; file Blob }"
TABLE = '[[tables]]\nfile = "rows.csv"\ntype = "Row"\n'


def built(project):
    return polyglot.build(project).packages["main"]


def table(folder, rows, blob=b""):
    text = "".join(",".join(map(str, row)) + "\n" for row in [("Id", "Level", "Note", "Cells", "Next", "Blob"), *rows])
    return built(write_project(folder, SCHEMA, toml=TABLE, files={"rows.csv": text, "data/res/blob": blob}))


def rows(count):
    return [[f"r{n}", n * 7 % 50, f"note {n % 9}", f"{n};{n + 1}", f"r{n * 13 % 100}", ""] for n in range(count)]


def checked_patch(old, new):
    patch = polyglot.patch(old, new)
    assert bytes(open_stored(old, [patch]).data) == new
    return patch


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.integers(0, 5), max_size=60), st.lists(st.integers(0, 5), max_size=60))
def test_alignment_uses_no_element_twice(old, new):
    pairs = align(np.array(old, np.int64), np.array(new, np.int64))
    taken = pairs[pairs >= 0].tolist()
    assert len(pairs) == len(new)
    assert len(set(taken)) == len(taken)
    assert all(position < len(old) for position in taken)


@pytest.mark.parametrize("seed", range(6))
def test_a_patch_gives_the_bytes_of_a_fresh_build(tmp_path, seed):
    project, random = random_project(seed, structs=12), Random(seed)
    old = built(project.write(tmp_path / "old"))
    maker = DataMaker(project.schema, random)
    maker.paths = {name: [path for path, (kind, _) in project.objects.items() if kind == name] for name in maker.paths}
    edited = dict(project.objects)
    for path in random.sample(sorted(edited), 4):
        name, value = edited[path]
        keys = {field: value[field] for one in project.schema.indexes for field in one.fields if field in value}
        edited[path] = name, maker.object(name) | keys
    checked_patch(old, built(RandomProject(project.schema, edited).write(tmp_path / "edited")))
    checked_patch(old, built(RandomProject.fill(project.schema, random).write(tmp_path / "other-data")))
    checked_patch(old, built(random_project(seed + 100, structs=12).write(tmp_path / "other-schema")))


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table[2500].__setitem__(1, 3),
        lambda table: table[2500].__setitem__(2, "a much longer note"),
        lambda table: table[5].__setitem__(3, "1;2;3;4"),
        lambda table: table.insert(0, ["new", 1, "note 8", "4", "r1", ""]),
        lambda table: table.pop(200),
        lambda table: table.append(table.pop(3)),
        lambda table: table.extend([f"n{n}", 1, "", "", "", ""] for n in range(2)),
    ],
    ids=["number", "text", "array", "insert", "remove", "move", "hash table grows"],
)
def test_its_size_follows_the_change(tmp_path, edit):
    changed = rows(4608)  # One more row, and the hash table has another size.
    old = table(tmp_path, changed)
    edit(changed)
    assert len(checked_patch(old, table(tmp_path, changed))) < 500


def test_bytes_put_into_a_resource(tmp_path):
    blob, one = Random(1).randbytes(100_000), [["a", 1, "", "", "", "blob"]]
    old, new = table(tmp_path, one, blob), table(tmp_path, one, blob[:10] + b"x" + blob[10:70_000] + blob[70_100:])
    assert len(checked_patch(old, new)) < 200
    of_the_same_length = table(tmp_path, one, b"x" + blob[:-1])
    assert len(checked_patch(old, of_the_same_length)) < 200


def test_patches_follow_one_another_and_fit_only_their_base(tmp_path):
    first, second, third = (table(tmp_path, rows(count)) for count in (100, 101, 102))
    one = polyglot.patch(first, second)
    two = polyglot.patch(first, third, after=[one])
    assert bytes(open_stored(first, [one, two]).data) == third
    for wrong in ([two], [one, one], [one[:-1]], [first]):
        with pytest.raises(PackageError) as refusal:
            open_stored(first, wrong)
        assert refusal.value.reason is Reason.PATCH


def test_a_damaged_patch_is_refused_even_with_a_right_checksum(tmp_path):
    old, new = table(tmp_path, rows(100)), table(tmp_path, [["new", 1, "x", "4", "r1", ""], *rows(100)])
    patch, refused = polyglot.patch(old, new), 0
    for position in range(16, len(patch)):
        damaged = bytearray(patch)
        damaged[position] ^= 1 << position % 8
        seal(damaged)
        try:
            assert bytes(open_stored(old, [damaged]).data) == new
        except PackageError as error:
            assert error.reason is Reason.PATCH
            refused += 1
    assert refused > 0.9 * (len(patch) - 16)


def test_the_command(tmp_path, capsys):
    old, new, patch = (tmp_path / name for name in ("old.pkg", "new.pkg", "1.patch"))
    old.write_bytes(table(tmp_path, rows(100)))
    new.write_bytes(table(tmp_path, rows(101)))
    assert main(["patch", str(old), str(new), "--out", str(patch)]) == 0
    assert polyglot.dump(old, patches=[patch]) == polyglot.dump(new)
    assert main(["patch", str(patch), str(new), "--out", str(tmp_path / "2.patch")]) == 1
    assert "1.patch: error: this is not a Polyglot package" in capsys.readouterr().err


def test_small_edits_to_real_tables(tmp_path):
    project = shutil.copytree(outside_project("pokedex"), tmp_path / "pokedex", copy_function=shutil.copyfile)
    old = built(project)
    for name, before, after, most in [
        ("moves", b"1,pound,1,1,40,", b"1,pound,1,1,45,", 1000),
        ("moves", b"1,pound,", b"9999,new-move,1,1,40,35,100,0,10,2,1,,5,1,5\n1,pound,", 2000),
        ("move_names", b"\n1,1,", b"\n7,9,A new name\n1,1,", 2000),
    ]:
        file = project / "data" / f"{name}.csv"
        original = file.read_bytes()
        assert before in original
        file.write_bytes(original.replace(before, after, 1))
        assert len(checked_patch(old, built(project))) < most
        file.write_bytes(original)
