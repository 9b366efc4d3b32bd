"""Splits delimited text that has no quotes with NumPy, so that a cell that repeats never becomes a Python object."""

import numpy as np

from polyglot.runtime.columns import Integers, Items

_WORD = 8
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)


def bare_columns(text: str, separator: str, most_cells: int) -> list[Items] | None:
    """What `columns_of` gives for the same rows; None unless the text is plain and its rows are equally long."""
    if not separator.isascii() or any(mark in text for mark in '"\r\0'):
        return None
    data = text.removesuffix("\n").encode() + b"\n" + bytes(_WORD)
    width, height = data.count(separator.encode(), 0, data.index(b"\n")) + 1, data.count(b"\n")
    if width * height > most_cells or data.count(separator.encode()) != (width - 1) * height:
        return None
    raw = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero((raw == ord(separator)) | (raw == ord("\n")))
    if not (raw[ends[width - 1 :: width]] == ord("\n")).all():
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    columns = [_column(data, starts[column::width], ends[column::width]) for column in range(width)]
    while columns and len(columns[-1].distinct) == 1:
        columns.pop()
    return columns


def _column(data: bytes, starts: Integers, ends: Integers) -> Items:
    """A cell of up to eight bytes is told from the others as one number."""
    sizes = ends - starts
    words = np.ndarray((len(data) - _WORD + 1,), "<u8", data, strides=(1,))
    keys = words[starts] & _MASKS[np.where(sizes > _WORD, 0, sizes)]
    short, codes = np.unique(np.concatenate([np.zeros(1, np.uint64), keys]), return_inverse=True)
    distinct = b"\n".join(short.astype("<u8").view("S8").tolist()).decode().split("\n")
    codes = codes[1:].astype(np.int32)
    long = np.flatnonzero(sizes > _WORD)
    known: dict[bytes, int] = {}
    spans = zip(starts[long].tolist(), ends[long].tolist(), strict=True)
    codes[long] = [known.setdefault(data[start:end], len(distinct) + len(known)) for start, end in spans]
    return Items(distinct + [cell.decode() for cell in known], codes)
