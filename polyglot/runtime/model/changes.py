"""Changes to a field that have been judged already. Each returns the events that it calls for, and sends none."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

from polyglot.runtime.model.events import Events, Notice, field_notice
from polyglot.runtime.model.scopes import scopes
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core, Entries, keyed

_UNHEARD = object()


def replace(core: Core, slot: Slot, held: Any) -> list[Notice]:
    """The whole of any field. A map comes in key order."""
    previous = core.held(slot)
    if not slot.child_type and slot.codec.same(previous, held):
        return []
    core.values[slot.index] = (
        held if slot.form is Form.SINGLE else list(held) if slot.form is Form.LIST else Entries(held)
    )
    if not slot.child_type:
        return _written(core, slot, previous)
    notices = _rehome(core, slot, [node for _, node in keyed(slot, previous)], keyed(slot, held))
    return notices and notices + _written(core, slot, previous)


def splice(core: Core, slot: Slot, start: int, stop: int, items: list[Any]) -> list[Notice]:
    """Puts items in place of a range of a list."""
    held = core.values[slot.index]
    old = held[start:stop]
    if not slot.child_type and slot.codec.same(old, items):
        return []
    moved = items if len(old) == len(items) or not slot.child_type else items + held[stop:]
    previous = _before(core, slot, chain(old, moved))
    held[start:stop] = items
    if not slot.child_type:
        return _written(core, slot, previous)
    notices = _rehome(core, slot, old, zip(count(start), moved))
    return notices and notices + _written(core, slot, previous)


def edit(core: Core, slot: Slot, removed: Sequence[Any], put: Mapping[Any, Any]) -> list[Notice]:
    """Removes keys of a map that are there, and puts others. Both come in key order."""
    held = core.values[slot.index]
    same = operator.is_ if slot.child_type else slot.item.same
    put = {key: item for key, item in put.items() if key not in held or not same(held[key], item)}
    if not (removed or put):
        return []
    old = {key: held[key] for key in (*removed, *put) if key in held}
    previous = _before(core, slot, chain(old.values(), put.values()))
    # Taking a snapshot may have put a sorted map in its place.
    held = core.values[slot.index]
    for key in removed:
        del held[key]
    held.is_sorted &= all(key in old for key in put)
    held.update(put)
    if not slot.child_type:
        return _written(core, slot, previous)
    # A child that takes another's place takes the spelling of its key too.
    placed = [(old[key]._core.key if key in old else key, node) for key, node in put.items()]
    return _rehome(core, slot, list(old.values()), placed) + _written(core, slot, previous)


def _before(core: Core, slot: Slot, involved: Iterable[Any]) -> Any:
    """Copies of a collection cost as much as it is long, so none are made unless some listener could run."""
    if not slot.event.storage:
        return None
    below = (one for node in involved for one in node._core.subtree()) if slot.child_type else ()
    may_be_heard = scopes.queue is not None or any(one.listeners for one in chain(core.route, below))
    return core.snapshot(slot) if may_be_heard else _UNHEARD


def _written(core: Core, slot: Slot, previous: Any) -> list[Notice]:
    core.touch()
    if slot.form is Form.MAP:
        core.route[-1].era = None
    return [] if previous is _UNHEARD else [field_notice(core, slot, previous)]


def _rehome(core: Core, slot: Slot, old: Sequence[Any], placed: Iterable[tuple[Any, Any]]) -> list[Notice]:
    """Tells the children of a field, or of a part of it, of their places. Old ones that are not placed leave."""
    keys: dict[Core, Any] = {node._core: key for key, node in placed}
    left = [node._core for node in old if node._core not in keys]
    came = [child for child in keys if child.slot is None]
    renamed = [child for child, key in keys.items() if child.slot and slot.key_text(key) != child.key_text]
    has_root = core.root is not None
    notices: list[Notice] = []
    for child in left:
        notices += Notice(Events.REMOVED, child.route, core, slot), Notice(Events.REMOVED_FROM_PARENT, (child,))
        subtree = child.move(None, None, None)
        notices += (Notice(Events.REMOVED_FROM_ROOT, (one,)) for one in subtree if has_root)
    for child in renamed:
        child.key = keys[child]
        notices.append(Notice(Events.NAME_CHANGED, (child,)))
    for child in came:
        subtree = child.move(core, slot, keys[child])
        notices.append(Notice(Events.ADDED_TO_PARENT, (child,)))
        notices += (Notice(Events.ADDED_TO_ROOT, (one,)) for one in subtree if has_root)
        notices.append(Notice(Events.ADDED, child.route, core, slot))
    core.route[-1].era = None
    core.outdate(slot, left + renamed + came)
    return notices
