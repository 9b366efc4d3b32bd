"""Lines up two sequences of numbers, so that as many of the new as possible lie in long stretches of the old."""

import numpy as np
from numpy.typing import NDArray

from polyglot.runtime.columns import NULL, Integers

MIX = np.uint64(0x9E3779B97F4A7C15)
_MOST_SEARCHED = 2**22
"""Past this many differing elements only the common start and end are found, to bound the memory."""


def align(old: Integers, new: Integers) -> NDArray[np.int64]:
    """For each of the new, its position in the old or `NULL`. No position is given twice.

    An element that changed in place is paired with its old self, so that what points at it need not change.
    """
    shared = min(len(old), len(new))
    head = _equal_count(old[:shared], new[:shared])
    tail = _equal_count(old[::-1][: shared - head], new[::-1][: shared - head])
    pairs = np.full(len(new), NULL, np.int64)
    pairs[:head] = np.arange(head)
    pairs[len(new) - tail :] = np.arange(len(old) - tail, len(old))
    old_rest, new_rest = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old_rest) and len(new_rest):
        found = _Middle(old_rest, new_rest).align()
        pairs[head : len(new) - tail] = np.where(found == NULL, NULL, found + head)
    return pairs


def _equal_count(old: Integers, new: Integers) -> int:
    differs = old != new
    return int(differs.argmax()) if differs.any() else len(old)


class _Middle:
    def __init__(self, old: Integers, new: Integers) -> None:
        self.old, self.new = old, new
        self.pairs = np.full(len(new), NULL, np.int64)
        self.used = np.zeros(len(old), np.bool_)

    def align(self) -> NDArray[np.int64]:
        if max(len(self.old), len(self.new)) <= _MOST_SEARCHED:
            # Wide windows first: they tell apart values that repeat, and a long stretch is worth more than a stray.
            for width in (16, 1):
                self.anchor(width)
                self.extend(self.old, self.new, self.pairs, self.used, equal=True)
                self.extend_backwards()
        self.extend(self.old, self.new, self.pairs, self.used, equal=False)
        return self.pairs

    def anchor(self, width: int) -> None:
        """Pairs the starts of windows that occur once on each side."""
        if min(len(self.old), len(self.new)) >= width:
            (old_keys, old_at), (new_keys, new_at) = _single_windows(self.old, width), _single_windows(self.new, width)
            _, in_old, in_new = np.intersect1d(old_keys, new_keys, assume_unique=True, return_indices=True)
            _claim(self.pairs, self.used, new_at[in_new], old_at[in_old])

    def extend_backwards(self) -> None:
        last = len(self.old) - 1
        mirrored = np.where(self.pairs == NULL, NULL, last - self.pairs)[::-1]
        self.extend(self.old[::-1], self.new[::-1], mirrored, self.used[::-1], equal=True)
        self.pairs = np.where(mirrored == NULL, NULL, last - mirrored)[::-1].copy()

    @staticmethod
    def extend(old: Integers, new: Integers, pairs: NDArray[np.int64], used: NDArray[np.bool_], *, equal: bool) -> None:
        """Carries each stretch on over the unpaired elements after it, until one is taken or, with `equal`, differs."""
        rows = np.arange(len(new))
        anchors = np.maximum.accumulate(np.where(pairs != NULL, rows, NULL))
        wanted = rows + np.where(anchors == NULL, 0, pairs[anchors] - anchors)
        clipped = np.minimum(wanted, len(old) - 1)
        blocked = (wanted != clipped) | used[clipped] | (equal & (old[clipped] != new))
        open_ = np.maximum.accumulate(np.where(blocked & (pairs == NULL), rows, NULL)) <= anchors
        _claim(pairs, used, rows[open_], clipped[open_])


def _claim(pairs: NDArray[np.int64], used: NDArray[np.bool_], rows: Integers, wanted: Integers) -> None:
    free = (pairs[rows] == NULL) & ~used[wanted]
    granted, firsts = np.unique(wanted[free], return_index=True)
    pairs[rows[free][firsts]] = granted
    used[granted] = True


def _single_windows(values: Integers, width: int) -> tuple[Integers, Integers]:
    """The hashes of the windows that occur once, and where each starts."""
    hashes, span = values.astype(np.uint64), 1
    while span < width:
        mixed = hashes[:-span] * MIX
        hashes, span = (mixed ^ mixed >> 29) + hashes[span:], span * 2
    keys, starts, counts = np.unique(hashes, return_index=True, return_counts=True)
    return keys[counts == 1], starts[counts == 1]
