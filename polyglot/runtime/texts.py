"""Many strings in one buffer, hashed and compared by NumPy. A dict would miss the processor's cache for each one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

type _Integers = NDArray[np.integer[Any]]

_BLOCK = 32
"""Bytes that are fetched at once."""
_MASKS = (np.tri(_BLOCK + 1, _BLOCK, -1, np.uint8) * np.uint8(255)).view(np.uint64)
"""For each length, the bytes of a block that count."""
_FACTORS = np.array([0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x85EBCA77C2B2AE63], np.uint64)
_STRIDE = 1 << 13
"""Strings that are worked on at a time."""


class Texts(Sequence[str]):
    """`data` is each string in UTF-8 with a zero byte after it, and then a block of padding."""

    def __init__(self, data: NDArray[np.uint8], lengths: _Integers) -> None:
        self.data = data
        self.lengths = lengths

    @classmethod
    def of(cls, strings: Sequence[str]) -> Texts:
        """Raises `TypeError` if one is no string."""
        if isinstance(strings, Texts):
            return strings
        data = np.frombuffer("\0".join(strings).encode() + bytes(bool(strings) + _BLOCK), np.uint8)
        ends: _Integers = (data[:-_BLOCK] == 0).nonzero()[0].astype(np.int32 if len(data) < 2**31 else np.int64)
        if len(ends) > len(strings):
            return Texts(data, np.fromiter(map(len, map(str.encode, strings)), np.int32, len(strings)))
        ends[1:] -= ends[:-1] + 1
        return Texts(data, ends)

    @classmethod
    def join(cls, parts: Sequence[Texts]) -> Texts:
        """The result has its hashes, so the process that joins parts first does that work."""
        data = np.concatenate([*(part.content for part in parts), np.zeros(_BLOCK, np.uint8)])
        joined = Texts(data, np.concatenate([part.lengths for part in parts]))
        hashed = parts if any("hashes" in vars(part) for part in parts) else [joined]
        joined.hashes = np.concatenate([part.hashes for part in hashed])
        return joined

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in ("data", "lengths", "hashes")}

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return self.strings[index]
        start = self.starts[index]
        return str(self.data[start : start + self.lengths[index]].data, "utf-8")

    @property
    def content(self) -> NDArray[np.uint8]:
        return self.data[:-_BLOCK]

    @cached_property
    def starts(self) -> _Integers:
        sizes = self.lengths + 1
        starts: _Integers = np.cumsum(sizes, dtype=np.int64)
        starts -= sizes
        return starts

    @cached_property
    def strings(self) -> list[str]:
        strings = str(self.content.data, "utf-8").split("\0")[:-1]
        return strings if len(strings) == len(self) else [self[index] for index in range(len(self))]

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Only for finding candidates: strings with equal hashes are still compared."""
        hashes = np.empty(len(self), np.uint64)
        for first in range(0, len(self), _STRIDE):
            part = slice(first, first + _STRIDE)
            rows, offsets, masks = _blocks(self.lengths[part])
            words = self._fetch(self.starts[part][rows] + offsets) & masks
            words *= _FACTORS
            words ^= words >> 29
            mixed = words @ _FACTORS + offsets.astype(np.uint64)
            mixed *= _FACTORS[0]
            mixed ^= mixed >> 32
            hashes[part] = mixed if isinstance(rows, slice) else np.add.reduceat(mixed, np.flatnonzero(offsets == 0))
        hashes *= _FACTORS[1]
        return hashes

    def take(self, rows: _Integers) -> Texts:
        lengths = self.lengths[rows]
        if (rows[1:] > rows[:-1]).all():
            wanted = np.zeros(len(self) + 1, np.bool_)
            wanted[rows] = wanted[-1] = True
            taken = Texts(self.data[np.repeat(wanted, np.concatenate([self.lengths + 1, [_BLOCK]]))], lengths)
        else:
            owners, offsets, masks = _blocks(lengths + 1)
            content = self._fetch(self.starts[rows][owners] + offsets).view(np.uint8)[masks.view(np.uint8) != 0]
            taken = Texts(np.concatenate([content, np.zeros(_BLOCK, np.uint8)]), lengths)
        if "hashes" in vars(self):
            taken.hashes = self.hashes[rows]
        return taken

    def holds(self, text: str) -> bool:
        """Whether any of the strings has this text in it."""
        return text.encode() in self._bytes

    def equal(self, rows: _Integers, other: Texts, other_rows: _Integers) -> NDArray[np.bool_]:
        """Compares strings in pairs."""
        equal = np.empty(len(rows), np.bool_)
        for first in range(0, len(rows), _STRIDE):
            ours, theirs = rows[first : first + _STRIDE], other_rows[first : first + _STRIDE]
            lengths = self.lengths[ours]
            same = lengths == other.lengths[theirs]
            pairs, offsets, masks = _blocks(lengths * same)
            words = self._fetch(self.starts[ours][pairs] + offsets)
            words ^= other._fetch(other.starts[theirs][pairs] + offsets)
            words &= masks
            if words.any():
                same[np.arange(len(same))[pairs][words.any(axis=1)]] = False
            equal[first : first + _STRIDE] = same
        return equal

    @cached_property
    def _bytes(self) -> bytes:
        return self.data.tobytes()

    def _fetch(self, starts: _Integers) -> NDArray[np.uint64]:
        """A row of four words from each of these places."""
        windows: Any = np.ndarray((len(self.data) - _BLOCK + 1,), f"V{_BLOCK}", self.data, strides=(1,))
        words: NDArray[np.uint64] = windows[starts].view(np.uint64).reshape(-1, _BLOCK // 8)
        return words


def _blocks(lengths: _Integers) -> tuple[_Integers | slice, _Integers, NDArray[np.uint64]]:
    """For each block of these strings, at least one a string: which string, the offset in it, and the mask."""
    if lengths.max(initial=0) <= _BLOCK:
        return slice(None), np.zeros(1, np.int64), _MASKS.take(lengths, axis=0)
    counts = np.maximum(lengths - 1, 0) // _BLOCK + 1
    rows = np.repeat(np.arange(len(lengths)), counts)
    offsets = (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]) * _BLOCK
    return rows, offsets, _MASKS.take(np.minimum(lengths[rows] - offsets, _BLOCK), axis=0)


class TextIndex:
    """A hash table with open addressing, in which all strings take their next step together."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._bits = len(texts).bit_length() + 1
        self._empty = np.int32(len(texts))
        self._slots = np.full(1 << self._bits, self._empty)
        self.firsts = self._search(texts, insert=True)
        """For each string, the position of the first that equals it."""

    def find(self, texts: Texts) -> _Integers:
        """For each of these, the position of the first equal string in the index, or -1."""
        return self._search(texts, insert=False) if len(self._texts) else np.full(len(texts), -1, np.int32)

    def _search(self, texts: Texts, *, insert: bool) -> _Integers:
        found = np.full(len(texts), -1, np.int32)
        for first in range(0, len(texts), 8 * _STRIDE):
            hashes = texts.hashes[first : first + 8 * _STRIDE]
            rows = np.arange(first, first + len(hashes), dtype=np.int32)
            slots = (hashes >> (64 - self._bits)).view(np.int64)
            while len(rows):
                held = self._slots[slots]
                is_empty = held == self._empty
                if insert:
                    np.minimum.at(self._slots, slots[is_empty], rows[is_empty])
                    held = self._slots[slots]
                    done = held == rows
                    found[rows[done]] = rows[done]
                else:
                    done = is_empty
                likely = np.flatnonzero((self._texts.hashes.take(held, mode="clip") == hashes) & ~done)
                hits = likely[texts.equal(rows[likely], self._texts, held[likely])]
                found[rows[hits]] = held[hits]
                done[hits] = True
                left = np.flatnonzero(~done)
                rows, hashes, slots = rows[left], hashes[left], (slots[left] + 1) & (len(self._slots) - 1)
        return found
