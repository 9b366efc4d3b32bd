"""A program's writes: each is judged whole before anything changes."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from polyglot.runtime.model import changes
from polyglot.runtime.model.events import Notice, send
from polyglot.runtime.model.scopes import check_guards
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import MAX_DEPTH, Core, keyed
from polyglot.runtime.saving.codec import Codec
from polyglot.runtime.saving.composites import in_key_order
from polyglot.runtime.saving.errors import MisfitError, Refusal

_KEY = re.compile(r"[A-Za-z0-9_-]+")


def key_fault(keys: Iterable[object]) -> str | None:
    for key in keys:
        if isinstance(key, str) and not _KEY.fullmatch(key):
            return f"the key {str(key)!r:.80} must be one or more of A-Z, a-z, 0-9, _ and -"
    return None


def assign(core: Core, slot: Slot, value: Any) -> None:
    if slot.strict:
        raise core.refusal(Refusal.STRICT, slot, "a strict child is never replaced")
    check_guards(core, slot)
    send(replace(core, slot, value))


def replace(core: Core, slot: Slot, value: Any) -> list[Notice]:
    """Passes all guards."""
    if slot.form is Form.MAP:
        if not isinstance(value, Mapping):
            raise core.refusal(Refusal.WRONG_TYPE, slot, f"a mapping is expected, not {type(value).__name__}")
        value = _keys_checked(core, slot, value)
    elif slot.form is Form.LIST:
        if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
            raise core.refusal(Refusal.WRONG_TYPE, slot, f"a sequence is expected, not {type(value).__name__}")
        value = list(value)
    if slot.child_type:
        _check_children(core, slot, (node for _, node in keyed(slot, value)), core.children(slot))
    else:
        value = stored(core, slot, slot.codec, value)
    return changes.replace(core, slot, value)


def splice(core: Core, slot: Slot, start: int, stop: int, items: list[Any]) -> None:
    check_guards(core, slot)
    if slot.child_type:
        _check_children(core, slot, items, [node._core for node in core.values[slot.index][start:stop]])
    else:
        items = [stored(core, slot, slot.item, item) for item in items]
    send(changes.splice(core, slot, start, stop, items))


def edit(core: Core, slot: Slot, removed: list[Any], put: Mapping[Any, Any]) -> None:
    check_guards(core, slot)
    put, held = _keys_checked(core, slot, put), core.values[slot.index]
    if slot.child_type:
        _check_children(core, slot, put.values(), [held[key]._core for key in put if key in held])
    else:
        put = {key: stored(core, slot, slot.item, item) for key, item in put.items()}
    send(changes.edit(core, slot, removed, put))


def stored(core: Core, slot: Slot, codec: Codec, value: object) -> Any:
    try:
        return codec.store(value)
    except MisfitError as misfit:
        raise misfit.refusal(Refusal.WRONG_TYPE, core.place(slot)) from None
    except RecursionError:
        raise core.refusal(Refusal.WRONG_TYPE, slot, "the value holds itself, or is nested too deeply") from None


def _keys_checked(core: Core, slot: Slot, entries: Mapping[Any, Any]) -> dict[Any, Any]:
    if fault := key_fault(entries):
        raise core.refusal(Refusal.BAD_KEY, slot, fault)
    checked = {stored(core, slot, slot.keys, key): item for key, item in entries.items()}
    if len(checked) < len(entries):
        raise core.refusal(Refusal.BAD_KEY, slot, "two keys mean the same")
    return in_key_order(slot.keys, checked)


def _check_children(core: Core, slot: Slot, nodes: Iterable[Any], replaced: Collection[Core]) -> None:
    """`replaced` are the children whose places the write takes, and which may therefore come again."""
    free, seen = set(replaced), set()
    for node in nodes:
        child: Core = stored(core, slot, slot.item, node)._core
        if child in seen or (child.slot and child not in free):
            fault = f"is at {child.place()} already" if child.slot else "is given twice"
            raise core.refusal(Refusal.HAS_PARENT, slot, f"this {child.shape.name} {fault}; remove or copy it first")
        seen.add(child)
        if child in free:
            continue
        if child is core.route[-1]:
            raise core.refusal(Refusal.CYCLE, slot, "a node cannot hold itself or an ancestor")
        if child.shape.is_root:
            raise core.refusal(Refusal.ROOT, slot, f"a {child.shape.name} is a root, and cannot be a child")
        if len(core.route) + child.height() > MAX_DEPTH:
            raise core.refusal(Refusal.DEPTH, slot, f"a path has at most {MAX_DEPTH} nodes")
