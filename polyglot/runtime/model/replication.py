"""A snapshot and then deltas, as bytes that any transport can carry."""

from collections.abc import Buffer, Iterable
from typing import Any

from msgspec import Struct

from polyglot.collector import without_collection
from polyglot.runtime.model.hashing import audience_of, field_sum, node_hash
from polyglot.runtime.model.node import Node
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core, gathered
from polyglot.runtime.model.writing_documents import children_for, field_document, slots_for
from polyglot.runtime.saving import saves
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.documents import Document, Record, Symbol, encode, pack, unpack
from polyglot.runtime.saving.errors import ModelError, Refusal, judging


class _Children(Struct, frozen=True):
    total: int
    each: list[_Sent]


class _Sent(Struct, frozen=True):
    """A node as it was sent."""

    core: Core
    key: Any
    hash: int
    fields: dict[Slot, Any]
    """A document, or `_Children`."""

    def data(self) -> Record:
        return Record(
            (slot.name, gathered(slot, [(slot.key_text(one.key), one.envelope()) for one in sent.each]))
            if slot.child_type
            else (slot.name, sent)
            for slot, sent in self.fields.items()
        )

    def envelope(self, **first: Document) -> Record:
        return Record(first, type=Symbol(self.core.shape.name), data=self.data())


class Replicator:
    """Tells replicas of a node, as the audience of these groups may see it."""

    @without_collection()
    def __init__(self, node: Node, groups: Iterable[str] = ()) -> None:
        self._audience = audience_of(node._core, groups)
        self._writing = Writing(self._audience)
        with judging(node._core.place()):
            self._sent = self._note(node._core)

    @without_collection()
    def snapshot(self) -> bytes:
        """All that has been sent: the node as it was at the last delta. Later deltas follow on from it."""
        with judging(self._sent.core.place()):
            return pack(self._sent.envelope(hash=self._sent.hash))

    def delta(self) -> bytes | None:
        """What has changed since the last one, or None if nothing has."""
        before = self._sent
        with judging(before.core.place()):
            if node_hash(before.core, self._audience) == before.hash:
                return None
            after, data = self._update(before)
            message = pack(Record(base=before.hash, hash=after.hash, data=data))
        self._sent = after
        return message

    def _note(self, core: Core) -> _Sent:
        audience, fields = self._audience, {}
        for slot in slots_for(core, audience):
            fields[slot] = (
                _Children(field_sum(core, slot, audience), list(map(self._note, children_for(core, slot, audience))))
                if slot.child_type
                else field_document(core, slot, self._writing)
            )
        return _Sent(core, core.key, node_hash(core, audience), fields)

    def _update(self, before: _Sent) -> tuple[_Sent, Record]:
        core, fields, data = before.core, dict(before.fields), Record()
        now = node_hash(core, self._audience)
        for slot, sent in before.fields.items() if now != before.hash else ():
            if not slot.child_type:
                document = field_document(core, slot, self._writing)
                if encode(document) != encode(sent):
                    fields[slot] = data[slot.name] = document
            elif (total := field_sum(core, slot, self._audience)) != sent.total:
                compare = self._list if slot.form is Form.LIST else self._keyed
                each, data[slot.name] = compare(slot, sent.each, children_for(core, slot, self._audience))
                fields[slot] = _Children(total, each)
        return _Sent(core, core.key, now, fields), data

    def _keyed(self, slot: Slot, before: list[_Sent], children: list[Core]) -> tuple[list[_Sent], Document]:
        """A map, or a single child."""
        gone = {one.key: one for one in before}
        each, listed = [], {}
        for child in children:
            sent = gone.pop(child.key, None)
            if sent is None or sent.core is not child:
                sent = self._note(child)
                listed[child.key] = sent.envelope(new=True)
            elif sent.hash != node_hash(child, self._audience) or slot.key_text(sent.key) != child.key_text:
                sent, data = self._update(sent)
                listed[child.key] = Record(data=data)
            each.append(sent)
        if slot.form is Form.SINGLE:
            return each, listed.get(None)
        return each, {slot.key_text(key): listed.get(key) for key in sorted([*listed, *gone], key=slot.keys.rank)}

    def _list(self, slot: Slot, before: list[_Sent], children: list[Core]) -> tuple[list[_Sent], Document]:
        indexes = {one.core: index for index, one in enumerate(before)}
        each: list[_Sent] = []
        listed: list[Document] = []
        for child in children:
            index = indexes.get(child)
            if index is None:
                sent = self._note(child)
                listed.append(sent.envelope(new=True))
            elif (sent := before[index]).hash != node_hash(child, self._audience):
                sent, data = self._update(sent)
                listed.append(Record({"from": index}, data=data))
            elif listed and isinstance(listed[-1], list) and sum(listed[-1]) == index:
                listed[-1][1] += 1
            else:
                listed.append([index, 1])
            each.append(sent)
        return each, listed


class Replica:
    """Makes a node follow a `Replicator`, in any language. The node sends its own events."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.hash: int | None = None
        """That of the last message applied."""

    def apply(self, message: Buffer) -> None:
        """A snapshot or a delta. One that is refused changes nothing."""
        document = unpack(message)
        is_delta = isinstance(document, dict) and "base" in document
        numbers = [document.get("hash"), document.get("base", 0)] if isinstance(document, dict) else [None]
        if not all(type(number) is int and number >= 0 for number in numbers):
            raise ModelError(Refusal.VALUE, "this is neither a snapshot nor a delta")
        if is_delta and document["base"] != self.hash:
            raise ModelError(Refusal.OUT_OF_STEP, "this delta does not follow the last message: take a new snapshot")
        finish = saves.prepare(self.node, document, patch=is_delta)
        self.hash = document["hash"]
        finish()
