"""Makes a package's text section."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from msgspec import Struct

from polyglot.ir.limits import MAX_PACKAGE_SIZE, max_text_use
from polyglot.runtime.columns import Integers, Items, starts_of
from polyglot.runtime.errors import PackageError, Reason


class TextPool(Struct, frozen=True, eq=False):
    data: bytes
    spans: Sequence[tuple[Integers, Integers]]
    """For each column, where each row's text starts in `data`, and its length."""


def pool_text(columns: Sequence[Items], other_bytes: int) -> TextPool:
    """Each string once, in order of first use, whatever form the columns have. `other_bytes` is the file's rest."""
    candidates = [""]
    picks = []
    for column in columns:
        used, codes = first_uses(column)
        picks.append(codes + len(candidates))
        candidates += used
    first_seen: dict[str, int] = {}
    firsts = np.fromiter(map(first_seen.setdefault, candidates, count()), np.int32, len(candidates))
    numbers = (np.cumsum(firsts == np.arange(len(firsts)), dtype=np.int32) - 1)[firsts]
    data, lengths = _joined(list(first_seen)[1:])
    starts, lengths = np.concatenate(([0], starts_of(lengths + 1))), np.concatenate(([0], lengths))
    rows = [numbers[pick] for pick in picks]
    pool = TextPool(data, [(starts[row], lengths[row]) for row in rows])
    use = sum(int(sizes.sum()) for _, sizes in pool.spans)
    if use <= max_text_use(other_bytes + len(data)):
        return pool
    if use > MAX_PACKAGE_SIZE:
        raise PackageError(Reason.SIZE, f"the package's strings add up to {use} bytes, which is over the limit")
    return _unshared(columns, pool)


def first_uses(column: Items) -> tuple[Sequence[str], Integers]:
    """The entries of `distinct` that rows use, in order of first use, and each row's position among them."""
    rows = np.arange(len(column), dtype=np.int32)
    if len(column.distinct) == len(rows) and np.array_equal(column.codes, rows):
        return column.distinct, rows
    scratch = np.empty(len(column.distinct), np.int32)
    scratch[column.codes] = len(rows)
    np.minimum.at(scratch, column.codes, rows)
    used = column.codes[scratch[column.codes] == rows]
    scratch[used] = rows[: len(used)]
    return list(map(column.distinct.__getitem__, used.tolist())), scratch[column.codes]


def _joined(texts: list[str]) -> tuple[bytes, Integers]:
    """The texts, each followed by a zero byte, and their lengths in bytes."""
    data = "\0".join([*texts, ""]).encode()
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
    if len(ends) == len(texts):
        return data, np.diff(ends, prepend=-1) - 1
    return data, np.fromiter(map(len, map(str.encode, texts)), np.int64, len(texts))


def _unshared(columns: Sequence[Items], shared: TextPool) -> TextPool:
    """For long strings that are used so often that readers would refuse the package."""
    spans = []
    position = 0
    for _, lengths in shared.spans:
        sizes = lengths + (lengths > 0)
        spans.append((starts_of(sizes) + position, lengths))
        position += int(sizes.sum())
    return TextPool(_joined([text for column in columns for text in column.tolist() if text])[0], spans)
