"""Finds the line and column of a value in JSON text."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location
from polyglot.sources.batches import Entry, FieldPath, Place, Written
from polyglot.sources.lenient import Node
from polyglot.sources.names import fold

type Aliases = Mapping[str, frozenset[str]]
"""The other names, folded, by which a field of some name may be written."""

NOT_UTF8 = "this file is not UTF-8 text; save it as UTF-8"

_LINE_END = re.compile(r"\r\n?|\n")


def aliases_of(schema: ir.Schema, renames: Mapping[str, str] = frozendict()) -> Aliases:
    """`renames` is a table's `columns`."""
    aliases: dict[str, frozenset[str]] = {}
    for struct in schema.structs:
        for field in struct.fields:
            if others := [*field.aliases, *(key for key, name in renames.items() if fold(name) == fold(field.name))]:
                aliases[field.name] = aliases.get(field.name, frozenset()) | set(map(fold, others))
    return aliases


class Document:
    """The text of a file."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self._lines: dict[int, str] = {}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def place(self, offset: int, length: int = 1) -> Place:
        index = bisect_right(self._starts, offset) - 1
        start = self._starts[index]
        # A whole table may be one line, so its diagnostics share one copy.
        if index not in self._lines:
            end = self._starts[index + 1] if index + 1 < len(self._starts) else len(self.text)
            self._lines[index] = self.text[start:end].rstrip("\r\n")
        return Place(Location(self.file, index + 1, offset - start + 1, length), self._lines[index])

    def error(self, message: str, offset: int, length: int = 1) -> Diagnostic:
        return self.place(offset, length).diagnostic(message)


def not_utf8(file: str, error: UnicodeDecodeError) -> Diagnostic:
    before = error.object[: error.start].decode()
    place = Place(Document(file, before).place(len(before)).location)
    return place.diagnostic(NOT_UTF8)


def find(node: Node, path: FieldPath, aliases: Aliases) -> Node:
    """The value that a path leads to, or else the nearest that was written."""
    for index, step in enumerate(path):
        found: Node | None = None
        if isinstance(step, str):
            found = _field(node, step, aliases.get(step, frozenset()))
        elif isinstance(step, int):
            found = node.children[step] if step < len(node.children) else None
        elif matches := [position for position, key in enumerate(node.keys) if key.value == step.key]:
            if isinstance(step, Written):
                position = matches[min(step.occurrence, len(matches) - 1)]
                found = node.keys[position] if index == len(path) - 1 else node.children[position]
            else:
                found = node.children[matches[0]]
        elif isinstance(step, Entry) and step.position < len(node.children):
            found = node.children[step.position]
        if found is None:
            break
        node = found
    return node


def _field(node: Node, name: str, aliases: frozenset[str]) -> Node | None:
    members = {str(key.value): child for key, child in zip(node.keys[::-1], node.children[::-1], strict=False)}
    if name in members:
        return members[name]
    spellings = aliases | {fold(name)}
    for key in reversed(members):
        if fold(key) in spellings:
            return members[key]
    return _field(members["parent"], name, aliases) if "parent" in members else None
