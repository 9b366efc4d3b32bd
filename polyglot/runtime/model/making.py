"""Makes nodes, and runs their hooks."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from polyglot.diagnostics import suggest
from polyglot.runtime.model import changes, writes
from polyglot.runtime.model.events import Notice
from polyglot.runtime.model.scopes import opened_by
from polyglot.runtime.model.shapes import Form, Shape, Slot, shape_of
from polyglot.runtime.model.tree import Core, Entries, gathered, keyed
from polyglot.runtime.saving.errors import Refusal

type Hook = Literal["init", "loaded"]


def create(shape: Shape) -> Core:
    return construct(shape, {})[0]


def construct(shape: Shape, given: Mapping[str, Any]) -> tuple[Core, list[Notice]]:
    """A node with some attributes given, which win over its `init` hooks, and what the given children should hear."""
    for attribute in given:
        if attribute not in shape.by_attribute:
            raise TypeError(f"{shape.name} has no field '{attribute}'{suggest(attribute, shape.by_attribute)}")
    core, notices = _empty(shape), []
    try:
        for slot in shape.child_slots:
            if slot.strict and slot.attribute in given:
                notices += writes.replace(core, slot, given[slot.attribute])
                if [child.shape.name for child in core.children(slot)] != [slot.child_type]:
                    raise core.refusal(Refusal.WRONG_TYPE, slot, f"a strict child is exactly a {slot.child_type}")
            elif slot.strict:
                changes.replace(core, slot, create(shape_of(shape.catalog, slot.child_type)).node)
        if _hooks("init", shape):
            theirs = [child for slot in shape.child_slots if slot.attribute in given for child in core.children(slot)]
            kept = [one for child in theirs for one in _state_of(child)]
            run_hooks("init", [core])
            for holder, slot, held in kept:
                changes.replace(holder, slot, held)
        for slot in shape.slots:
            if slot.attribute in given and not slot.strict:
                notices += writes.replace(core, slot, given[slot.attribute])
    except BaseException:
        # The caller's nodes must not be left with a parent that nobody has.
        for child in list(core.all_children()):
            child.move(None, None, None)
        raise
    core.take_changed()
    return core, [notice for notice in notices if notice.field is None]


def copy(original: Core) -> Core:
    core = _empty(original.shape)
    for slot in core.shape.slots:
        held = original.held(slot)
        if slot.child_type:
            held = gathered(slot, [(key, copy(node._core).node) for key, node in keyed(slot, held)])
        changes.replace(core, slot, held)
    core.changed = False
    return core


def default_of(slot: Slot) -> Any:
    """What a field that is not strict holds at first."""
    if slot.form is Form.MAP:
        return Entries()
    return list(slot.default or ()) if slot.form is Form.LIST else slot.default


def run_hooks(which: Hook, cores: Iterable[Core]) -> None:
    for core in cores:
        for hook in _hooks(which, core.shape):
            with opened_by("everything"):
                hook(core.node)


def _hooks(which: Hook, shape: Shape) -> list[Callable[[Any], object]]:
    return [hook for kind in reversed(shape.kind.__mro__) for hook in vars(kind).get("_hooks", {}).get(which, ())]


def _state_of(top: Core) -> list[tuple[Core, Slot, Any]]:
    """What each field holds, from this node down."""
    return [(core, slot, core.snapshot(slot)) for core in top.subtree() for slot in core.shape.slots]


def _empty(shape: Shape) -> Core:
    core = Core(shape)
    core.node = shape.kind._around(core)
    core.values = [default_of(slot) for slot in shape.slots]
    return core
