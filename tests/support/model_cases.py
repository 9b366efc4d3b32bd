"""Scripts with their literal traces: each rule of docs/model.md and docs/saves.md, for every language's player.

A step is an operation and then its entries. A final ["ok", null] is left out, and a step with no entries at all only
sets the scene: it must succeed and send nothing. Making a Session numbers it, its Battle, Values, World and Camera 0 to
4. A Unit takes two numbers, the second for its Location.
"""

import math
from functools import cache
from pathlib import Path

import xxhash

from polyglot.conformance.model.comparison import first_difference, scripts
from polyglot.conformance.python.player import Stage
from polyglot.pipeline.building import build
from polyglot.runtime.saving.documents import F32, HEADER, Record, Symbol, encode, pack, seal
from polyglot.targets.python import load
from polyglot.targets.rendering import Job

ARENA = Path(__file__).parent / "model_project"
GROUPS = ["server"]
SESSION, BATTLE, VALUES, WORLD, CAMERA = range(5)


@cache
def _built():
    return build(ARENA, groups=GROUPS)


def arena_job():
    return Job(name="Arena", schema=_built().schema)


def arena_package():
    return bytes(_built().packages["main"])


def check_cases(player):
    """Fails with the first differing operation of each case that has one."""
    found = [first_difference(player, title, *script) for title, script in cases().items()]
    assert not any(found), "\n".join(one.diagnostic("cases").render() for one in found if one)


def check_random(player, seed=0, count=8):
    found = [first_difference(player, title, one.operations, one.trace) for title, one in random_scripts(seed, count)]
    assert not any(found), "\n".join(one.diagnostic("random").render() for one in found if one)


@cache
def random_scripts(seed, count):
    return list(scripts(load(arena_job()), arena_package(), seed, count=count))


@cache
def cases():
    """For each title, the operations and their entries. Scene-setting steps get their results from Python."""
    resolved = {}
    for title, steps in _table().items():
        stage, trace = Stage(load(arena_job())), []
        for operation, *entries in steps:
            played = stage.perform(operation)
            if not entries:
                assert all(entry[0] == "ok" for entry in played), (title, operation, played)
            trace.append([*entries, *[OK] * (entries[-1][0] == "event")] if entries else played)
        resolved[title] = [step[0] for step in steps], trace
    return resolved


OK, ABSENT = ["ok", None], ["absent"]


def ok(result):
    return ["ok", result]


def error(reason):
    return ["error", reason]


def event(binding, name, target, current=None, field=None, previous=None, value=None):
    return ["event", binding, name, target, target if current is None else current, field, previous, value]


def health(binding, current, previous, value, target=5):
    return event(binding, "HealthChanged", target, current, "Health", previous, value)


def x_changed(binding, target=0):
    return event(binding, "XChanged", target, field="X")


def y_changed(binding, target=0):
    return event(binding, "YChanged", target, field="Y")


def listener(*operations, ending="", immediate=False, times=1):
    return [immediate, times, list(operations), ending]


def bind(node, name, *operations, **options):
    return (["bind", node, name, listener(*operations, **options)],)


def new(*types):
    return [(["new", one],) for one in types]


def envelope(type_, **data):
    return Record(type=Symbol(type_), data=Record(data))


def point(x=0.0, y=0.0):
    return envelope("Point", X=F32(x), Y=F32(y))


def digest(document):
    return xxhash.xxh64_intdigest(encode(document))


def term(child, key):
    return xxhash.xxh64_intdigest(digest(child).to_bytes(8, "little") + key.encode())


def world_hash(gear_sum, age=0):
    return digest(envelope("World", Gear=gear_sum % 2**64, Levels={}, Age=age))


def load_values(data, *entries, patch=True):
    return (["load", 0, f'{{"data": {{{data}}}}}', patch], *entries)


def _table():
    alice = [*new("Session", "Unit"), (["put", BATTLE, "Units", "alice", 5],)]
    package = (["package", arena_package()],)
    gear, blade = envelope("Gear", Damage=10), envelope("Blade", Damage=10, Edge=0)
    one, two = F32(1.0), F32(2.0)
    return {
        "places": [
            *alice,
            (["where", 5], ok([BATTLE, SESSION, "alice", "Units", "Units.alice", "Battle.Units.alice"])),
            (["where", BATTLE], ok([SESSION, SESSION, "Battle", "", "Battle", "Battle"])),
            (["where", SESSION], ok([None, SESSION, "", "", "", ""])),
            (["descend", SESSION, "Battle.Units.alice.Location"], ok(6)),
            (["descend", SESSION, "Battle.Units"], OK),
            (["descend", SESSION, "Battle.Units.Alice"], OK),
            (["descend", 5, ""], ok(5)),
            (["remove", BATTLE, "Units", "alice"],),
            (["where", 6], ok([5, None, "Location", "", "Location", "Location"])),
            (["where", 99], ABSENT),
        ],
        "keys of every kind, in key order": [
            *new("Battle", "Gear", "Gear", "Point", "Point", "Point", "Gear", "Gear"),
            (["set", 0, "Slots", {"Paw": 2, "Head": 3}],),
            (["get", 0, "Slots"], ok({"Head": 3, "Foot": 2})),
            (["set", 0, "Cells", {"10": 4, "-2": 5}],),
            (["put", 0, "Zones", "Ice|Fire|4", 6],),
            (["where", 6], ok([0, None, "Fire|Ice|4", "Zones", "Zones.Fire|Ice|4", "Zones.Fire|Ice|4"])),
            (["put", 0, "Named", "Axe", 7],),
            (["put", 0, "Named", "AXE", 8],),
            (["get", 0, "Named"], ok({"Axe": 8})),
            (["descend", 0, "Named.axe"], ok(8)),
            (["nodes", 0], ok([0, 1, 8, 3, 2, 5, 4, 6])),
        ],
        "refusals, in their order": [
            *alice,
            *new("Unit", "Gear"),
            bind(SESSION, "Added"),
            (["set", SESSION, "World", None], error("strict")),
            (["put", WORLD, "Gear", "a b", None], error("readonly")),
            (["put", BATTLE, "Units", "a b", None], error("bad_key")),
            (["put", BATTLE, "Units", "", 7], error("bad_key")),
            (["put", VALUES, "Weights", "é", one], error("bad_key")),
            (["put", BATTLE, "Units", "b", None], error("wrong_type")),
            (["put", BATTLE, "Units", "b", 9], error("wrong_type")),
            (["put", BATTLE, "Units", "b", 5], error("has_parent")),
            (["set", BATTLE, "Queue", [7, 7]], error("has_parent")),
            (["set", BATTLE, "Queue", [7, 5]], error("has_parent")),
            (["set", 7, "Pet", 7], error("cycle")),
            (["where", 7], ok([None, None, "", "", "", ""])),
            (["get", BATTLE, "Queue"], ok([])),
        ],
        "a path has 64 nodes": [
            *new(*["Unit"] * 64),
            *[(["set", 2 * n, "Pet", 2 * n + 2],) for n in range(62)],
            (["set", 124, "Pet", 126], error("depth")),
            (["set", 126, "Pet", 0], error("depth")),
            (["load", 124, '{"data": {"Pet": {}}}', True], error("value")),
            (["load", 124, '{"data": {"Bag": [{}]}}', True], OK),
        ],
        "guards": [
            *alice,
            (["set", 5, "Rank", 0], error("readonly")),
            (["unlocked", 5, [["set", 5, "Rank", 1]]], OK, OK),
            (["unlocked", WORLD, [["set", WORLD, "Age", 1]]], error("readonly"), OK),
            (["unlocked", SESSION, [["set", WORLD, "Age", 1], ["set", CAMERA, "X", one]]], OK, error("readonly"), OK),
            (["unlocked", BATTLE, [["set", CAMERA, "X", one]]], OK, OK),
            (["unlocked", 5, [["unlocked", BATTLE, [["set", 5, "Rank", 2]]]]], error("readonly"), OK, OK),
            bind(5, "HealthChanged", ["set", 5, "Rank", 3]),
            (["unlocked", 5, [["set", 5, "Health", 1]]], health(0, 5, 100, 1), error("readonly"), OK, OK),
            (["reset", WORLD], error("readonly")),
            (["load", WORLD, '{"data": {"Age": 7}}', True], OK),
            (["get", WORLD, "Age"], ok(7)),
        ],
        "a field's event": [
            *alice,
            bind(SESSION, "HealthChanged"),
            bind(5, "HealthChanged"),
            bind(BATTLE, "XChanged"),
            bind(BATTLE, "NewRound"),
            bind(5, "GearIdChanged"),
            (["bind_field", 5, "GearId", listener()],),
            (["set", 5, "Health", 70], health(1, 5, 100, 70), health(0, SESSION, 100, 70)),
            (["set", 5, "Health", 70], OK),
            (["set", 6, "X", one], OK),
            (["set", BATTLE, "Round", 2], event(3, "NewRound", BATTLE, field="Round")),
            (["set", 5, "GearId", "a"], event(5, "GearIdChanged", 5, field="GearId")),
        ],
        "what differs": [
            *new("Values"),
            *[(["bind_field", 0, name, listener()],) for name in ("Double", "Tag", "Numbers", "Weights")],
            (["set", 0, "Double", -0.0], event(0, "DoubleChanged", 0, 0, "Double", 0.0, -0.0)),
            (["set", 0, "Double", math.nan], event(0, "DoubleChanged", 0, 0, "Double", -0.0, math.nan)),
            (["set", 0, "Double", math.nan], OK),
            (["set", 0, "Tag", "a"], event(1, "TagChanged", 0, 0, "Tag", "", "a")),
            (["set", 0, "Tag", "A"], event(1, "TagChanged", 0, 0, "Tag", "a", "A")),
            (["set", 0, "Numbers", [1, 2]], event(2, "NumbersChanged", 0, 0, "Numbers", [], [1, 2])),
            (["put", 0, "Numbers", 0, 1], OK),
            (["remove", 0, "Numbers", 0], event(2, "NumbersChanged", 0, 0, "Numbers", [1, 2], [2])),
            (["clear", 0, "Weights"], OK),
            (["put", 0, "Weights", "a", one], event(3, "WeightsChanged", 0, 0, "Weights", {}, {"a": one})),
        ],
        "the order of a child field's events": [
            *new("Session", "Unit", "Unit", "Unit"),
            (["set", BATTLE, "Queue", [5, 7]],),
            *[bind(5, name) for name in ("Removed", "RemovedFromParent", "RemovedFromRoot")],
            bind(6, "RemovedFromRoot"),
            bind(7, "NameChanged"),
            *[bind(9, name) for name in ("AddedToParent", "AddedToRoot", "Added")],
            bind(10, "AddedToRoot"),
            *[bind(SESSION, name) for name in ("Removed", "Added", "QueueChanged")],
            (["bind_collection", BATTLE, "Queue", "Added", listener()],),
            (["bind_collection", BATTLE, "Units", "Added", listener()],),
            (
                ["set", BATTLE, "Queue", [7, 9]],
                *(event(0, "Removed", 5), event(9, "Removed", 5, SESSION), event(1, "RemovedFromParent", 5)),
                *(event(2, "RemovedFromRoot", 5), event(3, "RemovedFromRoot", 6), event(4, "NameChanged", 7)),
                *(event(5, "AddedToParent", 9), event(6, "AddedToRoot", 9), event(8, "AddedToRoot", 10)),
                *(event(7, "Added", 9), event(12, "Added", 9, BATTLE), event(10, "Added", 9, SESSION)),
                event(11, "QueueChanged", BATTLE, SESSION, "Queue", [5, 7], [7, 9]),
            ),
            (["set", 9, "Pet", 5], event(7, "Added", 5, 9), event(10, "Added", 5, SESSION)),
        ],
        "no root, no events of the root": [
            *new("Unit", "Gear"),
            bind(2, "AddedToRoot"),
            bind(2, "AddedToParent"),
            (["insert", 0, "Bag", 0, 2], event(1, "AddedToParent", 2)),
        ],
        "flush": [
            *alice,
            *[bind(node, "Changed") for node in (SESSION, BATTLE, WORLD, 5, 6)],
            (["flush", SESSION], event(1, "Changed", BATTLE), event(0, "Changed", SESSION)),
            (["set", 5, "Health", 100],),
            (["flush", SESSION], OK),
            (["set", 6, "X", one],),
            (["set", 6, "X", two],),
            (["flush", 5], event(4, "Changed", 6), event(3, "Changed", 5)),
            (["flush", SESSION], event(1, "Changed", BATTLE), event(0, "Changed", SESSION)),
        ],
        "stopping": [
            *alice,
            bind(5, "HealthChanged", ending="stop_now"),
            bind(5, "HealthChanged", ending="stop"),
            bind(5, "HealthChanged"),
            bind(BATTLE, "HealthChanged"),
            (["set", 5, "Health", 1], health(0, 5, 100, 1)),
            (["set", 5, "Health", 2], *[health(n, 5, 1, 2) for n in range(3)]),
            (["set", 5, "Health", 3], *[health(n, 5, 2, 3) for n in range(3)], health(3, BATTLE, 2, 3)),
        ],
        "listeners that bind, unbind and write": [
            *new("Point"),
            bind(0, "XChanged", ["unbind", 1], bind(0, "XChanged")[0], ["set", 0, "Y", one]),
            bind(0, "XChanged"),
            bind(0, "YChanged"),
            bind(0, "XChanged"),
            (["set", 0, "X", one], x_changed(0), OK, ok(4), y_changed(2), OK, x_changed(3)),
            (["set", 0, "X", two], x_changed(0), x_changed(3), x_changed(4)),
            (["unbind", 1], OK),
        ],
        "the route is fixed by the write": [
            *alice,
            bind(5, "HealthChanged", ["clear", BATTLE, "Units"]),
            bind(SESSION, "HealthChanged"),
            (["set", 5, "Health", 1], health(0, 5, 100, 1), OK, health(1, SESSION, 100, 1)),
            (["set", 5, "Health", 2], health(0, 5, 1, 2)),
        ],
        "listeners that throw": [
            *new("Unit", "Gear"),
            bind(2, "AddedToParent", ending="throw"),
            bind(0, "Added", ending="throw"),
            bind(0, "Added"),
            (
                ["insert", 0, "Bag", 0, 2],
                *(event(0, "AddedToParent", 2), event(1, "Added", 2, 0), event(2, "Added", 2, 0), ["thrown", 0]),
            ),
            (["get", 0, "Bag"], ok([2])),
        ],
        "deferred": [
            *new("Point"),
            bind(0, "XChanged", ["set", 0, "Y", one], immediate=True, ending="stop_now"),
            bind(0, "XChanged", ending="throw"),
            (
                ["deferred", [["deferred", [["set", 0, "X", one]]], bind(0, "YChanged")[0]]],
                *(x_changed(0), OK, OK, OK, ok(2), x_changed(1), y_changed(2), ["thrown", 1]),
            ),
        ],
        "reset and copy": [
            *new("Unit", "Gear"),
            *[(["set", *write],) for write in ([0, "Health", 1], [1, "X", one], [0, "Bag", [2]], [0, "Frame", 3])],
            *[bind(0, name) for name in ("HealthChanged", "Removed", "FrameChanged")],
            bind(1, "XChanged"),
            (["copy", 0], ok(3)),
            (
                ["reset", 0],
                *(health(0, 0, 1, 100, target=0), x_changed(3, 1), event(1, "Removed", 2, 0)),
                event(2, "FrameChanged", 0, field="Frame"),
            ),
            (["nodes", 0], ok([0, 1])),
            (["nodes", 3], ok([3, 4, 5])),
            (["get", 3, "Frame"], ok(3)),
            (["set", 3, "Health", 2], OK),
        ],
        "links": [
            *alice,
            *new("Gear", "Blade", "Smith"),
            (["set", 5, "GearId", "axe"],),
            (["set", 5, "SpareIds", ["axe", "bow"]],),
            (["link", 5, "GearId"], error("broken_link")),
            (
                ["validate", SESSION],
                ok([["Battle.Units.alice", "GearId", "axe"], ["Battle.Units.alice", "SpellId", ""]]),
            ),
            (["unlocked", SESSION, [["put", WORLD, "Gear", "axe", 7]]],),
            (["link", 5, "GearId"], ok(7)),
            (["unlocked", SESSION, [["put", WORLD, "Gear", "axe", 8]]],),
            (["link", 5, "SpareIds"], ok([8, None])),
            (["link", 5, "Level"], OK),
            (["unlocked", SESSION, [["put", WORLD, "Levels", "2", Record(Power=9)], ["set", 5, "Level", 2]]],),
            (["link", 5, "Level"], ok(Record(Power=9, Speed=F32(1.5), Marks=[], Seed=0))),
            (["set", VALUES, "Smith", 9],),
            (["set", 9, "Tools", ["axe"]],),
            (["link", 9, "Tools"], error("broken_link")),
            *new("Armourer"),
            (["set", VALUES, "Smith", 10],),
            (["set", 10, "Tools", ["axe"]],),
            (["link", 10, "Tools"], ok([8])),
            (["clear", BATTLE, "Units"],),
            (["link", 5, "GearId"], error("broken_link")),
        ],
        "packages": [
            *alice,
            package,
            (["set", 5, "SpellId", "hex"],),
            (["link", 5, "SpellId"], error("broken_link")),
            (["attach", SESSION],),
            (["link", 5, "SpellId"], ok("spells/hex")),
            (["fill", WORLD, "Gear", ["gear/club"]], error("readonly")),
            (["fill", BATTLE, "Slots", ["gear/club", "gear/sword"]], error("bad_key")),
            (["fill", BATTLE, "Named", ["gear/sword", "gear/club"]], OK),
            (["get", BATTLE, "Named"], ok({"club": 7, "sword": 8})),
            (["save", 8, "bytes"], ok(pack(envelope("Blade", Damage=7, Edge=2)))),
            (["convert", "knight"], ok(9)),
            (["where", 11], ok([9, None, "0", "Bag", "Bag.0", "Bag.0"])),
            (["assign", 5, 9], error("wrong_type")),
            bind(6, "XChanged"),
            bind(6, "YChanged"),
            (["assign", 6, 10], x_changed(0, 6)),
        ],
        "the two forms of a save": [
            *new("Gear"),
            (
                ["save", 0, "bytes"],
                ok(seal(HEADER + b"\x0b\x02\0\x04type\x08\0\x04Gear\0\x04data\x0b\x01\0\x06Damage\x8a")),
            ),
            (["save", 0, "json"], ["json", '{"type": "Gear", "data": {"Damage": 10}}']),
            (["from_save", "Gear", '\ufeff{"type": "bla_de", "data": {"EDGE": 2.0, "Gone": 1}}'], ok(1)),
            (["save", 1, "bytes"], ok(pack(envelope("Blade", Damage=10, Edge=2)))),
            (["from_save", "Gear", '{"type": "Equipment"}'], ok(2)),
            (["from_save", "Blade", '{"type": "Gear"}'], error("value")),
            (["load", 0, '{"type": "Blade"}', False], error("value")),
            (["load", 0, '{"data": {"Damage": 1, "damage": 2}}', False], error("value")),
            *[
                (["load", 0, text, False], error("damaged"))
                for text in ("", "{} 1", '{"a": 1, "a": 1}', '{"a": 1e999}', '{"a": "\\ud800"}', '{"a": NaN}', "[1,]")
            ],
            (["load", 0, '{"a": ' + "[" * 255 + "]" * 255 + "}", False], OK),
            (["load", 0, '{"a": ' + "[" * 256 + "]" * 256 + "}", False], error("damaged")),
            (["load", 0, pack(gear)[:-1], False], error("damaged")),
            (["load", 0, seal(pack(gear)[:-8] + b"\0"), False], error("damaged")),
            (["load", 0, seal(HEADER + b"\x0a" + b"\xff" * 8 + b"\x7f"), False], error("damaged")),
        ],
        "values in a load": [
            *new("Values"),
            load_values('"Mood": "mad", "Elements": ["ice", 4], "Price": 2, "Huge": -3, "Single": "-inf"'),
            load_values('"Kind": "blade", "Picture": {"path": "a", "data": "QQ=="}, "Large": 18446744073709551615'),
            (["get", 0, "Mood"], ok(Symbol("Angry"))),
            (["get", 0, "Elements"], ok([Symbol("Ice"), 4])),
            (["get", 0, "Price"], ok("2")),
            (["get", 0, "Huge"], ok("-3")),
            (["get", 0, "Single"], ok(F32(-math.inf))),
            (["get", 0, "Kind"], ok(Symbol("Blade"))),
            (["get", 0, "Picture"], ok(Record(path="a", data=b"A"))),
            (["get", 0, "Large"], ok(2**64 - 1)),
            load_values('"Mood": "Sleepy", "Stats": {"Pace": 2}'),
            load_values('"Stats": {"Power": 1}'),
            (["get", 0, "Mood"], ok(Symbol("Unknown"))),
            (["get", 0, "Stats"], ok(Record(Power=1, Speed=two, Marks=[], Seed=0))),
            *[
                load_values(f'"Flag": true, {data}', error("value"))
                for data in (
                    *('"Small": 128', '"Small": 1.5', '"Single": 1e39', '"Price": 1.5', '"Price": "0.0000001"'),
                    *('"Mood": 1', '"Elements": [16]', '"Elements": ["Mud"]', '"Kind": "Point"', '"Pair": [1]'),
                    *('"Weights": {"a b": 1}', '"Lists": {"a": [], "A": []}', '"Text": null', '"Numbers": [true]'),
                )
            ],
            (["get", 0, "Flag"], ok(False)),
            load_values("", OK, patch=False),
            (["get", 0, "Price"], ok("1.5")),
        ],
        "loading a tree": [
            *new("Unit", "Gear", "Gear"),
            *[(["set", 0, *write],) for write in (["Bag", [2, 3]], ["Frame", 4], ["Health", 1])],
            *[bind(0, name) for name in ("HealthChanged", "Removed", "Added")],
            bind(2, "DamageChanged"),
            (["load", 0, '{"data": {"Hp": 2, "Location": null}}', False], error("value")),
            (
                ["load", 0, '{"data": {"Frame": 9, "Bag": [{"data": {"Damage": 1}}, {"type": "Blade"}]}}', False],
                *(health(0, 0, 1, 100, target=0), event(1, "Removed", 3, 0), event(2, "Added", 4, 0)),
                event(3, "DamageChanged", 2, field="Damage"),
            ),
            (["get", 0, "Frame"], ok(4)),
        ],
        "patches": [
            *new("Unit", "Gear", "Gear", "Gear", "World", "Gear", "Gear"),
            (["set", 0, "Bag", [2, 3, 4]],),
            (["load", 0, '{"data": {"Bag": [{"from": 2}, [0, 2], {"new": true}]}}', True],),
            (["get", 0, "Bag"], ok([4, 2, 3, 8])),
            (["load", 0, '{"data": {"Bag": [{}, [0, 1]]}}', True], error("value")),
            (["load", 0, '{"data": {"Bag": [[3, 2]]}}', True], error("value")),
            (["load", 0, '{"data": {"Bag": [[0, 1]]}}', False], error("value")),
            (["load", 0, '{"data": {"Location": {"new": true}}}', True], error("value")),
            (["set", 5, "Gear", {"a": 6, "b": 7}],),
            (["load", 5, '{"data": {"Gear": {"b": null, "c": {}}}}', True],),
            (["get", 5, "Gear"], ok({"a": 6, "c": 9})),
        ],
        "pointers": [
            package,
            (["export", "Spell", "spells/bolt", "json"], ["json", _BOLT]),
            (["reload", "Spell", _BOLT, None, False, "json"], ["json", _BOLT]),
            (["reload", "Ring", "{}", None, False, "json"], error("value")),
            (["reload", "Ring", '{"data": {"Spell": 0}}', None, False, "json"], error("value")),
            (["reload", "Spell", '{"data": {"Next": 1}}', None, False, "json"], error("value")),
            (
                ["reload", "Spell", '{"data": {"Id": "a"}}', '{"data": {"Next": 0}}', True, "bytes"],
                ok(pack(envelope("Spell", Id="a", Cost=0, Next=0))),
            ),
        ],
        "hashes and audiences": [
            *new("World", "Gear", "Trap", "Point", "Unit"),
            (["hash", 3, []], ok(digest(point()))),
            (["set", 0, "Gear", {"a": 1, "b": 2}],),
            (["hash", 0, []], ok(world_hash(term(gear, "a")))),
            (["hash", 0, GROUPS], ok(world_hash(term(gear, "a") + term(envelope("Trap", Damage=10, Trigger=0), "b")))),
            (["set", 1, "Damage", 2],),
            (["hash", 0, []], ok(world_hash(term(envelope("Gear", Damage=2), "a")))),
            (["hash", 2, []], error("value")),
            (["replicator", 4, []],),
            (["clear", 0, "Gear"],),
            *[(["set", 4, *write],) for write in (["Secret", 1], ["Frame", 1], ["Bag", [2]])],
            (["delta", 0], OK),
        ],
        "replication": [
            *new("World", "World", "Blade"),
            (["replicator", 0, []],),
            (["replica", 1],),
            bind(1, "Added"),
            (["put", 0, "Gear", "a", 2],),
            (["snapshot", 0], ok(snapshot := pack(Record(hash=world_hash(0), **_EMPTY_WORLD)))),
            (["delta", 0], ok(added := _delta(0, term(blade, "a"), {"a": Record(new=True, **blade)}))),
            (["delta", 0], OK),
            (["apply", 0, added], error("out_of_step")),
            (["apply", 0, snapshot],),
            (["apply", 0, added], event(0, "Added", 3, 1)),
            (["apply", 0, added], error("out_of_step")),
            (["apply", 0, pack(blade)], error("value")),
            (["hash", 1, []], ok(world_hash(term(blade, "a")))),
            (["set", 2, "Edge", 1],),
            (
                ["delta", 0],
                ok(_delta(term(blade, "a"), sharp := term(_SHARP, "a"), {"a": Record(data=Record(Edge=1))})),
            ),
            (["clear", 0, "Gear"],),
            (["delta", 0], ok(_delta(sharp, 0, {"a": None}))),
        ],
    }


_EMPTY_WORLD = envelope("World", Gear={}, Levels={}, Age=0)
_SHARP = envelope("Blade", Damage=10, Edge=1)
_BOLT = """{"type": "Spell", "data": {"Id": "bolt", "Cost": 2, "Next": 1}, "objects": [
    {"type": "Curse", "data": {"Id": "hex", "Cost": 5, "Next": 0,
        "Drain": {"Power": 3, "Speed": 1.5, "Marks": [], "Seed": 0}, "Cures": {"Self": 1}, "Focus": 2}},
    {"type": "Gear", "data": {"Damage": 4}}]}"""


def _delta(before, after, gear):
    return pack(Record(base=world_hash(before), hash=world_hash(after), data=Record(Gear=gear)))
