"""Seeded random scripts. Each is played in Python as it is written, so that its operations fit what there is."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from types import ModuleType
from typing import Any

from polyglot import ir
from polyglot.conformance.model.damage import altered, thinned
from polyglot.conformance.model.values import RandomValues
from polyglot.conformance.python.player import Stage
from polyglot.runtime.api import Events, Node, fields_of, struct_of, walk
from polyglot.runtime.model.shapes import Form, Shape, Slot, shape_of
from polyglot.runtime.model.tree import MAX_DEPTH
from polyglot.runtime.saving.documents import Document, pack, unpack
from polyglot.runtime.saving.json_text import to_text

type Operation = list[Any]

_FORMATS = ("bytes", "json")
_MOST_REACHED = 500
"""An object is passed over for saving if its pointers reach more objects than this."""
_MOST_WATCHED = 40
_LARGEST_RELOADED = 100_000


class Script:
    """Operations, and the entries that Python gave for each."""

    def __init__(self, module: ModuleType, random: Random) -> None:
        self.stage = Stage(module)
        self.schema = self.stage.catalog.schema
        self.random = random
        self.operations: list[Operation] = []
        self.trace: list[list[Document]] = []
        self.type_names = [struct.name for struct in self.schema.structs]

    def do(self, *operation: Any) -> Any:
        """Gives its result, or None if it failed."""
        self.operations.append(list(operation))
        self.trace.append(self.stage.perform(operation))
        last = self.trace[-1][-1]
        return last[1] if last[0] in ("ok", "json") else None

    def varied(self, save: bytes) -> bytes | str:
        """The save as it is, with fields left out, or altered; in either form."""
        chance = self.random.random()
        if chance < 0.45:
            return altered(save, self.type_names, self.random)
        document = thinned(unpack(save), self.random) if chance < 0.8 else unpack(save)
        return to_text(document) if self.random.random() < 0.35 else pack(document)


class Contents:
    """What scripts take from one package."""

    def __init__(self, module: ModuleType, content: bytes) -> None:
        self.content = content
        self.package = module.open(content)
        self.views = self.package._bindings.views

    def sample(self, kind: Any, count: int, random: Random) -> list[Any]:
        found = self.package.all(kind)
        return [found[index] for index in random.sample(range(len(found)), min(count, len(found)))]

    @cached_property
    def model_paths(self) -> dict[str, list[str]]:
        """For each model type, some objects of it or its subtypes."""
        return {
            struct_of(kind).name: [self.package.path_of(view) for view in self.sample(kind, 6, Random(0))]
            for kind in self.views
            if struct_of(kind).model
        }

    @cached_property
    def link_keys(self) -> list[str]:
        schema: ir.Schema = self.package._bindings.full_schema
        keys: list[object] = []
        for target in dict.fromkeys(link.target for one in schema.structs for link in one.links if link.in_package):
            kind, index = self.views[schema.struct[target].id], schema.key_of(target)
            [attribute] = (name for name, field in fields_of(kind).items() if index and field.name in index.fields)
            keys += (getattr(view, attribute) for view in self.sample(kind, 3, Random(0)))
        return [str(key) for key in keys if isinstance(key, str)]


def saves_script(module: ModuleType, contents: Contents, random: Random, count: int) -> Script:
    """Saves about `count` of a package's objects, and loads them back whole, thinned and damaged."""
    script = Script(module, random)
    script.do("package", contents.content)
    kinds = [kind for kind in contents.views if len(contents.package.all(kind))]
    for kind in random.sample(kinds, min(count, len(kinds))):
        for view in contents.sample(kind, max(1, count // len(kinds)), random):
            if next(islice(walk(view), _MOST_REACHED, None), None) is not None:
                continue
            name, path = struct_of(type(view)).name, contents.package.path_of(view)
            save, text = (script.do("export", name, path, format_) for format_ in _FORMATS)
            if save is None or len(save) > _LARGEST_RELOADED:
                continue
            script.do("reload", struct_of(kind).name, save, None, False, "json")
            script.do("reload", name, text, None, False, "bytes")
            script.do("reload", name, script.varied(save), None, False, "bytes")
            for patch in (False, True):
                script.do("reload", name, save, script.varied(save), patch, "bytes")
    return script


def model_script(module: ModuleType, contents: Contents | None, random: Random, length: int) -> Script:
    script = Script(module, random)
    _Author(script, contents).write(length)
    return script


class _Author:
    def __init__(self, script: Script, contents: Contents | None) -> None:
        self.script, self.do, self.random, self.schema = script, script.do, script.random, script.schema
        self.contents = contents
        self.nodes = script.stage.nodes
        self.values = RandomValues(script.stage.catalog, self.random, contents.link_keys if contents else ())
        self.models = [struct for struct in self.schema.structs if struct.model]
        self.mirrored: Node | None = None
        """A replica's tree, which nothing else writes to."""
        self.saves: list[tuple[str, bytes]] = []
        self.streams: list[tuple[int, int, int, int, list[str]]] = []
        """A node and its replicator, the node and the replica that follow it, and the audience."""

    def write(self, length: int) -> None:
        random = self.random
        roots = [struct for struct in self.models if struct.root]
        self.do("new", random.choice(roots if roots and random.random() < 0.9 else self.models).name)
        if self.contents:
            self.do("package", self.contents.content)
            self.do("attach", 0)
        self._watch(0, 0.8)
        self._stream(0)
        mirror = self._mirror()
        moves: dict[Callable[[], object], float] = {
            lambda: self.do(*self._operation(2)): 50,
            self._grow: 18,
            lambda: self.do(*self._binding(2)): 12,
            self._look: 5,
            self._save_and_load: 8,
            self._replicate: 7,
            mirror: 5,
            self._from_package: 2,
            self._chain: 0.2,
        }
        while len(self.script.operations) < length:
            random.choices(list(moves), list(moves.values()))[0]()
        for stream in self.streams:
            self._catch_up(*stream)
        mirror()
        self.do("flush", 0)
        self.do("save", 0, "bytes")

    def _node(self, wanted: Callable[[Node], object] = lambda _: True) -> int:
        """More often than not it is in the first tree. If none is as wanted, any will do."""
        free = [number for number, node in enumerate(self.nodes) if node._core.route[-1].node is not self.mirrored]
        fitting = [number for number in free if wanted(self.nodes[number])]
        central = [number for number in fitting if self.nodes[number]._core.route[-1].node is self.nodes[0]]
        return self.random.choice((self.random.random() < 0.75 and central) or fitting or free)

    def _number(self, node: Node) -> int:
        """A node that a load made has none until its tree is listed."""
        numbers = self.script.stage.numbers
        if node not in numbers:
            self.do("nodes", numbers[node._core.route[-1].node])
        return numbers[node]

    def _shape(self, number: int) -> Shape:
        return self.nodes[number]._core.shape

    def _field(self, wanted: Callable[[Slot], object] = lambda _: True) -> tuple[int, Slot] | None:
        number = self._node(lambda node: any(map(wanted, node._core.shape.slots)))
        slots = list(filter(wanted, self._shape(number).slots))
        return (number, self.random.choice(slots)) if slots else None

    def _groups(self) -> list[str]:
        return [group for group in self.schema.groups if self.random.random() < 0.5]

    def _key(self, number: int, slot: Slot, *, is_new: bool) -> int | str:
        held = self.nodes[number]._core.held(slot)
        if not isinstance(slot.field.type, ir.MapType):
            return self.random.randint(0, max(0, len(held) - (not is_new)))
        if held and self.random.random() < (0.25 if is_new else 0.9):
            return slot.key_text(self.random.choice(list(held)))
        return self.values.keys(slot.field.type.key, 1)[0]

    def _item(self, number: int, slot: Slot) -> Document:
        type_ = slot.field.type
        if not slot.child_type:
            return self.values.of(type_.item if isinstance(type_, ir.ArrayType | ir.MapType) else type_)
        chance = self.random.random()
        if chance < (0.2 if slot.form is Form.SINGLE else 0.04):
            return None
        if chance > 0.94:
            return self._number(self.nodes[number]._core.route[-1].node) if chance > 0.98 else self._node()
        return self._node(lambda node: node._core.shape.is_a(slot.child_type) and (chance > 0.85 or not node.parent))

    def _whole(self, number: int, slot: Slot) -> Document:
        if not slot.child_type:
            return self.values.of(slot.field.type)
        if slot.form is Form.SINGLE:
            return self._item(number, slot)
        items = [self._number(one.node) for one in self.nodes[number]._core.children(slot)]
        items = [item for item in items if self.random.random() < 0.8]
        items += (self._item(number, slot) for _ in range(self.random.randrange(2)))
        if self.random.random() < 0.6:
            self.random.shuffle(items)
        if not isinstance(slot.field.type, ir.MapType):
            return items
        return dict(zip(self.values.keys(slot.field.type.key, len(items) + 2), items, strict=False))

    def _write(self, wanted: Callable[[Slot], object]) -> Operation:
        if (found := self._field(wanted)) is None:
            return ["flush", self._node()]
        number, slot = found
        way = "set"
        if slot.form is not Form.SINGLE:
            way = self.random.choices(("set", "add", "put", "remove", "clear"), (3, 4, 2, 2, 0.5))[0]
        if way == "set":
            return ["set", number, slot.name, self._whole(number, slot)]
        if way == "clear":
            return ["clear", number, slot.name]
        key = self._key(number, slot, is_new=way == "add")
        if way == "remove":
            return ["remove", number, slot.name, key]
        name = "insert" if way == "add" and slot.form is Form.LIST else "put"
        return [name, number, slot.name, key, self._item(number, slot)]

    def _operations(self, room: int) -> list[Operation]:
        return [self._operation(room - 1) for _ in range(self.random.randint(1, 3))] if room else []

    def _operation(self, room: int) -> Operation:
        """One that can be nested: it need not be run at once."""
        random, number = self.random, self._node()
        alike = self._shape(number).name
        makers: dict[Callable[[], Operation], float] = {
            lambda: self._write(lambda _: True): 8,
            lambda: self._write(lambda slot: slot.field.event): 10,
            lambda: self._write(lambda slot: slot.child_type and not slot.strict): 8,
            lambda: self._write(lambda slot: slot.name in self._linked): 2,
            lambda: self._binding(room - 1 if room else 0): 1,
            lambda: ["unbind", random.randint(0, len(self.script.stage.bindings))]: 1,
            lambda: ["flush", random.choice((0, number))]: 2,
            lambda: ["reset", number]: 0.5,
            lambda: ["assign", number, self._node(lambda node: node._core.shape.name == alike)]: 1,
            lambda: ["deferred", self._operations(room)]: 2 * room,
            lambda: self._unlocked(room): 1.5 * room,
        }
        return random.choices(list(makers), list(makers.values()))[0]()

    @cached_property
    def _linked(self) -> set[str]:
        return {link.name for struct in self.models for link in struct.links}

    def _unlocked(self, room: int) -> Operation:
        """Mostly around a guarded write, and mostly in the scope of a node that has a say in it."""
        guarded = self._node(lambda node: node._core.guarded or any(one.readonly for one in node.describe.fields))
        slots = self._shape(guarded).slots
        write = self._write(lambda slot: slot in slots and (slot.field.readonly or self.nodes[guarded]._core.guarded))
        above = self.random.choice(self.nodes[write[1]]._core.route).node
        opener = self._number(above) if self.random.random() < 0.7 else self._node()
        return ["unlocked", opener, [write, *self._operations(room - 1)]]

    def _binding(self, room: int) -> Operation:
        random = self.random
        ending = random.choices(("", "stop", "stop_now", "throw"), (5, 1, 1, 1.5))[0]
        listener = [random.random() < 0.3, random.randrange(4), self._operations(room * random.randrange(2)), ending]
        chance = random.random()
        if chance < 0.2 and (found := self._field(lambda slot: slot.child_type and slot.form is not Form.SINGLE)):
            return ["bind_collection", found[0], found[1].name, random.choice(("Added", "Removed")), listener]
        if chance < 0.45 and (found := self._field()):
            return ["bind_field", found[0], found[1].name, listener]
        if chance < 0.75 and (found := self._field(lambda slot: slot.field.event)):
            number, slot = found
            route = self.nodes[number]._core.route if slot.event.bubbles else [self.nodes[number]._core]
            return ["bind", self._number(random.choice(route).node), slot.event.name, listener]
        return ["bind", self._node(), random.choice(list(Events)).value, listener]

    def _watch(self, top: int, share: float) -> None:
        """Binds listeners that only listen, to this share of the events that can reach each node from `top` down."""
        bubbling = [
            one.event.name for struct in self.models for one in struct.fields if one.event and one.event.bubbles
        ]
        for core in self.nodes[top]._core.subtree()[:_MOST_WATCHED]:
            names = [*map(str, Events), *(slot.event.name for slot in core.shape.slots if slot.field.event)]
            names = list(dict.fromkeys(names + bubbling * bool(core.shape.child_slots)))[:_MOST_WATCHED]
            bindings = [
                ["bind", self._number(core.node), name, [self.random.random() < 0.2, 0, [], ""]]
                for name in names
                if self.random.random() < share
            ]
            # The scope only makes them one operation, so that they do not use up the script.
            self.do("deferred", bindings)

    def _place(self, number: int, slot: Slot, child: int) -> Operation:
        if slot.form is Form.SINGLE:
            return ["set", number, slot.name, child]
        key = self._key(number, slot, is_new=True)
        return ["insert" if slot.form is Form.LIST else "put", number, slot.name, key, child]

    def _grow(self) -> None:
        found = self._field(lambda slot: slot.child_type and not slot.strict)
        if found is None or self.random.random() < 0.1:
            self.do(*self.random.choice((["new", self.random.choice(self.models).name], ["copy", self._node()])))
            return
        number, slot = found
        child = self.do("new", self.random.choice(self.schema.family(slot.child_type)).name)
        self._watch(child, 0.25)
        if self.random.random() < 0.85:
            route = self.nodes[number]._core.route
            owner = next((one.route[1] for one in route if one.slot and one.slot.field.readonly), route[0])
            self.do("unlocked", self._number(owner.node), [self._place(number, slot, child)])

    def _chain(self) -> None:
        """Goes down to the limit of depth, if a type can hold its own kind."""
        shapes = [shape_of(self.script.stage.catalog, struct.name) for struct in self.models]
        loops = [(one, slot) for one in shapes for slot in one.child_slots if one.is_a(slot.child_type)]
        if loops:
            shape, slot = self.random.choice(loops)
            top = lowest = self.do("new", shape.name)
            for _ in range(MAX_DEPTH):
                child = self.do("new", shape.name)
                self.do(*self._place(lowest, slot, child))
                lowest = child if self.nodes[child].parent else lowest
            save = self.do("save", top, "bytes")
            self.do("hash", top, list(self.schema.groups))
            if save:
                self.do("load", self._node(lambda node: node._core.shape is shape), save, False)

    def _look(self) -> None:
        number = self._node()
        path = self.nodes[number].path
        self.do("where", number)
        self.do("descend", 0, self.random.choice((path, path, path.upper(), f"{path}.0", path.rpartition(".")[0])))
        self.do("hash", self.random.choice((0, number)), self._groups())
        if found := self._field():
            self.do("get", found[0], found[1].name)
        linked = self._node(lambda node: node._core.shape.links)
        for field in self._shape(linked).links:
            self.do("link", linked, field)
        self.do("validate", self.random.choice((0, linked)))

    def _save_and_load(self) -> None:
        random, number = self.random, self._node()
        if random.random() < 0.3:
            self.do("save", number, "json")
        if save := self.do("save", number, "bytes"):
            self.saves.append((self._shape(number).name, save))
        for name, save in random.sample(self.saves, min(2, len(self.saves))):
            if random.random() < 0.2:
                self.do("from_save", random.choice(self.schema.lineage(name)).name, self.script.varied(save))
            else:
                target = self._node(lambda node, name=name: node._core.shape.name == name)  # type: ignore[misc]
                self.do("load", target, self.script.varied(save), random.random() < 0.5)
                self.do("nodes", target)
                self.do("hash", target, list(self.schema.groups))

    def _stream(self, source: int) -> None:
        groups = self._groups()
        if (replicator := self.do("replicator", source, groups)) is not None:
            follower = self.do("new", self._shape(source).name)
            self._watch(follower, 0.4)
            replica = self.do("replica", follower)
            self.do("apply", replica, self.do("snapshot", replicator))
            self.streams.append((source, replicator, follower, replica, groups))

    def _mirror(self) -> Callable[[], None]:
        """Has a replica follow the first node. What it returns sends a delta, and demands that the hashes are equal."""
        groups = self._groups()
        if (replicator := self.do("replicator", 0, groups)) is None:
            return lambda: None
        follower = self.do("new", self._shape(0).name)
        self.mirrored = self.nodes[follower]
        replica = self.do("replica", follower)
        self.do("apply", replica, self.do("snapshot", replicator))

        def catch_up() -> None:
            wanted = self.do("hash", 0, groups)
            if delta := self.do("delta", replicator):
                self.do("apply", replica, delta)
            self.do("hash", follower, groups)
            self.script.trace[-1] = [["ok", wanted]]

        return catch_up

    def _replicate(self) -> None:
        if self.random.random() < 0.1 or not self.streams:
            self._stream(self._node())
        else:
            self._catch_up(*self.random.choice(self.streams))

    def _catch_up(self, source: int, replicator: int, follower: int, replica: int, groups: Sequence[str]) -> None:
        if delta := self.do("delta", replicator):
            if self.random.random() < 0.4:
                self.do("apply", replica, altered(delta, self.script.type_names, self.random, may_be_json=False))
            self.do("apply", replica, delta)
        if self.do("hash", source, groups) != self.do("hash", follower, groups):
            self.do("apply", replica, self.do("snapshot", replicator))

    def _from_package(self) -> None:
        paths = self.contents.model_paths if self.contents else {}
        if every := [path for some in paths.values() for path in some]:
            self.do("convert", self.random.choice(every))
        if found := self._field(lambda slot: slot.form is Form.MAP and paths.get(slot.child_type)):
            number, slot = found
            rows = self.random.choices(paths[slot.child_type], k=self.random.randrange(3))
            self.do("fill", number, slot.name, rows)
