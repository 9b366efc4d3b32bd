"""Events, their listeners, and the order of delivery."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct
from msgspec.structs import astuple

from polyglot.runtime.model.scopes import in_use, opened_by, scopes
from polyglot.runtime.model.shapes import Slot
from polyglot.runtime.model.tree import Core

if TYPE_CHECKING:
    from polyglot.runtime.model.node import Node

_AFTER_THIS_NODE, _AT_ONCE = 1, 2


class Events(StrEnum):
    """The names of the events that every node has."""

    ADDED = "Added"
    REMOVED = "Removed"
    ADDED_TO_PARENT = "AddedToParent"
    REMOVED_FROM_PARENT = "RemovedFromParent"
    ADDED_TO_ROOT = "AddedToRoot"
    REMOVED_FROM_ROOT = "RemovedFromRoot"
    NAME_CHANGED = "NameChanged"
    CHANGED = "Changed"


class Event(Struct, eq=False):
    name: str
    target: Node
    """The node that it happened to."""
    current: Node
    """The node whose listener is running."""
    field: str | None
    previous: Any
    value: Any
    """This and `previous` are None without `event-storage`."""
    _stop: int = 0

    def stop(self) -> None:
        """Ends the event after the listeners of `current`."""
        self._stop = self._stop or _AFTER_THIS_NODE

    def stop_now(self) -> None:
        self._stop = _AT_ONCE


type Listener = Callable[[Event], object]


class Bound:
    """One node's bindings for one name, in the order of binding."""

    __slots__ = ("bindings", "snapshot")

    def __init__(self) -> None:
        self.bindings: dict[Binding, None] = {}
        self.snapshot: tuple[Binding, ...] = ()
        """What deliveries go through, so that listeners may bind and unbind. It is emptied when they do."""

    def take_snapshot(self) -> tuple[Binding, ...]:
        self.snapshot = tuple(self.bindings)
        return self.snapshot


class Binding:
    """A bound listener. It stays bound until `unbind`, or until the end of a `with` block on it."""

    __slots__ = ("_core", "_immediate", "_listener", "_name", "_slot")

    def __init__(self, core: Core, name: str, slot: Slot | None, listener: Listener, immediate: bool) -> None:
        if not callable(listener):
            raise TypeError(f"a listener is a function of the event, not {listener!r}")
        self._core = core
        self._name = name
        self._slot = slot
        self._listener: Listener | None = listener
        self._immediate = immediate
        bound = core.listeners.setdefault(name, Bound())
        bound.bindings[self], bound.snapshot = None, ()

    def unbind(self) -> None:
        if self._listener is not None:
            self._listener = None
            bound = self._core.listeners[self._name]
            del bound.bindings[self]
            bound.snapshot = ()
            if not bound.bindings:
                del self._core.listeners[self._name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unbind()


class Notice(Struct, gc=False):
    """An event that is yet to be delivered."""

    name: str
    route: tuple[Core, ...]
    """The target first."""
    owner: Core | None = None
    slot: Slot | None = None
    """With `owner`, the field whose own bindings hear it."""
    is_public: bool = True
    """Whether bindings by name hear it."""
    field: str | None = None
    previous: Any = None
    value: Any = None


def field_notice(core: Core, slot: Slot, previous: Any) -> Notice:
    event = slot.event
    route = core.route if event.bubbles else (core,)
    stored = (previous, core.snapshot(slot)) if event.storage else ()
    return Notice(event.name, route, core, slot, slot.field.event is not None, slot.name, *stored)


def deliver(
    immediate: bool | None,
    name: str,
    route: tuple[Core, ...],
    owner: Core | None,
    slot: Slot | None,
    is_public: bool,
    field: str | None,
    previous: Any,
    value: Any,
) -> Exception | None:
    """To all listeners, or to those that are or are not `immediate`. Returns the first exception.

    It takes the parts of a `Notice`, so that the commonest write need not make one.
    """
    failure = None
    for core in route:
        if name not in core.listeners:
            continue
        bound = core.listeners[name]
        event = Event(name, route[0].node, core.node, field, previous, value)
        for binding in bound.snapshot or bound.take_snapshot():
            hears = is_public if binding._slot is None else binding._slot is slot and core is owner
            listener = binding._listener
            if hears and listener is not None and (immediate is None or immediate is binding._immediate):
                try:
                    listener(event)
                except Exception as error:
                    failure = error if failure is None else failure
                if event._stop == _AT_ONCE:
                    break
        if event._stop:
            break
    return failure


def send(notices: Iterable[Notice]) -> None:
    """All that one write has to send."""
    queue = scopes.queue
    if queue is None:
        _raise_first(_deliver_all(notices, None))
    else:
        _raise_first(_deliver_all(_queued(notices, queue), True))


@contextmanager
def deferred() -> Iterator[None]:
    """Only `immediate` listeners run inside it. The others hear its events, in order, when the outermost one ends."""
    if scopes.queue is not None:
        yield
        return
    queue = scopes.queue = []
    in_use.append(None)
    try:
        yield
    finally:
        in_use.pop()
        scopes.queue = None
        failures = _deliver_all(queue, False)
    _raise_first(failures)


def _queued(notices: Iterable[Notice], queue: list[Notice]) -> Iterator[Notice]:
    for notice in notices:
        queue.append(notice)
        yield notice


def _deliver_all(notices: Iterable[Notice], immediate: bool | None) -> list[Exception]:
    if scopes.opener is not None:
        with opened_by(None):
            return _deliver_all(notices, immediate)
    return [failure for notice in notices if (failure := deliver(immediate, *astuple(notice))) is not None]


def _raise_first(failures: list[Exception]) -> None:
    if failures:
        raise failures[0]
