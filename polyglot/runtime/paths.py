"""From a path to its object, and back."""

import re
from bisect import bisect_right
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


class _Run(Struct, frozen=True, gc=False):
    prefix: str
    objects: range
    """Their positions."""
    first_number: int
    key_index: int = 0
    key_reader: readers.Reader = readers.TEXT
    key_offset: int = 0


class Paths:
    def __init__(self, memory: Memory) -> None:
        image = memory.image
        self.objects = [section for section in image.sections if section.kind == Kind.OBJECTS]
        self.table = HashTable(memory, 0, 0)
        self.listed = _elements(image.section(Kind.PATHS), Kind.PATHS)
        self.runs = [self._run(memory, at) for at in _elements(image.section(Kind.RUNS), Kind.RUNS)]
        self.runs_by_prefix: dict[str, list[_Run]] = {}
        for run in self.runs:
            self.runs_by_prefix.setdefault(run.prefix, []).append(run)
        self.prefix_lengths = sorted(set(map(len, self.runs_by_prefix)))

    def _run(self, memory: Memory, at: int) -> _Run:
        start, schema = _read_target(memory, at + 8), memory.image.schema
        count, first_number = readers.U32.read_many(memory, at + 12, 2)
        struct = schema.structs[self.section_at(start).id]
        prefix, objects = _read_text(memory, at), range(start, start + count * struct.size, struct.size)
        key = None if first_number else schema.key_of(struct.name)
        if key is None:
            return _Run(prefix, objects, first_number)
        field = schema.field(key.struct, key.fields[0])
        reader = readers.number(field.type.scalar) if isinstance(field.type, ir.ScalarType) else readers.TEXT
        return _Run(prefix, objects, 0, schema.indexes.index(key), reader, field.offset)

    def section_at(self, position: int) -> Section:
        """The last objects section that starts at or before a position."""
        return self.objects[bisect_right(self.objects, position, key=attrgetter("position")) - 1]

    def find(self, memory: Memory, path: str) -> int:
        """The object's position, or 0."""
        if listed := self.table.find(memory, path):
            position: int = _read_target(memory, listed + 8)
            return position
        prefixes = (path[:length] for length in self.prefix_lengths if length <= len(path))
        found = (_find_in(memory, run, path) for prefix in prefixes for run in self.runs_by_prefix.get(prefix, ()))
        return min(filter(None, found), default=0)

    def path_at(self, memory: Memory, position: int) -> str:
        row = bisect_right(self.runs, position, key=lambda run: run.objects.start)
        if row and position in (run := self.runs[row - 1]).objects:
            if run.first_number:
                return f"{run.prefix}{run.first_number + run.objects.index(position)}"
            return f"{run.prefix}{run.key_reader.read(memory, position + run.key_offset)}"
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


def _find_in(memory: Memory, run: _Run, path: str) -> int:
    rest = path[len(run.prefix) :]
    key: str | int = rest
    if run.first_number or run.key_reader is not readers.TEXT:
        if not _PLAIN_DECIMAL.fullmatch(rest):
            return 0
        key = int(rest)
        if run.first_number:
            return run.objects[key - run.first_number] if 0 <= key - run.first_number < len(run.objects) else 0
    position = find_by_key(memory, run.key_index, (key,))
    return position if position in run.objects else 0
