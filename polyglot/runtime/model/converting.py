"""Views of model types to nodes."""

from typing import Any

from polyglot.collector import without_collection
from polyglot.runtime.bindings import fields_of
from polyglot.runtime.model import making
from polyglot.runtime.model.tree import MAX_DEPTH, Core, gathered, keyed
from polyglot.runtime.owning import Converter
from polyglot.runtime.saving.errors import ModelError, Refusal
from polyglot.runtime.views import View


@without_collection()
def convert(view: View, made: dict[Any, Any]) -> Any:
    """`made` is a converter's record of the objects so far, so a node is one object however it is reached."""
    values = Converter()
    fresh: list[Core] = []

    def node_of(one: View, above: tuple[View, ...]) -> Any:
        identity = (one._memory, one._at, type(one))
        if identity in made:
            return made[identity]
        kind: Any = one._object_class()
        if one in above:
            raise ModelError(Refusal.CYCLE, f"a {kind.__name__} in the package holds itself")
        if len(above) >= MAX_DEPTH:
            raise ModelError(Refusal.DEPTH, f"a {kind.__name__} in the package is more than {MAX_DEPTH} nodes deep")
        shape, given = kind._shape(), {}
        for slot, attribute in zip(shape.slots, fields_of(type(one)), strict=True):
            held = getattr(one, attribute)
            if slot.child_type:
                held = gathered(slot, [(key, node_of(child, (*above, one))) for key, child in keyed(slot, held)])
            given[slot.attribute] = held if slot.child_type else values.convert(held)
        core, _ = making.construct(shape, given)
        fresh.append(core)
        made[identity] = core.node
        return core.node

    node = node_of(view, ())
    making.run_hooks("loaded", fresh)
    if fresh:
        node._core.take_changed()
    return node
