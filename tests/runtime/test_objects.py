"""Objects: making them, converting views to them, and going through both."""

import copy
import pickle

import numpy as np
import pytest

from polyglot.runtime.api import Converter, Fixed, fields_of, struct_of
from polyglot.runtime.columns import Dataset, Numbers, Objects, PathRun, Records
from polyglot.runtime.writer import write_package
from polyglot.targets.python import load
from tests.support.places import EVERY_TYPE, GAME
from tests.support.python_bindings import built, built_from, job_of


@pytest.fixture
def game():
    return built(GAME)[0]


@pytest.fixture
def package(game):
    return game.open(built(GAME)[1])


def test_construction(game):
    first, second = (game.Weapon(id="axe", icon=game.Texture()) for _ in range(2))
    assert isinstance(first, game.Item)
    assert (first.level, first.damage, first.price, first.offset) == (1, Fixed("10.5"), None, [0, 0, 0])
    assert first == second
    first.parts.append(second)
    assert second.parts == []
    assert first != second
    with pytest.raises(TypeError, match="icon"):
        game.Weapon()
    with pytest.raises(AttributeError):
        first.levle = 2


def test_defaults_are_those_that_the_builder_gives():
    every, data = built(EVERY_TYPE)
    package = every.open(data)
    for name in [
        "Defaults",
        "Numbers",
        "Enums",
        "Texts",
        "Engine",
        "Optionals",
        "FixedArrays",
        "Embedding",
        "Maps",
        "Arrays",
        "Nested",
        "Tree",
    ]:
        view = package.find(getattr(every, f"{name}View"), f"blank/{name.lower()}")
        assert view.to_object() == getattr(every, name)()


def test_a_converter_shares_targets_and_files(game, package):
    converter = Converter()
    sword, glaive = (converter.convert(package.item_by_id(key)) for key in ("sword", "glaive"))
    assert type(sword) is game.Weapon
    assert sword.parts[0] is glaive.parts[0] is glaive.parts[1]
    assert sword.icon.image is glaive.icon.image
    assert type(sword.icon.image.data) is bytes
    assert sword == package.item_by_id("sword").to_object()


def test_cycles():
    every, data = built(EVERY_TYPE)
    view = every.open(data).find(every.PingView, "loops/ping")
    ping = view.to_object()
    for twin in (copy.deepcopy(ping), pickle.loads(pickle.dumps(ping))):
        assert twin.pong.ping is twin is not ping
        assert twin == ping
    twin.pong.ping = every.Ping(pong=None)
    assert twin != ping
    assert repr(ping) == "Ping(pong=Pong(ping=Ping(pong=Pong(...))))"
    assert repr(view) == "PingView('loops/ping', pong=<PongView 'loops/pong'>)"
    assert list(every.walk(view)) == [view, view.pong]
    assert len(list(every.walk(ping, ping.pong))) == 2


def test_a_chain_of_a_million_pointers():
    count, job = 1_000_000, job_of("Link { ptr Link Next }")
    following = np.append(np.arange(1, count, dtype=np.int32), np.int32(-1))
    links = Objects("Link", Records(count, {"Next": Numbers(following)}), [PathRun("link/", count, 1)])
    sample = load(job)
    view = sample.open(write_package(job.schema, Dataset([links]))).find(sample.LinkView, "link/1")
    first = view.to_object()
    twin = copy.deepcopy(first)
    assert twin == first
    assert len(repr(first)) < 100
    assert sum(1 for _ in sample.walk(twin)) == count


def test_structs_nested_as_deeply_as_a_package_allows():
    layers = "".join(f"L{number} {{ L{number + 1} Inner }}\n" for number in range(25))
    data = {"More": []}
    for _ in range(4):
        for _ in range(25):
            data = {"Inner": data}
        data = {"More": [data]}
    sample, package = built_from(layers + "L25 { L0[] More }", {"a": ("L25", data)})
    (view,) = sample.open(package).all(sample.L25View)
    fields = []
    sample.visit(view.to_object(), lambda _, field, __: fields.append(field.name))
    assert fields == ["More", *["Inner"] * 25] * 4 + ["More"]


def test_visit_and_walk(game, package):
    sword = package.item_by_id("sword")
    seen = {}
    game.visit(sword, lambda owner, field, value: seen.update({field.name: value}))
    assert (seen["Id"], seen["Damage"], len(seen)) == ("sword", Fixed("12.5"), 13)
    paths = [package.path_of(view) for view in game.walk(sword)]
    assert paths == [
        *("items/sword", "icons/weapon", "items/blade", "items/hilt"),
        *("effects/burn", "moves/1", "moves/3", "icons/part"),
    ]
    assert len(list(game.walk(sword.to_object()))) == len(paths)


def test_classes_describe_themselves():
    sample = load(job_of("A { i32 From }\nBig_Box : A { string MaxHP }"))
    assert struct_of(sample.BigBox).name == "Big_Box"
    for kind in (sample.BigBox, sample.BigBoxView):
        assert {attribute: field.name for attribute, field in fields_of(kind).items()} == {
            "from_": "From",
            "max_hp": "MaxHP",
        }
