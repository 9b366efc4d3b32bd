"""Cuts a JSON Lines file or a JSON array into the texts of its rows."""

import re
from collections.abc import Buffer, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import msgspec
import numpy as np
from msgspec import Raw
from numpy.typing import NDArray

from polyglot.sources.decoding import NOT_STANDARD
from polyglot.sources.lenient import JsonError
from polyglot.sources.listing import LargeFile

PIECE_SIZE = 1 << 18
"""Bytes that are decoded at a time: few enough for their objects to stay in the processor's cache."""

_GAP = rb"(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+"
_SKIP = re.compile(_GAP, re.DOTALL)
_BRACKET = re.compile(
    rb'(?:[^"\[\]{}/]++|"(?:[^"\\\r\n]++|\\.)*+"|//[^\r\n]*+|/\*.*?\*/|["/])*+(?:[\[\]{}]|\Z)', re.DOTALL
)
_WINDOW = 1 << 13
_LINE_END = re.compile(rb"([\r\n])")
_LINE = re.compile(rb"[^\r\n]+")
_OPENING = re.compile(rb'\s*\[\s*(\{\s*"[^"\\]*")')
_ELEMENTS = msgspec.json.Decoder(list[Raw])

type Data = bytes | LargeFile
type Span = tuple[int, int]


class Splitter(Protocol):
    """The file is cut into pieces, and each piece into rows, by whichever process gets it."""

    def pieces(self) -> list[Span]: ...

    def rows(self, piece: Span) -> Sequence[Buffer] | None:
        """None if the piece turns out not to be whole rows."""

    def bounds(self, piece: Span) -> list[Span]:
        """Where in the file each row of a piece lies."""


class Lines:
    """JSON Lines. Blank lines and lines that are only a comment hold no row."""

    def __init__(self, data: Data) -> None:
        self._data = data

    def pieces(self) -> list[Span]:
        return list(pairwise([0, *_cuts(self._data, _LINE_END), len(self._data)]))

    def rows(self, piece: Span) -> list[bytes]:
        text = self._data[piece[0] : piece[1]]
        lines = text.splitlines() if b"\r" in text else text.split(b"\n")
        return [line for line in lines if line[:1] == b"{" or not _SKIP.fullmatch(line)]

    def bounds(self, piece: Span) -> list[Span]:
        first, last = piece
        lines = _LINE.finditer(self._data[first:last])
        return [(first + line.start(), first + line.end()) for line in lines if not _SKIP.fullmatch(line[0])]


class StandardArray:
    """An array of standard JSON, cut where the opening of its first row comes again after `},`.

    That is a guess. But the first piece starts at a row, and a piece that starts at a row and decodes ends at one.
    """

    def __init__(self, data: Data) -> None:
        self._data = data

    def pieces(self) -> list[Span]:
        opening, tail = _OPENING.match(self._data[:_WINDOW]), self._data[-_WINDOW:]
        if opening is None or not tail.rstrip().endswith(b"]"):
            return [(0, 0)]
        commas = _cuts(self._data, re.compile(rb"\}\s*(,)\s*" + re.escape(opening[1])))
        closer = len(self._data) - len(tail) + tail.rindex(b"]")
        return [(start + 1, end) for start, end in pairwise([opening.start(1) - 1, *commas, closer])]

    def array(self, piece: Span) -> bytes:
        return b"[%b]" % self._data[piece[0] : piece[1]]

    def rows(self, piece: Span) -> list[Raw] | None:
        try:
            return _ELEMENTS.decode(self.array(piece)) or None
        except NOT_STANDARD:
            return None

    def bounds(self, piece: Span) -> list[Span]:
        spans = []
        text, end = self._data[piece[0] : piece[1]], 0
        for row in map(bytes, self.rows(piece) or ()):
            end = text.find(row, end) + len(row)
            spans.append((piece[0] + end - len(row), piece[0] + end))
        return spans


def _cuts(data: Data, boundary: re.Pattern[bytes]) -> list[int]:
    """Where the pattern's group lies, about once a piece."""
    cuts = []
    start = PIECE_SIZE
    while start < len(data):
        if found := boundary.search(data[start : start + _WINDOW]):
            cuts.append(start + found.start(1))
        start += PIECE_SIZE if found else _WINDOW - _WINDOW // 16
    return cuts


class LenientArray:
    """Any array, cut by counting brackets. `pieces` raises `JsonError` with an offset in bytes."""

    def __init__(self, data: Data) -> None:
        self._data = data[:]

    def pieces(self) -> list[Span]:
        starts = self._spans[:, 0]
        cuts = starts[np.flatnonzero(np.diff(starts // PIECE_SIZE)) + 1].tolist()
        return list(pairwise([0, *cuts, len(self._data)]))

    def rows(self, piece: Span) -> list[bytes]:
        return [self._data[start:end] for start, end in self.bounds(piece)]

    def bounds(self, piece: Span) -> list[Span]:
        first, last = np.searchsorted(self._spans[:, 0], piece)
        return [(start, end) for start, end in self._spans[first:last].tolist()]

    @cached_property
    def _spans(self) -> NDArray[np.int64]:
        data = self._data
        first = self._skip(0)
        if data[first : first + 1] != b"[":
            raise JsonError("expected '[': a .json table is an array of objects, and a .jsonl table one a line", first)
        bounds: list[int] = []
        at = self._skip(first + 1)
        while data[at : at + 1] == b"{":
            bounds += at, self._row_end(at)
            at = self._skip(bounds[-1])
            if data[at : at + 1] == b",":
                at = self._skip(at + 1)
        if at == len(data):
            raise JsonError("this '[' is never closed", first)
        if data[at : at + 1] != b"]":
            raise JsonError("expected a row's '{' or the table's ']'", at)
        if (end := self._skip(at + 1)) < len(data):
            raise JsonError("expected the end of the text after the table's ']'", end)
        return np.array(bounds, np.int64).reshape(-1, 2)

    def _skip(self, at: int) -> int:
        gap = _SKIP.match(self._data, at)
        return gap.end() if gap else at

    def _row_end(self, start: int) -> int:
        depth = 0
        for bracket in _BRACKET.finditer(self._data, start):
            depth += 1 if self._data[bracket.end() - 1] in b"[{" else -1
            if depth == 0:
                if bracket[0].endswith(b"}"):
                    return bracket.end()
                break
        raise UnclosedRowError("this '{' is never closed", start)


class UnclosedRowError(JsonError):
    """A row's brackets do not balance. Parsing from its start tells more exactly where."""
