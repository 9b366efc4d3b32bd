"""Makes a package's text section."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from polyglot.ir.limits import MAX_PACKAGE_SIZE, max_text_use
from polyglot.runtime.columns import Integers, Items, starts_of
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.texts import TextIndex, Texts


class TextPool(Struct, frozen=True, eq=False):
    data: NDArray[np.uint8]
    spans: Sequence[tuple[Integers, Integers]]
    """For each column, where each row's text starts in `data`, and its length."""


def pool_text(columns: Sequence[Items], other_bytes: int) -> TextPool:
    """Each string once, in order of first use, whatever form the columns have. `other_bytes` is the file's rest."""
    parts = [Texts.of([""])]
    picks = []
    count = 1
    for column in columns:
        used, codes = first_uses(column)
        picks.append(codes + count)
        parts.append(used)
        count += len(used)
    candidates = Texts.join(parts)
    firsts = TextIndex(candidates).firsts
    is_first = firsts == np.arange(count, dtype=np.int32)
    numbers = (np.cumsum(is_first, dtype=np.int32) - 1)[firsts]
    kept = candidates.take(np.flatnonzero(is_first))
    # The empty string is not stored.
    data, starts = kept.content[1:], np.maximum(kept.starts - 1, 0)
    rows = [numbers[pick] for pick in picks]
    pool = TextPool(data, [(starts[row], kept.lengths[row]) for row in rows])
    use = sum(int(sizes.sum()) for _, sizes in pool.spans)
    if use <= max_text_use(other_bytes + len(data)):
        return pool
    if use > MAX_PACKAGE_SIZE:
        raise PackageError(Reason.SIZE, f"the package's strings add up to {use} bytes, which is over the limit")
    return _unshared(columns, pool)


def first_uses(column: Items) -> tuple[Texts, Integers]:
    """The entries of `distinct` that rows use, in order of first use, and each row's position among them."""
    rows = np.arange(len(column), dtype=np.int32)
    if column.is_plain:
        return column.texts(), rows
    scratch = np.empty(len(column.distinct), np.int32)
    scratch[column.codes] = len(rows)
    np.minimum.at(scratch, column.codes, rows)
    used = column.codes[scratch[column.codes] == rows]
    scratch[used] = rows[: len(used)]
    return Items(column.distinct, used).texts(), scratch[column.codes]


def _unshared(columns: Sequence[Items], shared: TextPool) -> TextPool:
    """For long strings that are used so often that readers would refuse the package."""
    spans = []
    position = 0
    for _, lengths in shared.spans:
        sizes = lengths + (lengths > 0)
        spans.append((starts_of(sizes) + position, lengths))
        position += int(sizes.sum())
    return TextPool(Texts.of([text for column in columns for text in column.tolist() if text]).content, spans)
