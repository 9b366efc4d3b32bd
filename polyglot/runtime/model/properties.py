"""A node's fields as attributes."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Never, Protocol
from warnings import deprecated

from polyglot.runtime.model import writes
from polyglot.runtime.model.collections import Observed, ObservedList, ObservedMap
from polyglot.runtime.model.events import deliver
from polyglot.runtime.model.scopes import in_use
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.saving.scalars import IntegerCodec


class Property[Get, Set = Get](Protocol):
    """To a type checker, a field of a node. It is read as `Get`, and assigned a `Set`."""

    def __get__(self, node: object, owner: type, /) -> Get: ...
    def __set__(self, node: object, value: Set, /) -> None: ...


class DeprecatedProperty[Get, Set = Get](Protocol):
    @deprecated("The schema marks this field as deprecated.")
    def __get__(self, node: object, owner: type, /) -> Get: ...
    def __set__(self, node: object, value: Set, /) -> None: ...


type Readonly = Never
type ListProperty[T] = Property[ObservedList[T], Iterable[T]]
type MapProperty[K, V] = Property[ObservedMap[K, V], Mapping[K, V]]


class Initial:
    """Stands for a field in a model's class until the first node is made."""

    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make


def initial(value: object = None, *, make: Callable[[], object] | None = None) -> Any:
    """In the body of a model's class, a field's default. `make` is for one whose class may be defined further down."""
    return Initial(make or (lambda: value))


def property_of(slot: Slot) -> property:
    index, window = slot.index, ObservedList if slot.form is Form.LIST else ObservedMap

    def get(node: Any) -> Any:
        return node._core.values[index]

    def get_collection(node: Any) -> Any:
        return window(node._core, slot)

    def set_(node: Any, value: Any) -> None:
        # `+=` assigns the collection to itself, after it has made its one write.
        if not (isinstance(value, Observed) and value._core is node._core and value._slot is slot):
            writes.assign(node._core, slot, value)

    if slot.form is not Form.SINGLE:
        return property(get_collection, set_)
    return property(get, set_ if slot.child_type or slot.field.readonly else _quick_setter(slot))


def _quick_setter(slot: Slot) -> Callable[[Any, Any], None]:
    """Does what `writes.assign` does for a single value, in a few calls, and leaves every unusual case to it."""
    index, codec, same, field = slot.index, slot.codec, slot.codec.same, slot.name
    name, bubbles, storage, is_public = slot.event.name, slot.event.bubbles, slot.event.storage, bool(slot.field.event)
    # The commonest values are judged here, without a call. For other types the range is empty.
    least, greatest = (codec.least, codec.greatest) if isinstance(codec, IntegerCodec) else (1, 0)

    def set_(node: Any, value: Any) -> None:
        core: Core = node._core
        if in_use or core.guarded:
            writes.assign(core, slot, value)
            return
        previous = core.values[index]
        if type(value) is int and least <= value <= greatest:
            if value == previous:
                return
        else:
            value = writes.stored(core, slot, codec, value)
            if same(previous, value):
                return
        core.values[index] = value
        if core.hashes or not core.changed:
            core.touch()
        if bubbles or core.listeners:
            if not storage:
                previous = value = None
            route = core.route if bubbles else (core,)
            if (failure := deliver(None, name, route, core, slot, is_public, field, previous, value)) is not None:
                raise failure

    return set_
