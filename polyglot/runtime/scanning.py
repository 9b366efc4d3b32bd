"""Reads ahead, by column, while a program loops over many elements.

A scan notices which fields the loop has read so far, and decodes just those for the next stretch of elements with a
few NumPy calls. The values travel in the views themselves, so nothing stays in memory once the loop has moved on.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from polyglot.runtime.memory import Memory

type Positions = NDArray[np.int64]
type Gather = Callable[[Scan, Positions], Iterable[Any]]

NOTHING_AHEAD = (...,) * 32
"""The values that were read ahead for a view's first properties; an ellipsis where there is none."""
_FEW = 48
"""Fewer views than this are made faster without NumPy."""
_LONG = 128
_MAX_DEPTH = 4


class _Clock:
    """Counts the scans that have begun. A field notes the time whenever it is read the slow way."""

    __slots__ = ("now",)
    now: int


CLOCK = _Clock()
CLOCK.now = 0


class Scan:
    """Each method gives the values of one type at many positions."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.began = CLOCK.now = CLOCK.now + 1
        self._depth = 0
        self._by_position: dict[str, NDArray[Any]] = {}

    def stored(self, positions: Positions, code: str, offset: int = 0) -> NDArray[Any]:
        if code not in self._by_position:
            buffer, dtype = self.memory.buffer, np.dtype(f"<{code}")
            self._by_position[code] = np.ndarray(len(buffer) - dtype.itemsize + 1, dtype, buffer, 0, 1)
        stored: NDArray[Any] = self._by_position[code][offset:][positions]
        return stored

    def numbers(self, positions: Positions, code: str, offset: int = 0) -> Sequence[Any]:
        stored = self.stored(positions, code, offset)
        # Unlike NumPy, `struct` keeps every bit of an f32 NaN.
        return struct.unpack(f"<{len(stored)}f", stored) if code == "f" else stored.tolist()

    def texts(self, positions: Positions) -> list[str]:
        data, starts = self.memory.data, positions + self.stored(positions, "i")
        ends = starts + self.stored(positions, "I", 4)
        if len(starts) > 1 and not np.count_nonzero(starts[1:] - ends[:-1] != 1):
            # They lie one after another, each with its zero byte.
            texts = data[starts[0] : ends[-1]].decode().split("\0")
            if len(texts) == len(starts):
                return texts
        return [data[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def optionals(self, positions: Positions, gather: Gather, flag: int) -> list[Any]:
        flags = self.numbers(positions, "?", flag)
        return [value if present else None for value, present in zip(gather(self, positions), flags, strict=True)]

    def arrays(self, positions: Positions, gather: Gather, item_size: int) -> list[Any]:
        """A long array is left unread."""
        starts, counts = positions + self.stored(positions, "i"), self.stored(positions, "I", 4).astype(np.int64)
        long = np.flatnonzero(counts > _LONG)
        counts[long] = 0
        ends = counts.cumsum()
        places = (starts - (ends - counts) * item_size).repeat(counts)
        places += np.arange(0, len(places) * item_size, item_size)
        items, end = tuple(gather(self, places)), 0
        arrays: list[Any] = [items[end : (end := following)] for following in ends.tolist()]
        for row in long.tolist():
            arrays[row] = ...
        return arrays

    def pointers(self, positions: Positions, struct_id: int | None) -> Iterable[Any]:
        """One view serves all the pointers to a target. Without `struct_id`, each target's tag gives it."""
        offsets = self.stored(positions, "i")
        targets, rows = np.unique((positions + offsets + 1) * (offsets != 0), return_inverse=True)
        views: list[Any] = [None] if len(targets) and not targets[0] else []
        targets = targets[len(views) :]
        if struct_id is not None:
            views += self.structs(targets, struct_id, ahead=False)
        elif len(targets):
            # In order of position, the targets of each type lie together.
            tags = self.stored(targets, "H")
            for start, end in pairwise([0, *(np.flatnonzero(tags[1:] != tags[:-1]) + 1).tolist(), len(tags)]):
                views += self.structs(targets[start:end], tags[start], ahead=False)
        return np.fromiter(views, object, len(views))[rows].tolist()  # type: ignore[no-any-return]

    def structs(self, positions: Positions, struct_id: int, *, ahead: bool = True) -> Iterable[Any]:
        memory, places = self.memory, positions.tolist()
        view, unpack = memory.views[struct_id]
        if len(places) < _FEW:
            return [view(memory, at, NOTHING_AHEAD, *unpack(memory.data, at)) for at in places]
        read_ahead: Iterable[Sequence[Any]] = repeat(NOTHING_AHEAD)
        if ahead and view._properties and self._depth < _MAX_DEPTH:
            self._depth += 1
            columns = [
                field.reader.gather(self, positions + field.offset)
                if field.reader.gather and field.last_read >= self.began
                else repeat(...)
                for field in view._properties
            ]
            read_ahead = zip(*columns, repeat(...), strict=False)
            self._depth -= 1
        numbers = [self.numbers(positions, field.reader.code, field.offset) for field in view._numbers]
        return map(view, repeat(memory), places, read_ahead, *numbers, strict=False)
