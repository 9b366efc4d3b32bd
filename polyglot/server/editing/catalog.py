"""The project's objects at one moment: finding them, opening them, and who points at whom."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Location
from polyglot.project.settings import Project, Table
from polyglot.runtime.columns import NULL, Integers, Items, Numbers
from polyglot.server.editing.drafts import Drafts
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.sheets import SheetTable
from polyglot.server.editing.sources import JsonTable, ObjectFile, Source, TableSource
from polyglot.server.editing.values import Record, Value
from polyglot.sources import json_tables
from polyglot.sources.batches import describe, list_paths
from polyglot.sources.graph import Store
from polyglot.sources.keys import KeyTable
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.listing import SUFFIX
from polyglot.sources.names import fold
from polyglot.sources.tables.cells import is_plain_text
from polyglot.sources.values import Converter
from polyglot.sources.walking import Site
from polyglot.unsaved import UNSAVED, absolute

_CAPTION_FIELDS = ("title", "name", "displayname", "label", "identifier")


class Summary(Struct, frozen=True):
    path: str
    struct: str
    """Empty if the object cannot be read."""
    caption: str = ""
    field: str = ""
    """In a list of references: the pointer."""


class References(Struct, frozen=True):
    some: list[Summary]
    counts: Counter[str]
    """Of all, by the type at their other end."""


def natural(text: str) -> tuple[str, int, str]:
    """A sort key by which `moves/9` comes before `moves/10`."""
    return text.rstrip("0123456789"), len(text), text


class Catalog:
    def __init__(self, project: Project, graph: LinkedGraph, drafts: Drafts, earlier: Catalog | None = None) -> None:
        self.project = project
        self.graph = graph
        self.schema = graph.schema
        self.drafts = drafts
        kept = earlier if earlier and (earlier.schema, earlier.project) == (self.schema, project) else None
        self.converter: Converter = kept.converter if kept else Converter(graph.schema)
        self._tables: dict[int, TableSource] = kept._tables if kept else {}
        self.keys = cache(lambda index: KeyTable(graph, self.converter, index))
        self.find = cache(self._find)
        self._caption_field = cache(self._find_caption_field)

    def _find(self, path: str) -> int | None:
        number = int(self.graph.paths.find([path.encode(errors="replace").decode()])[0])
        return None if number == NULL else number

    def number(self, path: str) -> int:
        if (number := self.find(path)) is None:
            raise EditError(f"no object has the path '{path}'")
        return number

    def owner(self, number: int) -> str:
        """The path of the file or row that an object is written in."""
        if number < self.graph.count:
            return self.graph.owner_of(number)
        unreadable = self.graph.unreadable[number - self.graph.count]
        return unreadable.owner or unreadable.path

    def location(self, path: str) -> Location:
        """Where the file or row with this path is."""
        if (number := self.number(path)) >= self.graph.count:
            return Location(str(self.project.objects / f"{path}{SUFFIX}"))
        with UNSAVED.set(self.drafts.overlay):
            return self.graph.place(number).location

    def object_file(self, path: str) -> ObjectFile:
        file = Path(self.location(path).file)
        return ObjectFile(self.converter, file, self._content(file))

    def record(self, path: str) -> Record:
        """The file or row that holds an object."""
        path = self.owner(self.number(path))
        if (number := self.number(path)) >= self.graph.count:
            raise EditError(f"'{path}' cannot be read")
        struct, location = self.graph.struct_of(number), self.location(path)
        tables: list[Source] = [one for one in self._tables_in(location.file) if self.holds(one.table, struct)]
        for source in tables or [self.object_file(path)]:
            if (row := source.row_at(location)) is not None:
                return Record(self.converter, path, struct, source, row, source.read(row, struct))
        raise EditError(f"'{path}' is no longer in {location.file}")

    def holds(self, table: Table, struct: str) -> bool:
        """Whether a table can have rows of a struct."""
        own = self.converter.structs.find(table.type)
        return own is not None and (self.schema.is_a(struct, own.name) if table.type_column else own.name == struct)

    def table(self, position: int) -> TableSource:
        table = self.project.tables[position]
        content, known = self._content(table.file), self._tables.get(position)
        kind = JsonTable if table.file.suffix.lower() in json_tables.SUFFIXES else SheetTable
        self._tables[position] = known.holding(content) if known else kind(self.converter, table.file, content, table)
        return self._tables[position]

    def path_at(self, location: Location) -> str | None:
        """Of the file or row at a place."""
        with suppress(EditError):
            for source in self._tables_in(location.file):
                if (row := source.row_at(location)) is not None and row in source.paths:
                    return source.paths[row]
        file, folder = Path(absolute(location.file)), Path(absolute(self.project.objects))
        path = file.relative_to(folder).as_posix()[: -len(SUFFIX)] if file.is_relative_to(folder) else ""
        return None if self.find(path) is None else path

    def target(self, pointer: Value) -> int | None:
        """What a pointer that is written as a path or a key leads to."""
        assert isinstance(pointer.type, ir.PointerType)
        if not isinstance(reference := pointer.typed, str | int):
            return None
        is_local = isinstance(reference, str) and reference.startswith("#")
        by_path = self.find(f"{pointer.record.path}{reference}" if is_local else str(reference))
        struct = pointer.type.target
        candidates = [by_path, *(self.by_key(key, reference) for key in self.schema.keys_within(struct))]
        found = [number for number in candidates if number is not None]
        readable = (number for number in found if number < self.graph.count)
        fitting = (number for number in readable if self.schema.is_a(self.graph.struct_of(number), struct))
        return next(fitting, found[0] if found else None)

    def by_key(self, index: ir.Index, key: str | int) -> int | None:
        number = int(self.keys(index).find([key])[0])
        return None if number == NULL else number

    def with_parts(self, paths: Iterable[str]) -> Integers:
        """The numbers of these objects, and of the aux and inline objects in them."""
        wanted = set(paths)
        parts = [
            number
            for number in np.flatnonzero(self.graph.is_part).tolist()
            if self.owner(number) in wanted or self.graph.path_of(number).partition(".")[0] in wanted
        ]
        found = self.graph.paths.find(list(wanted))
        return np.concatenate([found[found != NULL], np.array(parts, np.int32)])

    def users(self, targets: Integers) -> list[str]:
        """The files and rows that point at any of these objects."""
        found = (store.first + site.owners[np.isin(values, targets)] for store, site, values in self._pointers)
        return list(dict.fromkeys(self.owner(number) for numbers in found for number in numbers.tolist()))

    def references(self, path: str, limit: int, *, inward: bool) -> References:
        """The pointers into a file or row from outside it, or out of it. `limit` is for each field of each type."""
        own = self.with_parts([path])
        found: list[Summary] = []
        counts: Counter[str] = Counter()
        for store, site, values in self._pointers:
            users = site.owners + store.first
            near, far = (values, users) if inward else (users, values)
            indexes = np.flatnonzero(np.isin(near, own))
            indexes = indexes[~np.isin(far[indexes], [*own.tolist(), NULL])]
            counts[store.struct if inward else ir.declared_names(site.type)[0]] += len(indexes)
            found += (self.summary(int(far[at]), describe(site.path(at))) for at in indexes[:limit].tolist())
        return References(found, +counts)

    def summary(self, number: int, field: str = "") -> Summary:
        if number >= self.graph.count:
            return Summary(self.graph.path_of(number), "", "", field)
        struct = self.graph.struct_of(number)
        caption = self._caption_field(struct)
        return Summary(self.graph.path_of(number), struct, self.text(number, caption) if caption else "", field)

    def text(self, number: int, field: str) -> str:
        """The value of an object's text or `file` field."""
        store = self.graph.stores[self.graph.struct_of(number)]
        column = store.records.fields[field]
        assert isinstance(column, Items)
        return str(column.distinct[column.codes[number - store.first]])

    def search(self, query: str, limit: int, struct: str | None = None) -> list[Summary]:
        """Objects whose path, caption or type holds every word. With `struct`, only those that a pointer can have."""
        words, paths, captions = query.casefold().split(), self.paths, self.captions

        def matching(name: str, numbers: slice) -> Iterator[int]:
            found: Iterable[int] = range(numbers.start, numbers.stop)
            for word in words:
                if word != name.casefold():
                    found = [at for at in found if word in f"{paths[at]} {captions[at]}".casefold()]
            return iter(found)

        stores = self.graph.family(struct) if struct else self.graph.stores.values()
        ranges = [(store.struct, store.numbers) for store in stores]
        ranges += [] if struct else [("", slice(self.graph.count, len(self.graph)))]
        found = list(islice(chain.from_iterable(matching(*one) for one in ranges), limit * 20))
        wanted = " ".join(words)
        found.sort(key=lambda at: wanted not in (captions[at].casefold(), paths[at].casefold().rpartition("/")[2]))
        return list(map(self.summary, found[:limit]))

    def folder(self, prefix: str) -> tuple[dict[str, int], list[int]]:
        """The folders in one, with the count of objects below each, and the objects directly in it."""
        folders: dict[str, int] = {}
        objects = []
        for number, (path, is_part) in enumerate(zip(self.paths, self.graph.is_part.tolist(), strict=True)):
            if path.startswith(prefix) and not is_part:
                name, slash, _ = path[len(prefix) :].partition("/")
                if slash:
                    folders[name] = folders.get(name, 0) + 1
                else:
                    objects.append(number)
        return dict(sorted(folders.items())), sorted(objects, key=lambda number: natural(self.paths[number]))

    @cached_property
    def paths(self) -> Sequence[str]:
        """By number."""
        readable = chain.from_iterable(list_paths(stretch.paths) for stretch in self.graph.stretches)
        return [*readable, *(one.path for one in self.graph.unreadable)]

    @cached_property
    def captions(self) -> Sequence[str]:
        """By number: the text that people know an object by, if it has one."""
        captions = [""] * len(self.graph)
        for store in self.graph.stores.values():
            if isinstance(column := store.records.fields.get(self._caption_field(store.struct)), Items):
                captions[store.numbers] = column.tolist()
        return captions

    def _find_caption_field(self, struct: str) -> str:
        texts = {
            fold(one.name): one for one in self.schema.fields[struct] if is_plain_text(one.type) and not one.hidden
        }
        return next((texts[name].name for name in _CAPTION_FIELDS if name in texts), "")

    @cached_property
    def _pointers(self) -> list[tuple[Store, Site, Integers]]:
        return [
            (store, site, site.column.values)
            for store, site in self.graph.sites(self.schema)
            if isinstance(site.type, ir.PointerType) and isinstance(site.column, Numbers)
        ]

    def _tables_in(self, file: str) -> list[TableSource]:
        return [self.table(at) for at, table in enumerate(self.project.tables) if str(table.file) == file]

    def _content(self, file: Path) -> bytes:
        if (content := self.drafts.read(file)) is None:
            raise EditError(f"{file} no longer exists")
        return content
