"""What is Python's own in the model. The rules that all languages share are in tests/support/model_cases.py."""

import copy
import operator
import pickle
import threading
from random import Random

import pytest

from polyglot.conformance.model.damage import altered
from polyglot.runtime.api import Converter, Fixed, ModelError, Node, Replica, Replicator, Vec3
from polyglot.runtime.model import hashing
from polyglot.targets.python import load
from tests.support.model_cases import arena_job, arena_package
from tests.support.python_bindings import built_from, job_of


@pytest.fixture(scope="module")
def arena():
    return load(arena_job())


def refusal(action, *arguments, **keywords):
    with pytest.raises(ModelError) as caught:
        action(*arguments, **keywords)
    return caught.value


@pytest.mark.parametrize(
    "change",
    [
        lambda items: items.append(5),
        lambda items: items.extend(iter([5, 6])),
        lambda items: items.extend(items),
        lambda items: items.insert(-1, 5),
        lambda items: items.insert(99, 5),
        lambda items: items.pop(),
        lambda items: items.pop(0),
        lambda items: items.remove(1),
        lambda items: items.clear(),
        lambda items: items.reverse(),
        lambda items: items.sort(key=operator.neg),
        lambda items: operator.setitem(items, -1, 5),
        lambda items: operator.setitem(items, slice(3, 1), [5, 6]),
        lambda items: operator.setitem(items, slice(None, None, 2), [5, 6]),
        lambda items: operator.delitem(items, slice(1, None)),
        lambda items: operator.delitem(items, slice(None, None, -2)),
        lambda items: operator.iadd(items, [5, 6]),
        lambda items: operator.imul(items, 2),
    ],
)
def test_an_array_changes_as_a_list_does_with_one_event(arena, change):
    model, node, heard = [3, 1, 4, 2], arena.Values(numbers=[3, 1, 4, 2]), []
    node.bind(node.NUMBERS_CHANGED, lambda event: heard.append((event.previous, event.value)))
    assert change(node.numbers) == change(model)
    assert node.numbers == model
    assert heard == [([3, 1, 4, 2], model)]


@pytest.mark.parametrize(
    "change",
    [
        lambda entries: entries.update({"c": 3.0, "a": 0.0}, d=4.0),
        lambda entries: entries.setdefault("c", 3.0),
        lambda entries: entries.pop("a"),
        lambda entries: entries.popitem(),
        lambda entries: entries.clear(),
        lambda entries: operator.delitem(entries, "b"),
        lambda entries: operator.ior(entries, [("0", 3.0), ("1", 4.0)]),
    ],
)
def test_a_map_changes_as_a_dict_does_with_one_event(arena, change):
    model, node, heard = {"a": 1.0, "b": 2.0}, arena.Values(weights={"b": 2, "a": 1}), []
    node.bind(node.WEIGHTS_CHANGED, lambda event: heard.append((event.previous, event.value)))
    assert change(node.weights) == change(model)
    assert list(node.weights.items()) == sorted(model.items())
    assert heard == [({"a": 1.0, "b": 2.0}, model)]


def test_augmented_assignment_is_one_write(arena):
    battle, heard = arena.Battle(), []
    for name in (battle.QUEUE_CHANGED, battle.UNITS_CHANGED):
        battle.bind(name, lambda event: heard.append(event.field))
    battle.queue += [arena.Unit(), arena.Hero()]
    battle.units |= {"a": arena.Unit(), "b": arena.Unit()}
    assert heard == ["Queue", "Units"]
    first, second = battle.queue
    battle.queue[:2] = second, first
    assert (first.key, second.key) == ("1", "0")
    assert refusal(battle.queue.__imul__, 2).reason == "has_parent"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("Small", one) for one in (128, 1.0, True, "1", None, 10**5000)],
        *[("Flag", 1), ("Single", 1e39), ("Price", 1.5), ("Text", "\ud800"), ("Mood", 1), ("Kind", int)],
        *[
            ("Numbers", "12"),
            ("Numbers", [1, None]),
            ("Weights", []),
            ("Weights", {1: 1}),
            ("Pair", [1]),
            ("Stats", None),
        ],
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_checked(arena, field, value):
    node = arena.Values()
    before = node.to_bytes()
    error = refusal(node.set, field, value)
    assert (error.reason, node.to_bytes()) == ("wrong_type", before)
    assert str(error).startswith(f"Values.{field}")


def test_values_are_stored_in_their_own_type(arena):
    node = arena.Values(single=0.1, price=2, tag="Axe", position=(1, 2, 3), lists={"Odd": [1]})
    assert (node.single, node.price, node.position) == (0.10000000149011612, Fixed(2), Vec3(1, 2, 3))
    assert node.tag == "AXE"
    assert node.lists["ODD"] == [1]


def test_nested_values_are_frozen_copies(arena):
    stats = arena.Stats(marks=["a"])
    node = arena.Values(stats=stats, lists={"a": [1]})
    stats.marks.append("b")
    assert node.stats == arena.Stats(marks=["a"])
    for change in (
        lambda: setattr(node.stats, "power", 1),
        lambda: node.stats.marks.append("c"),
        lambda: node.stats.load_json("{}"),
        lambda: node.lists["a"].sort(),
        lambda: operator.setitem(node.pair, 0, 1.0),
    ):
        with pytest.raises(TypeError, match="assign a changed copy"):
            change()
    node.stats = copy.replace(node.stats, power=8)
    thawed = copy.deepcopy(node.stats)
    thawed.marks.append("d")
    assert (thawed.power, thawed.marks, node.stats.marks) == (8, ["a", "d"], ["a"])


def test_a_failed_constructor_leaves_its_arguments_free(arena):
    pet, location = arena.Unit(), arena.Point()
    assert refusal(arena.Unit, location=location, pet=pet, gear_id=1).reason == "wrong_type"
    assert (pet.parent, location.parent) == (None, None)
    assert arena.Unit(location=location, rank=2).location is location
    with pytest.raises(TypeError, match="health"):
        arena.Unit(helth=1)
    with pytest.raises(AttributeError):
        pet.helth = 1


def test_nodes_copy_and_pickle_and_equal_only_themselves(arena):
    unit = arena.Hero(path_="x", frame=3, bag=[arena.Blade(edge=2)])
    for twin in (copy.copy(unit), copy.deepcopy(unit), pickle.loads(pickle.dumps(unit)), copy.replace(unit)):
        assert twin != unit
        assert (twin.content_hash(), twin.frame, twin.bag[0].parent) == (unit.content_hash(), 3, twin)
    assert isinstance(unit, arena.Thing)
    assert "Blade(damage=10, edge=2)" in repr(unit)
    assert list(arena.walk(unit)) == [unit, unit.location, unit.bag[0]]


def test_reflection(arena):
    hero = arena.Hero()
    assert hero.describe[:2] == ("Hero", "Unit")
    health = hero.describe.fields[0]
    assert (health.name, health.event.bubbles, hero.get("Health")) == ("Health", True, 100)
    assert [link.name for link in hero.describe.links] == ["GearId", "SpareIds", "SpellId", "Level", "Favourite"]
    assert refusal(hero.set, "Rank", 1).reason == "readonly"


def test_every_member_of_a_node_is_reserved():
    members = [name for name in dir(Node) if not name.startswith("_")]
    fields = "\n".join(f"i32 {name} = 7" for name in [*members, "property", "LinkById"])
    module = load(
        job_of(
            f"Top model root {{\n{fields}\nmap<i32, Leaf> Leaves\ni32 Id\nlink Leaf Id -> Leaves\n}}\nLeaf model {{}}"
        )
    )
    top = module.Top(leaves={0: module.Leaf()})
    assert [getattr(top, f"{name}_") for name in members] == [7] * len(members)
    assert (top.path, top.link_by_id, top.link_by_id_.key) == ("", 7, "0")


def test_hooks():
    module = load(
        job_of("Hooked model {\n[readonly] i32 A\n[strict] Part Part\n}\nSub : Hooked {}\nPart model { i32 B }")
    )
    calls = []
    for kind in (module.Sub, module.Hooked, module.Part):
        kind.on_init(lambda _, kind=kind: calls.append(f"init {kind.__name__}"))
        kind.on_loaded(lambda _, kind=kind: calls.append(f"loaded {kind.__name__}"))

    @module.Hooked.on_init
    def start(node):
        node.a, node.part.b = 1, 2

    assert module.Hooked(part=module.Part(b=7)).part.b == 7
    calls.clear()
    node = module.Sub(a=5)
    assert (node.a, calls) == (5, ["init Part", "init Hooked", "init Sub"])
    node.part.b = 9
    node.load_json('{"data": {"Part": {}}}')
    assert (node.a, node.part.b) == (1, 2)
    assert calls[-3:] == ["loaded Part", "loaded Hooked", "loaded Sub"]
    calls.clear()
    node.load_json('{"data": {"A": 3}}', patch=True)
    node.copy()
    node.reset()
    assert (node.a, calls) == (1, ["loaded Hooked", "loaded Sub", "init Part", "init Hooked", "init Sub"])


def test_a_root_is_no_child():
    module = load(job_of("Base model { Base Next }\nTop : Base model root {}"))
    assert refusal(module.Base, next=module.Top()).reason == "root"
    assert refusal(module.Base.from_json, '{"data": {"Next": {"type": "Top"}}}').reason == "value"


def test_scopes_belong_to_their_thread(arena):
    unit, heard = arena.Unit(), []
    unit.bind(unit.HEALTH_CHANGED, lambda event: heard.append(event.value))

    def elsewhere():
        unit.health = 1
        heard.append(refusal(unit.set, "Rank", 1).reason)

    with unit.deferred(), unit.unlocked():
        thread = threading.Thread(target=elsewhere)
        thread.start()
        thread.join()
        assert heard == [1, "readonly"]


def test_a_node_is_one_object_in_a_conversion(arena):
    knight = arena.open(arena_package()).find(arena.UnitView, "knight")
    converter = Converter()
    blade = converter.convert(knight.bag[0])
    assert converter.convert(knight) is blade.parent


@pytest.mark.parametrize(
    ("data", "reason"),
    [({"Left": "b", "Right": "b"}, "has_parent"), ({"Left": "a"}, "cycle"), ({"More": {"x y": "b"}}, "bad_key")],
)
def test_a_package_that_breaks_the_trees_rules_does_not_convert(data, reason):
    # A model is stored as these pointers are, so this builds a package that no model's data could.
    fields = "ptr Knot Left\nptr Knot Right\nmap<string, ptr! Knot> More"
    _, package = built_from(f"Knot {{\n{fields}\n}}", {"a": ("Knot", data), "b": ("Knot", {})})
    module = load(job_of("Knot model {\nKnot Left\nKnot Right\nmap<string, Knot> More\n}"))
    assert refusal(module.open(package).find(module.KnotView, "a").to_object).reason == reason


def test_a_small_edit_hashes_only_the_nodes_above_it(arena, monkeypatch):
    session = arena.Session()
    session.battle.units = {f"u{number}": arena.Unit() for number in range(200)}
    session.battle.queue = [arena.Unit() for _ in range(200)]
    session.content_hash()
    session.battle.units["u7"].location.x = 1
    session.battle.queue.append(arena.Unit())
    digest, calls = hashing.xxh64_intdigest, []
    monkeypatch.setattr(hashing, "xxh64_intdigest", lambda data: calls.append(data) or digest(data))
    edited = session.content_hash()
    assert len(calls) == 8
    assert edited == session.copy().content_hash()


def test_damaged_saves_and_deltas_are_refused_whole(arena):
    session, random = arena.Session(), Random(1)
    sender = Replicator(session)
    snapshot = sender.snapshot()
    session.battle.queue = [arena.Hero(bag=[arena.Blade()], spare_ids=["a"]), arena.Unit(pet=arena.Unit())]
    session.battle.values.moods[arena.Mood.ANGRY] = arena.Stats(marks=["m"])
    delta, save = sender.delta(), session.to_bytes()
    replica, reasons = Replica(arena.Session()), set()
    for _ in range(200):
        replica.apply(snapshot)
        for apply, message in ((replica.apply, delta), (replica.node.load_bytes, save)):
            before = replica.node.to_bytes()
            try:
                apply(altered(message, ["Gear", "Session"], random, may_be_json=False))
            except ModelError as error:
                reasons.add(error.reason)
                assert replica.node.to_bytes() == before
    assert reasons >= {"damaged", "value"}


def test_errors_name_the_place(arena):
    error = refusal(
        arena.Battle.from_json, '{"data": {"Units": {"a": {"data": {"Bag": [{}, {"data": {"Damage": "x"}}]}}}}}'
    )
    assert str(error) == "Battle.Units.a.Bag.1.Damage: 'x' is no i32"
    assert str(refusal(arena.Spell(cost=2**40).to_bytes)) == "Spell.Cost: 1099511627776 is no i32"
    assert refusal(arena.Values(huge=10**4000).content_hash).reason == "value"


def test_a_long_chain_of_pointers_does_not_nest(arena):
    spell = None
    for cost in range(3000):
        spell = arena.Spell(cost=cost, next=spell)
    assert arena.Spell.from_json(spell.to_json()) == spell


def test_a_cached_link_follows_every_change():
    schema = "Top model root { map<string, Gun> Guns; Man Man }\nGun model { }\n"
    module = load(job_of(schema + "Man model { string Id; [nullable] link Gun Id -> Top.Guns }"))
    first, second, man = module.Gun(), module.Gun(), module.Man(id="a")
    top = module.Top(guns={"a": first}, man=man)
    assert man.link_by_id is first
    top.guns["a"] = second
    assert man.link_by_id is second
    man.id = "b"
    assert man.link_by_id is None
    top.guns["b"] = first
    assert man.link_by_id is first
    top.man = None
    assert man.link_by_id is None
    top.man = man
    assert man.link_by_id is first


def test_a_link_follows_a_map_of_values(arena):
    session, unit = arena.Session(), arena.Unit(level=1)
    session.guest = unit
    with session.unlocked():
        for power in (4, 5):
            session.world.levels[1] = arena.Stats(power=power)
            assert unit.link_by_level.power == power
        del session.world.levels[1]
    assert refusal(lambda: unit.link_by_level).reason == "broken_link"


def test_a_loaded_tree_starts_unchanged_whatever_its_hooks_write():
    sample, heard = load(job_of("Counter model { i32 Count }")), []
    sample.Counter.on_loaded(lambda node: node.set("Count", 7))
    node = sample.Counter.from_json("{}")
    node.bind("Changed", heard.append)
    node.flush()
    assert (node.count, heard) == (7, [])


def test_a_listener_that_a_new_child_binds_gets_the_stored_collections(arena):
    battle, unit, heard = arena.Battle(), arena.Unit(), []
    unit.bind("AddedToParent", lambda _: battle.bind(battle.QUEUE_CHANGED, heard.append))
    battle.queue.append(unit)
    assert [(event.previous, event.value) for event in heard] == [([], [unit])]
