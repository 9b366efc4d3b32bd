"""Reading a package through generated views."""

import copy
import gc
import pickle

import numpy as np
import pytest

from polyglot.runtime.api import Fixed, Name, PackageError, Reason
from tests.support.places import EVERY_TYPE, GAME
from tests.support.python_bindings import built, built_from


@pytest.fixture
def game():
    return built(GAME)[0]


@pytest.fixture
def package(game):
    return game.open(built(GAME)[1])


@pytest.fixture
def sword(game, package):
    return package.find(game.ItemView, "items/sword")


def ids(views):
    return [view.id for view in views]


def test_fields(game, sword):
    assert type(sword) is game.WeaponView
    assert (sword.title, sword.level, sword.price, sword.damage) == ("Ember Sword", 7, 1200, Fixed("12.5"))
    assert sword.rarity is game.Rarity.RARE
    assert sword.elements is game.Element.FIRE
    assert sword.offset == (0, 0.5, 0)
    assert ids(sword.parts) == ["blade", "hilt"]
    assert sword.stats == {"speed": 1.25, "weight": 3.5}
    assert sword.effects[game.Trigger.ON_HIT].strength.evaluate(0.5) == 8
    assert sword.icon.image.data == (GAME / "data/res/icons/weapon.svg").read_bytes()
    assert [key in sword.stats for key in ("speed", "spee", "z", 3, None)] == [True, False, False, False, False]


def test_find_checks_the_type_and_the_spelling_of_a_derived_path(game, package):
    assert package.find(game.MoveView, "moves/3").name == "Flame Arc"
    assert package.find(game.WeaponView, "items/blade") is None
    for path in ("items/sword", "moves/03", "moves/+3", "moves/6", "moves/", "", "moves/" + "9" * 5000, "\ud800"):
        assert package.find(game.MoveView, path) is None
    with pytest.raises(TypeError, match="ends in View"):
        package.find(game.Item, "items/sword")


def test_every_path_leads_back_to_its_object(game, package):
    views = [*package.all(game.ItemView), *package.all(game.MoveView)]
    assert [package.find(type(view), package.path_of(view)) for view in views] == views
    assert len(views) == 9


def test_only_an_object_of_this_package_has_a_path(game, sword):
    with pytest.raises(ValueError, match="not read from this package"):
        game.open(built(GAME)[1]).path_of(sword)
    every, data = built(EVERY_TYPE)
    package = every.open(data)
    for part in (package.find(every.TreeView, "tree").children[0], package.all(every.EmbeddingView)[0].tagged):
        with pytest.raises(ValueError, match="part of another object"):
            package.path_of(part)


def test_a_view_is_immutable_and_equals_the_same_place_in_the_same_package(game, package, sword):
    assert {sword: 1}[package.item_by_id("sword")] == 1
    assert sword != game.open(built(GAME)[1]).item_by_id("sword")
    assert sword != sword.parts[0]
    assert copy.deepcopy(sword) is sword
    for name in ("level", "title", "other"):
        with pytest.raises(AttributeError):
            setattr(sword, name, 1)
    with pytest.raises(TypeError, match="to_object"):
        pickle.dumps(sword)


def test_repr_names_targets_by_path(sword):
    assert repr(sword).startswith("WeaponView('items/sword', id='sword', title='Ember Sword', ")
    assert "parts=(<ItemView 'items/blade'>, <ItemView 'items/hilt'>)" in repr(sword)


def test_lookups(game, package):
    assert (package.move_by_id(4).name, package.move_by_name("Slash").id) == ("Frost Bite", 1)
    assert [package.move_by_id(0), package.move_by_id(2**70), package.item_by_id("Sword")] == [None] * 3
    assert ids(package.move_by_power(55)) == [2, 4]
    assert ids(package.move_by_power_range(20, 40)) == [5, 1]
    assert ids(package.move_by_id_range(2, 3)) == [2, 3]
    assert ids(package.item_by_rarity_level(game.Rarity.COMMON, 3)) == ["blade", "hilt"]
    assert ids(package.item_by_rarity_level_range(game.Rarity.RARE, 1, 99)) == ["sword"]
    assert package.move_by_power_range(-5, 0) == package.move_by_power_range(70, 20) == ()


def test_keys_compare_as_they_are_stored():
    sample, data = built_from(
        "A {\n [index] f32 Weight\n [index] name Tag\n [index] i32? Maybe\n [index] ptr A Next\n map<name, u8> Map\n}",
        {"a": ("A", {"Weight": 2.2, "Tag": "Fire", "Next": "b", "Map": {"B": 1, "a": 2}}), "b": ("A", {"Maybe": 0})},
    )
    package, other = sample.open(data), sample.open(data)
    a, b = package.all(sample.AView)
    assert package.a_by_weight(2.2) == package.a_by_tag("fIRE") == package.a_by_next(b) == (a,)
    assert package.a_by_maybe(0) == (b,)
    assert package.a_by_weight(float("nan")) == package.a_by_next(other.all(sample.AView)[1]) == ()
    assert (a.map["b"], a.map[Name("A")], [str(key) for key in a.map]) == (1, 2, ["a", "B"])


@pytest.mark.parametrize("count", [0, 1, 16, 17, 100])
def test_short_and_long_arrays_behave_alike(count):
    numbers = tuple(range(count))
    words = tuple(map(str, numbers))
    sample, data = built_from(
        "A {\n i16[] Numbers\n string[] Words\n}", {"a": ("A", {"Numbers": numbers, "Words": words})}
    )
    (view,) = sample.open(data).all(sample.AView)
    for actual, expected in ((view.numbers, numbers), (view.words, words)):
        assert (actual, hash(actual), list(actual)) == (expected, hash(expected), list(expected))
        assert (actual[1::2], tuple(reversed(actual))) == (expected[1::2], expected[::-1])
        for index in (count, -count - 1):
            with pytest.raises(IndexError):
                actual[index]
    assert np.asarray(view.numbers).tolist() == list(numbers)


def test_a_wide_struct_and_its_subtype():
    fields = "".join(f" {('u8', 'i64', 'f32')[number % 3]} F{number} = {number}\n" for number in range(40))
    sample, data = built_from(f"A {{\n{fields}}}\nB : A {{ i16 Last = -1 }}", {"b": ("B", {})})
    (view,) = sample.open(data).all(sample.AView)
    assert [*(getattr(view, f"f{number}") for number in range(40)), view.last] == [*range(40), -1]


def test_columns(game, package):
    powers = package.column(game.MoveView, "power")
    assert powers.tolist() == [40, 55, 70, 55, 20]
    assert np.shares_memory(powers, np.frombuffer(built(GAME)[1], np.uint8))
    assert not powers.flags.writeable
    assert package.column(game.MoveView, "Accuracy").tolist() == [100, 90, 85, 95, None]
    assert package.column(game.ItemView, "level").tolist() == [item.level for item in package.all(game.ItemView)]
    assert package.column(game.ItemView, "offset").shape == (4, 3)
    assert package.column(game.EffectView, "tint.r")[0] == 1
    assert package.column(game.AbilityView, "cooldown").tolist() == []
    with pytest.raises(ValueError, match="did you mean"):
        package.column(game.MoveView, "powre")
    with pytest.raises(TypeError, match="holds numbers"):
        package.column(game.MoveView, "name")


def test_nested_and_optional_columns():
    rows = [{"Pos": {"X": 1}, "Aim": [1, 2]}, {"Pos": {"X": 2}}, {}]
    sample, data = built_from("P { u8 Y\n f64 X }\nA { u8 Pad\n P Pos\n ivec2? Aim }", tables={"A": rows})
    package = sample.open(data)
    assert package.column(sample.AView, "pos.x").tolist() == [1, 2, 0]
    assert package.column(sample.AView, "aim").tolist() == [[1, 2], [None, None], [None, None]]


def test_views_outlive_their_source(game, tmp_path):
    buffer, file = bytearray(built(GAME)[1]), tmp_path / "main.pkg"
    file.write_bytes(buffer)
    swords = [game.open(source).item_by_id("sword") for source in (buffer, memoryview(b"x" + buffer)[1:], file)]
    buffer[:] = bytes(len(buffer))
    file.write_bytes(b"")
    gc.collect()
    assert [sword.parts[0].title for sword in swords] == ["Steel Blade"] * 3


def test_a_trusted_file_or_buffer_reads_the_same(game, tmp_path):
    data, file = built(GAME)[1], tmp_path / "main.pkg"
    file.write_bytes(data)
    expected = game.open(data).item_by_id("sword").to_object()
    for source in (file, str(file), bytearray(data), memoryview(b"x" + data)[1:], np.frombuffer(data, np.uint8)):
        assert game.open_trusted(source).item_by_id("sword").to_object() == expected


def test_a_missing_file(game, tmp_path):
    with pytest.raises(PackageError, match=r"absent\.pkg") as caught:
        game.open(tmp_path / "absent.pkg")
    assert caught.value.reason is Reason.IO


def test_a_long_loop_reads_what_single_reads_do():
    schema = """
    flags Bits { A, B }
    Part { string Label\n Bits Bits\n f32 Mass\n ptr Row Owner }
    Leaf { u8 Value }
    Row rtti
    {
        [key] string Id
        name Tag
        fixed? Price
        vec2 Pos
        Part Main
        Part[] Parts
        i16[] Numbers
        string?[] Words
        ptr Row Next
        ptr[] Leaf Leaves
        map<u8, u8> Map
    }
    SubRow : Row { string Extra }
    """
    rows = [
        {
            "Id": f"r{n}",
            "Tag": "É" * (n % 3),
            "Price": n if n % 2 else None,
            "Pos": [n, 0.5],
            "Main": {
                "Label": f"é{n}" + "\0" * (n == 300),
                "Bits": ["A", "B"][: n % 3],
                "Mass": n,
                "Owner": "sub" if n % 5 else None,
            },
            "Parts": [{"Label": str(part), "Owner": f"r{part}"} for part in range(n % 4)],
            "Numbers": list(range(200 if n == 90 else n % 20)),
            "Words": [None, "", f"w{n}"][: n % 4],
            "Next": ("sub", f"r{n % 299}", None)[n % 3],
            "Leaves": ["leaf", None][: n % 3] if n < 500 else [],
            "Map": {n % 9: 1},
        }
        for n in range(600)
    ]
    objects = {"sub": ("SubRow", {"Id": "sub"}), "leaf": ("Leaf", {"Value": 3})}
    sample, data = built_from(schema, objects, {"Row": rows})
    views = sample.open(data).all(sample.RowView)

    def values(view):
        found = []
        sample.visit(view, lambda owner, field, value: found.append(value))
        return found

    assert [values(view) for view in views] == [values(views[row]) for row in range(601)]
