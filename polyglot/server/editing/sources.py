"""Files of objects, as texts that give loose values and take other ones. None of them ever changes."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Self

from polyglot.diagnostics import Location
from polyglot.project.settings import Table
from polyglot.server.editing import json_text
from polyglot.server.editing.errors import EditError
from polyglot.sources import lenient, locating, splitting
from polyglot.sources.batches import list_paths
from polyglot.sources.lenient import Loose, Node
from polyglot.sources.reading import read_table
from polyglot.sources.tables.formats import is_workbook
from polyglot.sources.values import Converter
from polyglot.unsaved import UNSAVED, absolute

type Trees = Mapping[int, tuple[str, Loose]]
"""By row: its struct, and what it is to hold."""

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")


class Source(ABC):
    def __init__(self, converter: Converter, file: Path, content: bytes, table: Table | None = None) -> None:
        self.converter = converter
        self.file = file
        self.content = content
        self.table = table

    @property
    def read_only(self) -> bool:
        return is_workbook(self.file)

    @cached_property
    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise EditError(f"{self.file.name}: {locating.NOT_UTF8}") from None

    def encoded(self, text: str) -> bytes:
        try:
            return BOM_UTF8 * self.content.startswith(BOM_UTF8) + text.encode()
        except UnicodeEncodeError:
            raise EditError("this text has half of a surrogate pair, which is no character") from None

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate(map(len, _LINE.findall(self.text + "\n")), initial=0))

    def offset(self, location: Location) -> int:
        line = min(max(location.line, 1), len(self.line_starts))
        return self.line_starts[line - 1] + max(location.column - 1, 0)

    def keys_at(self, row: int, location: Location) -> tuple[str | int, ...]:
        """The way from the top of a row's tree to a place in it, as far as that is known."""
        return ()

    @abstractmethod
    def row_at(self, location: Location) -> int | None: ...

    @abstractmethod
    def read(self, row: int, struct: str) -> Loose: ...

    @abstractmethod
    def write(self, trees: Trees) -> bytes: ...


class ObjectFile(Source):
    """Its one row is 0."""

    def row_at(self, location: Location) -> int:
        return 0

    def keys_at(self, row: int, location: Location) -> tuple[str | int, ...]:
        return _keys_at(self._node, self.offset(location))

    def read(self, row: int, struct: str) -> Loose:
        return self._node.value

    def write(self, trees: Trees) -> bytes:
        return self.encoded(json_text.patched(self.text, trees[0][1]))

    @cached_property
    def _node(self) -> Node:
        return _parsed(self.file, self.text)


class TableSource(Source):
    table: Table
    _next: Self | None = None

    def holding(self, content: bytes) -> Self:
        """The same table with other content. An edit asks for its result again and again, so the last is kept."""
        if content == self.content:
            return self
        if self._next is None or self._next.content != content:
            self._next = type(self)(self.converter, self.file, content, self.table)
        return self._next

    @cached_property
    def paths(self) -> dict[int, str]:
        """Of the rows that are objects, in order."""
        with UNSAVED.set({absolute(self.file): self.content}):
            batches = read_table(self.converter, self.table).batches
        pairs = (zip(batch.rows.tolist(), list_paths(batch.paths), strict=True) for batch in batches)
        return dict(sorted(pair for some in pairs for pair in some))

    @abstractmethod
    def with_row(self, struct: str, like: int | None = None) -> tuple[TableSource, int]:
        """With one more row at the end, blank or a copy, and its number."""

    @abstractmethod
    def without_row(self, row: int) -> bytes: ...


class JsonTable(TableSource):
    def row_at(self, location: Location) -> int | None:
        offset = self.offset(location)
        row = bisect_right(self._spans, offset, key=lambda span: span[0]) - 1
        return row if row >= 0 and offset < self._spans[row][1] else None

    def keys_at(self, row: int, location: Location) -> tuple[str | int, ...]:
        keys = _keys_at(_parsed(self.file, self._row(row)), self.offset(location) - self._spans[row][0])
        return (*(self.table.columns.get(str(key), key) for key in keys[:1]), *keys[1:])

    def read(self, row: int, struct: str) -> Loose:
        return _renamed(_parsed(self.file, self._row(row)).value, self.table.columns)

    def write(self, trees: Trees) -> bytes:
        splices = ((*self._spans[row], self._patched(self._row(row), tree)) for row, (_, tree) in trees.items())
        return self.encoded(json_text.spliced(self.text, splices))

    def _patched(self, text: str, tree: Loose) -> str:
        """A key that the row has already keeps its spelling."""
        columns = self.table.columns
        keys = [*columns, *(str(key.value) for key in _parsed(self.file, text).keys)] if columns else []
        return json_text.patched(text, _renamed(tree, {columns.get(key, key): key for key in keys}))

    def with_row(self, struct: str, like: int | None = None) -> tuple[TableSource, int]:
        blank = {self.table.type_column: struct} if self.table.type_column else {}
        row, text = json_text.dumps(blank) if like is None else self._row(like), self.text
        if self._is_array:
            text = json_text.spliced(text, json_text.insertion(text, self._array, len(self._spans), [row]))
        else:
            end = json_text.line_end(text)
            text += end * (text[-1:] not in "\r\n") + row + end
        return self.holding(self.encoded(text)), len(self._spans)

    def without_row(self, row: int) -> bytes:
        if self._is_array:
            return self.encoded(json_text.spliced(self.text, json_text.removal(self.text, self._array, row, row + 1)))
        line = bisect_right(self.line_starts, self._spans[row][0])
        return self.encoded(self.text[: self.line_starts[line - 1]] + self.text[self.line_starts[line] :])

    @property
    def _is_array(self) -> bool:
        return self.file.suffix.lower() == ".json"

    @property
    def _array(self) -> Node:
        """With its rows left unparsed."""
        if not self._spans:
            return _parsed(self.file, self.text)
        return Node([], 0, len(self.text), [Node(None, *span) for span in self._spans])

    def _row(self, row: int) -> str:
        return self.text[slice(*self._spans[row])]

    @cached_property
    def _spans(self) -> list[splitting.Span]:
        """In characters."""
        data = self.text.encode()
        splitter = splitting.LenientArray(data) if self._is_array else splitting.Lines(data)
        try:
            bounds = splitter.bounds((0, len(data)))
        except lenient.JsonError as error:
            raise EditError(f"{self.file.name}: {error}") from None
        spans, done, end = [], 0, 0
        for first, last in bounds:
            start = end + len(data[done:first].decode())
            done, end = last, start + len(data[first:last].decode())
            spans.append((start, end))
        return spans


def _parsed(file: Path, text: str) -> Node:
    try:
        return lenient.parse_located(text)
    except lenient.JsonError as error:
        raise EditError(f"{file.name}: {error}") from None


def _keys_at(node: Node, offset: int) -> tuple[str | int, ...]:
    for position, child in enumerate(node.children):
        if child.start <= offset < child.end:
            return (str(node.keys[position].value) if node.keys else position, *_keys_at(child, offset))
    return ()


def _renamed(tree: Loose, names: Mapping[str, str]) -> Loose:
    return {names.get(key, key): item for key, item in tree.items()} if names and isinstance(tree, dict) else tree
