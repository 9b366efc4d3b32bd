"""From a path to its object, and back."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter

from msgspec import Struct

from polyglot import ir
from polyglot.runtime import readers
from polyglot.runtime.container import ELEMENT_SIZES, Kind, Section
from polyglot.runtime.lookups import HashTable, find_by_key
from polyglot.runtime.memory import Memory
from polyglot.runtime.views import View

_PLAIN_DECIMAL = re.compile(r"0|-?[1-9][0-9]{0,19}")
_read_text, _read_target = readers.TEXT.read, readers.TARGET.read


class _Key(Struct, frozen=True, gc=False):
    """The field that ends the paths of a run."""

    index_id: int
    reader: readers.Reader
    offset: int


class _Run(Struct, frozen=True, gc=False):
    prefix: str
    objects: range
    """Their positions."""
    naming: _Key | int
    """Their key, or else the number of the first."""


class Paths:
    def __init__(self, memory: Memory) -> None:
        image = memory.image
        self.objects = [section for section in image.sections if section.kind == Kind.OBJECTS]
        self.table = HashTable(memory, 0, 0)
        self.listed = _elements(image.section(Kind.PATHS), Kind.PATHS)
        key_of = cache(partial(_key_of, image.schema))
        self.runs = [self._run(memory, at, key_of) for at in _elements(image.section(Kind.RUNS), Kind.RUNS)]
        self.runs_by_prefix: dict[str, dict[_Key | None, list[_Run]]] = {}
        """And by their key, if they have one, so that the runs of many subtypes share one lookup."""
        for run in self.runs:
            key = None if isinstance(run.naming, int) else run.naming
            self.runs_by_prefix.setdefault(run.prefix, {}).setdefault(key, []).append(run)
        self.prefix_lengths = sorted(set(map(len, self.runs_by_prefix)))

    def _run(self, memory: Memory, at: int, key_of: Callable[[str], _Key]) -> _Run:
        start = _read_target(memory, at + 8)
        count, first_number = readers.U32.read_many(memory, at + 12, 2)
        struct = memory.image.schema.structs[self.section_at(start).id]
        objects = range(start, start + count * struct.size, struct.size)
        return _Run(_read_text(memory, at), objects, first_number or key_of(struct.name))

    def section_at(self, position: int) -> Section:
        """The last objects section that starts at or before a position."""
        return self.objects[bisect_right(self.objects, position, key=attrgetter("position")) - 1]

    def find(self, memory: Memory, path: str) -> int:
        """The object's position, or 0."""
        if listed := self.table.find(memory, path):
            position: int = _read_target(memory, listed + 8)
            return position
        prefixes = (path[:length] for length in self.prefix_lengths if length <= len(path))
        found = (
            _find_in(memory, key, runs, path[len(prefix) :])
            for prefix in prefixes
            for key, runs in self.runs_by_prefix.get(prefix, {}).items()
        )
        return min(filter(None, found), default=0)

    def path_at(self, memory: Memory, position: int) -> str:
        row = bisect_right(self.runs, position, key=lambda run: run.objects.start)
        if row and position in (run := self.runs[row - 1]).objects:
            if isinstance(run.naming, int):
                return f"{run.prefix}{run.naming + run.objects.index(position)}"
            return f"{run.prefix}{run.naming.reader.read(memory, position + run.naming.offset)}"
        row = bisect_right(self.listed, position, key=lambda at: _read_target(memory, at + 8))
        path: str = _read_text(memory, self.listed[row - 1])
        return path


def paths_of(memory: Memory) -> Paths:
    if Paths not in memory.tables:
        memory.tables[Paths] = Paths(memory)
    paths: Paths = memory.tables[Paths]
    return paths


def path_of(view: View) -> str | None:
    """None for a struct that is embedded in another, or is an element of an array."""
    paths = paths_of(view._memory)
    section = paths.section_at(view._at)
    is_object = view._at < section.position + section.size and view._memory.views[section.id][0] is type(view)
    return paths.path_at(view._memory, view._at) if is_object else None


def _elements(section: Section | None, kind: Kind) -> range:
    return range(section.position, section.position + section.size, ELEMENT_SIZES[kind]) if section else range(0)


def _key_of(schema: ir.Schema, struct: str) -> _Key:
    key = schema.key_of(struct)
    assert key, "a checked run has one"
    field = schema.field(key.struct, key.fields[0])
    reader = readers.number(field.type.scalar) if isinstance(field.type, ir.ScalarType) else readers.TEXT
    return _Key(schema.indexes.index(key), reader, field.offset)


def _find_in(memory: Memory, key: _Key | None, runs: list[_Run], rest: str) -> int:
    """The runs have one prefix and one key, and are in file order. `rest` is what follows the prefix."""
    is_number = key is None or key.reader is not readers.TEXT
    if is_number and not _PLAIN_DECIMAL.fullmatch(rest):
        return 0
    if key is None:
        number = int(rest)
        for run in runs:
            if isinstance(first := run.naming, int) and 0 <= number - first < len(run.objects):
                return run.objects[number - first]
        return 0
    position = find_by_key(memory, key.index_id, (int(rest) if is_number else rest,))
    row = bisect_right(runs, position, key=lambda run: run.objects.start)
    return position if row and position in runs[row - 1].objects else 0
