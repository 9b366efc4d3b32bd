"""A node's state and its place in a tree. It is apart from the node, whose attribute names belong to the schema."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from polyglot.runtime.model.shapes import Form, Shape, Slot
from polyglot.runtime.saving.catalog import Audience
from polyglot.runtime.saving.composites import in_key_order
from polyglot.runtime.saving.errors import ModelError, Refusal

if TYPE_CHECKING:
    from polyglot.runtime.model.events import Bound
    from polyglot.runtime.model.hashing import Sum
    from polyglot.runtime.model.links import Attachment
    from polyglot.runtime.model.node import Node

MAX_DEPTH = 64
"""Nodes on one path, the topmost included."""


class Entries(dict[Any, Any]):
    """What a map field holds. It is put in key order only when the order is asked for."""

    is_sorted = True


class Core:
    __slots__ = (
        "attachment",
        "changed",
        "era",
        "guarded",
        "hashes",
        "key",
        "linked",
        "listeners",
        "node",
        "route",
        "shape",
        "slot",
        "sums",
        "values",
    )
    node: Node

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.values: list[Any] = []
        """For each slot: a value, a node or None, a list, or `Entries`."""
        self.route: tuple[Core, ...] = (self,)
        """This and its ancestors. It is replaced and never changed, so an event can keep it."""
        self.slot: Slot | None = None
        """The parent's field that holds it."""
        self.key: Any = None
        self.guarded = False
        """Whether a `readonly` field is above it."""
        self.changed = False
        """Whether a flush owes it `Changed`. If so, its ancestors are owed one too."""
        self.listeners: dict[str, Bound] = {}
        self.hashes: dict[Audience, int] = {}
        self.sums: dict[Slot, dict[Audience, Sum]] = {}
        self.attachment: Attachment | None = None
        self.era: object = None
        """Of a topmost node: it is replaced when a map or a child field below changes. None until a link is read."""
        self.linked: dict[str, tuple[object, Any, Any]] | None = None
        """For each link into the tree that was read: the era, the key and the target."""

    @property
    def root(self) -> Core | None:
        return self.route[-1] if self.route[-1].shape.is_root else None

    @property
    def key_text(self) -> str:
        return self.slot.key_text(self.key) if self.slot else ""

    @property
    def collection(self) -> str:
        return self.slot.name if self.slot and self.slot.form is not Form.SINGLE else ""

    @property
    def full_key(self) -> str:
        return f"{self.collection}.{self.key_text}" if self.collection else self.key_text

    @property
    def path(self) -> str:
        return ".".join(one.full_key for one in self.route[-2::-1])

    def place(self, slot: Slot | None = None) -> str:
        """For messages."""
        return ".".join(filter(None, (self.route[-1].shape.name, self.path, slot.name if slot else "")))

    def refusal(self, reason: Refusal, slot: Slot | None, fault: str) -> ModelError:
        return ModelError(reason, f"{self.place(slot)}: {fault}")

    def held(self, slot: Slot) -> Any:
        """What a field holds, a map in key order."""
        value = self.values[slot.index]
        if slot.form is Form.MAP and not value.is_sorted:
            value = self.values[slot.index] = Entries(in_key_order(slot.keys, value))
        return value

    def snapshot(self, slot: Slot) -> Any:
        """What a field holds now, whatever is written later."""
        return self.values[slot.index] if slot.form is Form.SINGLE else self.held(slot).copy()

    def children(self, slot: Slot) -> list[Core]:
        return [node._core for _, node in keyed(slot, self.held(slot))]

    def child(self, slot: Slot, key: Any) -> Core | None:
        held = self.values[slot.index]
        if slot.form is Form.LIST:
            held = held[key] if 0 <= key < len(held) else None
        elif slot.form is Form.MAP:
            held = held.get(key)
        return None if held is None else held._core

    def all_children(self) -> Iterator[Core]:
        for slot in self.shape.child_slots:
            yield from self.children(slot)

    def subtree(self) -> list[Core]:
        """This and all below it, parents first."""
        found, pending = [], [self]
        while pending:
            found.append(one := pending.pop())
            if one.shape.child_slots:
                pending += reversed(list(one.all_children()))
        return found

    def height(self) -> int:
        return max(len(one.route) for one in self.subtree()) - len(self.route) + 1

    def move(self, parent: Core | None, slot: Slot | None, key: Any) -> list[Core]:
        """Notes its new place, which is up to the parent to store. Returns its subtree."""
        self.slot, self.key, self.era = slot, key, None
        subtree = self.subtree()
        for one in subtree:
            above = parent if one is self else one.route[1]
            one.route = (one, *above.route) if above else (one,)
            one.guarded = bool(above and one.slot and (above.guarded or one.slot.field.readonly))
        return subtree

    def touch(self) -> None:
        """After a write: tells flushes and hashes, up to the first ancestor that knows already."""
        for one in self.route:
            if one.hashes:
                one.hashes.clear()
                if one.slot:
                    one.route[1].outdate(one.slot, (one,))
            elif one.changed:
                return
            one.changed = True

    def outdate(self, slot: Slot, children: Iterable[Core]) -> None:
        """These children's terms in a collection's sums are out of date."""
        sums = self.sums.get(slot, {})
        for audience, kept in list(sums.items()):
            kept.stale.update(children)
            if kept.outgrown():
                del sums[audience]

    def take_changed(self) -> list[Core]:
        """The changed nodes from this one down, children first. They count as unchanged from now on."""
        if not self.changed:
            return []
        self.changed = False
        return [*(one for child in self.all_children() for one in child.take_changed()), self]


def keyed(slot: Slot, held: Any) -> Iterable[tuple[Any, Any]]:
    """The keys and items of what a child field holds, or is to hold."""
    if slot.form is Form.SINGLE:
        return () if held is None else ((None, held),)
    return enumerate(held) if slot.form is Form.LIST else held.items()


def gathered(slot: Slot, pairs: Iterable[tuple[Any, Any]]) -> Any:
    """The reverse of `keyed`."""
    if slot.form is Form.MAP:
        return dict(pairs)
    items = [item for _, item in pairs]
    return items if slot.form is Form.LIST else next(iter(items), None)
