"""A node's arrays and maps, as a `list` and a `dict` behave. Each method that changes one is a single write."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, MutableSequence
from typing import Any, Self, SupportsIndex, overload

from polyglot.runtime import paths
from polyglot.runtime.model import writes
from polyglot.runtime.model.events import Binding, Events, Listener
from polyglot.runtime.model.scopes import check_guards
from polyglot.runtime.model.shapes import Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.owning import Converter
from polyglot.runtime.saving.errors import MisfitError, Refusal
from polyglot.runtime.saving.scalars import NameCodec
from polyglot.runtime.values import Name
from polyglot.runtime.views import View


class Observed:
    """A window on one field of one node."""

    __slots__ = ("_core", "_slot")

    def __init__(self, core: Core, slot: Slot) -> None:
        self._core = core
        self._slot = slot

    def bind(self, name: str, listener: Listener, *, immediate: bool = False) -> Binding:
        """Hears `Added` or `Removed` for the children of this collection alone."""
        if name not in (Events.ADDED, Events.REMOVED):
            raise ValueError(f"a collection sends Added and Removed; for '{name}', bind its node")
        return Binding(self._core, name, self._slot, listener, bool(immediate))

    def __len__(self) -> int:
        return len(self._core.values[self._slot.index])

    def __eq__(self, other: object) -> bool:
        return bool(self._ordered() == (other._ordered() if isinstance(other, Observed) else other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self._ordered())

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is an ordinary list or dict."""
        held = self._core.snapshot(self._slot)
        return type(held), (held,)

    def _ordered(self) -> Any:
        return self._core.held(self._slot)


class ObservedList[T](Observed, MutableSequence[T]):
    __slots__ = ()

    @property
    def _items(self) -> list[T]:
        items: list[T] = self._core.values[self._slot.index]
        return items

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        return self._items[index]

    @overload
    def __setitem__(self, index: int, value: T) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[T]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        if isinstance(index, slice) and index.step not in (None, 1):
            self._rewrite(lambda items: operator.setitem(items, index, value))
        else:
            self._splice(index, list(value) if isinstance(index, slice) else [value])

    def __delitem__(self, index: int | slice) -> None:
        if isinstance(index, slice) and index.step not in (None, 1):
            self._rewrite(lambda items: operator.delitem(items, index))
        else:
            self._splice(index, [])

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def insert(self, index: int, value: T) -> None:
        self._splice(slice(index, index), [value])

    def extend(self, values: Iterable[T]) -> None:
        items = list(values)
        self._splice(slice(len(self), None), items)

    def clear(self) -> None:
        self._splice(slice(None), [])

    def reverse(self) -> None:
        self._rewrite(list.reverse)

    def sort(self, *, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        self._rewrite(lambda items: items.sort(key=key, reverse=reverse))

    def copy(self) -> list[T]:
        return self._items.copy()

    def __imul__(self, times: SupportsIndex) -> Self:
        self._splice(slice(None), self._items * times)
        return self

    def __mul__(self, times: SupportsIndex) -> list[T]:
        return self._items * times

    __rmul__ = __mul__

    def __add__(self, other: Iterable[T]) -> list[T]:
        return [*self._items, *other]

    def __radd__(self, other: Iterable[T]) -> list[T]:
        return [*other, *self._items]

    def _splice(self, index: int | slice, items: list[T]) -> None:
        if isinstance(index, slice):
            start, stop, _ = index.indices(len(self))
        elif -len(self) <= (start := operator.index(index)) < len(self):
            start, stop = start % len(self), start % len(self) + 1
        else:
            raise IndexError(f"{self._core.place(self._slot)} has no index {index}")
        writes.splice(self._core, self._slot, start, max(start, stop), items)

    def _rewrite(self, change: Callable[[list[Any]], object]) -> None:
        items = self.copy()
        change(items)
        self._splice(slice(None), items)


class ObservedMap[K, V](Observed, MutableMapping[K, V]):
    """It is in key order."""

    __slots__ = ()

    def __getitem__(self, key: K) -> V:
        item: V = self._core.values[self._slot.index][self._as_key(key)]
        return item

    def __iter__(self) -> Iterator[K]:
        keys: Iterator[K] = iter(self._ordered())
        return keys

    def __reversed__(self) -> Iterator[K]:
        keys: Iterator[K] = reversed(self._ordered())
        return keys

    def __setitem__(self, key: K, value: V) -> None:
        writes.edit(self._core, self._slot, [], {key: value})

    def __delitem__(self, key: K) -> None:
        if key not in self:
            raise KeyError(key)
        writes.edit(self._core, self._slot, [self._as_key(key)], {})

    def update(self, other: Any = (), /, **more: V) -> None:
        writes.edit(self._core, self._slot, [], dict(other, **more))

    def setdefault(self, key: K, default: Any = None, /) -> V:
        """Gives what is stored, which for a struct is a copy."""
        if key not in self:
            self[key] = default
        return self.get(key, default)

    def popitem(self) -> tuple[K, V]:
        for key in reversed(self):
            return key, self.pop(key)
        raise KeyError("the map is empty")

    def clear(self) -> None:
        writes.assign(self._core, self._slot, {})

    def copy(self) -> dict[K, V]:
        return dict(self._ordered())

    def fill(self, views: Iterable[View]) -> None:
        """Replaces all with objects of a package, such as a table's rows, each under the last part of its path."""
        core, slot = self._core, self._slot
        rows = [(paths.path_of(view) or "", Converter().convert(view)) for view in views]
        check_guards(core, slot)
        try:
            entries = {slot.keys.parse_key(path.rpartition("/")[2]): row for path, row in rows}
        except MisfitError as misfit:
            raise misfit.refusal(Refusal.BAD_KEY, core.place(slot)) from None
        if len(entries) < len(rows):
            raise core.refusal(Refusal.BAD_KEY, slot, "two of the paths end alike")
        writes.assign(core, slot, entries)

    def __ior__(self, other: Mapping[K, V] | Iterable[tuple[K, V]]) -> Self:
        self.update(other)
        return self

    def __or__(self, other: Mapping[K, V]) -> dict[K, V]:
        return self.copy() | {self._as_key(key): item for key, item in other.items()}

    def __ror__(self, other: Mapping[K, V]) -> dict[K, V]:
        return {self._as_key(key): item for key, item in other.items()} | self.copy()

    def _as_key(self, key: K) -> Any:
        return Name(key) if isinstance(self._slot.keys, NameCodec) and isinstance(key, str) else key
