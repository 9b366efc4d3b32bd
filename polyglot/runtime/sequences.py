"""Sequences and mappings that read a package's elements as they are asked for."""

import operator
import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from polyglot.runtime.scanning import Gather, Scan

if TYPE_CHECKING:
    from polyglot.runtime.memory import Memory
    from polyglot.runtime.readers import Reader

BATCH = 16
"""So many elements cost less to read at once than one by one. An array no longer than this is read as a tuple."""
_WORTH_A_SCAN = 96
_SCAN_STEP = 512


class _LazyTuple[T](Sequence[T]):
    """Compares and hashes as the tuple of its elements would."""

    __slots__ = ()

    def _element(self, index: int) -> T:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        try:
            chosen = range(len(self))[index]
        except IndexError:
            raise IndexError(f"index {index} is out of range for {len(self)} elements") from None
        return self._element(chosen) if isinstance(chosen, int) else tuple(map(self._element, chosen))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, tuple | _LazyTuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"<{len(self)} elements: {reprlib.repr(self[:7])}>"


class ArrayView[T](_LazyTuple[T]):
    """Elements that lie `stride` bytes apart."""

    __slots__ = ("_at", "_count", "_item", "_memory", "_stride")

    def __init__(self, memory: Memory, at: int, count: int, item: Reader, stride: int = 0) -> None:
        self._memory = memory
        self._at = at
        self._count = count
        self._item = item
        self._stride = stride or item.size

    def __len__(self) -> int:
        return self._count

    def _element(self, index: int) -> T:
        element: T = self._item.read(self._memory, self._at + index * self._stride)
        return element

    def __iter__(self) -> Iterator[T]:
        if self._stride != self._item.size:
            return map(self._element, range(self._count))
        if self._count >= _WORTH_A_SCAN and self._item.gather and not self._item.is_container:
            return chain.from_iterable(self._scan(self._item.gather))
        return chain.from_iterable(map(self._batch, range(0, self._count, BATCH)))

    def _scan(self, gather: Gather) -> Iterator[Iterable[T]]:
        """What the loop reads of the first few elements tells the scan what to read ahead."""
        scan, stride = Scan(self._memory), self._stride
        yield self._batch(0)
        end, step = self._at + self._count * stride, _SCAN_STEP * stride
        for start in range(self._at + BATCH * stride, end, step):
            yield gather(scan, np.arange(start, min(start + step, end), stride, dtype=np.int64))

    def _batch(self, first: int) -> tuple[T, ...]:
        return self._item.read_many(self._memory, self._at + first * self._stride, min(BATCH, self._count - first))


class NumberArrayView(ArrayView[Any]):
    """Numbers, which `numpy.asarray` takes without a copy."""

    __slots__ = ()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        numbers = np.frombuffer(self._memory.buffer, f"<{self._item.code}", self._count, self._at)
        return np.array(numbers, dtype, copy=copy)


class ChainView[T](_LazyTuple[T]):
    """Several sequences, one after another."""

    __slots__ = ("_parts", "_starts")

    def __init__(self, parts: Sequence[Sequence[T]]) -> None:
        self._parts = parts
        self._starts = list(accumulate(map(len, parts), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def _element(self, index: int) -> T:
        part = bisect_right(self._starts, index) - 1
        return self._parts[part][index - self._starts[part]]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._parts)


class MapView[K, V](Mapping[K, V]):
    """A map, in the order of its keys. Finding a key is a binary search."""

    __slots__ = ("_keys", "_values")

    def __init__(self, keys: ArrayView[Any], values: ArrayView[V]) -> None:
        self._keys = keys
        self._values = values

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __getitem__(self, key: K) -> V:
        keys, rank = self._keys, self._keys._item.rank
        try:
            index = bisect_left(range(len(keys)), rank(key), key=lambda row: rank(keys._element(row)))
        except TypeError:
            raise KeyError(key) from None
        if index == len(keys) or keys._element(index) != key:
            raise KeyError(key)
        return self._values._element(index)

    def items(self) -> ItemsView[K, V]:
        return _Items(self)

    def values(self) -> ValuesView[V]:
        return _Values(self)

    def __repr__(self) -> str:
        return f"<{len(self)} entries: {reprlib.repr(dict(zip(self._keys[:5], self._values[:5], strict=True)))}>"


class _Items[K, V](ItemsView[K, V]):
    """Unlike its base, it does not search for each key."""

    __slots__ = ()
    _mapping: MapView[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        return zip(self._mapping._keys, self._mapping._values, strict=True)


class _Values[V](ValuesView[V]):
    __slots__ = ()
    _mapping: MapView[Any, V]

    def __iter__(self) -> Iterator[V]:
        return iter(self._mapping._values)
