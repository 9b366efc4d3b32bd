"""Nodes as documents."""

from typing import Any

from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core, gathered
from polyglot.runtime.saving.catalog import Audience
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.composites import at
from polyglot.runtime.saving.documents import Document, Record, Symbol


def envelope(node: Any, writing: Writing) -> Record:
    core = node._core
    data = Record()
    for slot in slots_for(core, writing.audience):
        data[slot.name] = at(slot.name, field_document, core, slot, writing)
    return Record(type=Symbol(core.shape.name), data=data)


def field_document(core: Core, slot: Slot, writing: Writing) -> Document:
    if not slot.child_type:
        return slot.codec.write(core.values[slot.index], writing)
    children = children_for(core, slot, writing.audience)
    if slot.form is Form.SINGLE:
        return envelope(children[0].node, writing) if children else None
    return gathered(slot, [(one.key_text, at(one.key_text, envelope, one.node, writing)) for one in children])


def slots_for(core: Core, audience: Audience) -> list[Slot]:
    wanted = audience.fields[core.shape.name]
    return [slot for slot in core.shape.slots if slot.name in wanted]


def children_for(core: Core, slot: Slot, audience: Audience) -> list[Core]:
    return [child for child in core.children(slot) if audience.has_type(child.shape.name)]
