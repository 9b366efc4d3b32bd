"""The content hash. Nodes keep their hashes and collections their sums, and a write drops only those above it."""

from collections.abc import Iterable

from xxhash import xxh64_intdigest

from polyglot.collector import without_collection
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.model.writing_documents import children_for, field_document, slots_for
from polyglot.runtime.saving.catalog import Audience
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.composites import at
from polyglot.runtime.saving.documents import Record, Symbol, encode
from polyglot.runtime.saving.errors import Refusal, judging

_SPAN = 2**64


class Sum:
    """Of one collection, for one audience."""

    def __init__(self, children: Iterable[Core]) -> None:
        self.total = 0
        self.terms: dict[Core, int] = {}
        self.stale = set(children)
        """Children that came, left, moved or changed."""

    def outgrown(self) -> bool:
        """Whether it is better dropped: it keeps the children that left alive until the next hash."""
        return len(self.stale) > 2 * len(self.terms) + 64


def audience_of(core: Core, groups: Iterable[str]) -> Audience:
    audience = core.shape.catalog.audience(groups)
    if not audience.has_type(core.shape.name):
        raise core.refusal(Refusal.VALUE, None, f"this audience does not have the type {core.shape.name}")
    return audience


def content_hash(core: Core, audience: Audience) -> int:
    with judging(core.place()), without_collection():
        return node_hash(core, audience)


def node_hash(core: Core, audience: Audience) -> int:
    if audience not in core.hashes:
        data, writing = Record(), Writing(audience)
        for slot in slots_for(core, audience):
            if slot.child_type:
                data[slot.name] = at(slot.name, field_sum, core, slot, audience)
            else:
                data[slot.name] = at(slot.name, field_document, core, slot, writing)
        core.hashes[audience] = xxh64_intdigest(encode(Record(type=Symbol(core.shape.name), data=data)))
    return core.hashes[audience]


def field_sum(core: Core, slot: Slot, audience: Audience) -> int:
    """The integer that stands for a child field."""
    if slot.form is Form.SINGLE:
        return sum(node_hash(child, audience) for child in children_for(core, slot, audience))
    sums = core.sums.setdefault(slot, {})
    kept = sums.get(audience) or sums.setdefault(audience, Sum(core.children(slot)))
    for child in list(kept.stale):
        term = None
        if child.slot is slot and child.route[1] is core:
            if audience.has_type(child.shape.name):
                term = _term(child, child.key_text, audience)
            elif slot.form is Form.LIST:
                # The audience counts the later children otherwise than the array does.
                del sums[audience]
                shown = enumerate(children_for(core, slot, audience))
                return sum(_term(one, str(index), audience) for index, one in shown) % _SPAN
        kept.total -= kept.terms.pop(child, 0)
        if term is not None:
            kept.terms[child] = term
            kept.total += term
        kept.stale.remove(child)
    return kept.total % _SPAN


def _term(child: Core, key: str, audience: Audience) -> int:
    child_hash: int = at(key, node_hash, child, audience)
    return xxh64_intdigest(child_hash.to_bytes(8, "little") + key.encode())
