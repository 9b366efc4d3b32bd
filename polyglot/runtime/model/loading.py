"""Loading and resetting: a draft of every change is made first, and only a whole draft is applied."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any

from msgspec import Struct

from polyglot.runtime.model import changes, making
from polyglot.runtime.model.events import Notice, send
from polyglot.runtime.model.shapes import Form, Shape, Slot, shape_of
from polyglot.runtime.model.tree import MAX_DEPTH, Core, gathered, keyed
from polyglot.runtime.model.writes import key_fault
from polyglot.runtime.model.writing_documents import field_document
from polyglot.runtime.objects import Object
from polyglot.runtime.saving.catalog import Catalog
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.composites import StructCodec, at, by_key, in_key_order
from polyglot.runtime.saving.documents import Document
from polyglot.runtime.saving.errors import MisfitError


class _Draft(Struct):
    core: Core
    fields: list[tuple[Slot, Any]]
    """What each is to hold, with drafts in place of children."""
    runs_hooks: bool = False
    is_new: bool = False

    def apply(self) -> list[Notice]:
        notices = []
        for slot, held in self.fields:
            if not slot.child_type:
                notices += changes.replace(self.core, slot, held)
                continue
            children: list[tuple[Any, _Draft]] = list(keyed(slot, held))
            for _, child in children:
                if child.is_new:
                    child.apply_silently()
            notices += changes.replace(self.core, slot, gathered(slot, [(key, one.core.node) for key, one in children]))
            for _, child in children:
                if not child.is_new:
                    notices += child.apply()
        return notices

    def apply_silently(self) -> None:
        self.apply()
        self.core.take_changed()

    def hooked(self) -> Iterator[Core]:
        """Children first."""
        for slot, held in self.fields:
            for _, child in keyed(slot, held) if slot.child_type else ():
                yield from child.hooked()
        if self.runs_hooks:
            yield self.core

    def carry_out(self, hook: making.Hook) -> None:
        try:
            if self.is_new:
                self.apply_silently()
            else:
                send(self.apply())
        finally:
            making.run_hooks(hook, self.hooked())
        if self.is_new:
            self.core.take_changed()


class _Mode(Enum):
    """What becomes of a field that the document lacks."""

    PATCH = auto()
    WHOLE = auto()
    """It gets its initial value."""
    NEW = auto()
    """It has its initial value."""


class _Place:
    """A node that is being loaded."""

    def __init__(self, core: Core, mode: _Mode, above: _Place | None = None) -> None:
        self.core = core
        self.mode = mode
        self.above = above
        self.depth: int = above.depth + 1 if above else len(core.route)

    @cached_property
    def initial(self) -> Core:
        """The node that `from_bytes` would load in this one's place: its parent's hooks may have had a say."""
        core = self.core
        twin = self.above.initial.child(core.slot, core.key) if self.above and core.slot else None
        return twin if twin and twin.shape.name == core.shape.name else making.create(core.shape)

    def draft(self, data: Document, *, is_given: bool = True) -> _Draft:
        shape, fields = self.core.shape, []
        given = shape.names.given(data)
        for slot in shape.slots:
            if slot.name in given:
                fields.append((slot, at(slot.name, self._field, slot, given[slot.name], is_given)))
            elif self.mode is _Mode.WHOLE and not slot.field.transient:
                document = field_document(self.initial, slot, Writing(shape.catalog.everyone))
                fields.append((slot, at(slot.name, self._field, slot, document, False)))
        return _Draft(self.core, fields, runs_hooks=is_given)

    def _field(self, slot: Slot, document: Document, is_given: bool) -> Any:
        if slot.form is Form.MAP:
            entries = by_key(slot.keys, document)
            if fault := key_fault(entries):
                raise MisfitError(fault)
            if slot.child_type:
                return self._map(slot, entries, is_given)
        if not slot.child_type:
            if self.mode is _Mode.PATCH and isinstance(slot.codec, StructCodec):
                return slot.codec.store(slot.codec.read(document, [], self.core.values[slot.index]))
            return slot.codec.store(slot.codec.read(document, []))
        if slot.form is Form.LIST:
            return self._list(slot, document, is_given)
        if document is None and not slot.strict:
            return None
        return self._child(slot, self.core.child(slot, None), document, is_given)

    def _map(self, slot: Slot, entries: dict[Any, Document], is_given: bool) -> dict[Any, _Draft]:
        drafts = {}
        if self.mode is _Mode.PATCH:
            drafts = {one.key: _Draft(one, []) for one in self.core.children(slot) if one.key not in entries}
        for key, document in entries.items():
            if document is not None or self.mode is not _Mode.PATCH:
                old = self.core.child(slot, key)
                drafts[key] = at(slot.key_text(key), self._child, slot, old, document, is_given)
        return in_key_order(slot.keys, drafts)

    def _list(self, slot: Slot, document: Document, is_given: bool) -> list[_Draft]:
        if not isinstance(document, list):
            raise MisfitError("a list is expected here")
        old, is_patch = self.core.children(slot), self.mode is _Mode.PATCH
        drafts: dict[Core, _Draft] = {}
        for item in document:
            index = len(drafts)
            if is_patch and isinstance(item, list):
                if len(item) != 2:
                    raise MisfitError("a run of children is two numbers")
                found = [_Draft(one, []) for one in _run(old, *item)]
            else:
                there = self.core.child(slot, index)
                if is_patch and isinstance(item, dict) and "from" in item and item.get("new") is not True:
                    [there] = _run(old, item["from"], 1)
                found = [at(index, self._child, slot, there, item, is_given)]
            drafts.update((one.core, one) for one in found)
            if len(drafts) < index + len(found):
                raise MisfitError("a child is used twice")
        return list(drafts.values())

    def _child(self, slot: Slot, old: Core | None, document: Document, is_given: bool) -> _Draft:
        catalog = self.core.shape.catalog
        if self.mode is _Mode.PATCH and isinstance(document, dict) and document.get("new") is True:
            old = None
        name, data = catalog.open_envelope(document, slot.child_type, old.shape.name if old else slot.child_type)
        if old and old.shape.name == name:
            return _Place(old, self.mode, self).draft(data, is_given=is_given)
        if slot.strict:
            raise MisfitError("a strict child is never replaced")
        return _new(shape_of(catalog, name), data, self, is_given=is_given)


def _run(old: list[Core], start: Document, count: Document) -> list[Core]:
    if not (type(start) is int and type(count) is int and 0 <= start <= start + count <= len(old)):
        raise MisfitError("the patch names a child that the array does not have")
    return old[start : start + count]


def _new(shape: Shape, data: Document, above: _Place | None, *, is_given: bool = True) -> _Draft:
    if above and shape.is_root:
        raise MisfitError(f"a {shape.name} is a root, and cannot be a child")
    core = making.create(shape)
    if above and above.depth + core.height() > MAX_DEPTH:
        raise MisfitError(f"a path has at most {MAX_DEPTH} nodes")
    draft = _Place(core, _Mode.NEW, above).draft(data, is_given=is_given)
    draft.is_new = True
    return draft


def prepare(node: Any, data: Document, *, patch: bool) -> Callable[[], None]:
    """Raises `MisfitError`. What it returns makes the changes, sends their events and runs the hooks."""
    draft = _Place(node._core, _Mode.PATCH if patch else _Mode.WHOLE).draft(data)
    return lambda: draft.carry_out("loaded")


def prepare_new(catalog: Catalog, name: str, data: Document) -> tuple[Object, Callable[[], None]]:
    draft = _new(shape_of(catalog, name), data, None)
    return draft.core.node, lambda: draft.carry_out("loaded")


def reset(core: Core) -> None:
    def draft(one: Core) -> _Draft:
        fields = [
            (slot, draft(one.children(slot)[0]) if slot.strict else making.default_of(slot)) for slot in one.shape.slots
        ]
        return _Draft(one, fields, runs_hooks=True)

    draft(core).carry_out("init")
