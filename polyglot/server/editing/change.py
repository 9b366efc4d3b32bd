"""One edit across files, with the references that follow a path or a key that it changes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.roots import with_moved_roots
from polyglot.server.editing.sources import Source, TableSource
from polyglot.server.editing.spelling import in_style
from polyglot.server.editing.values import Record, Value, put
from polyglot.sources.lenient import Loose
from polyglot.sources.tables.formats import is_workbook


class Change:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._sources: dict[Path, Source] = {}
        self._trees: defaultdict[Path, dict[int, tuple[str, Loose]]] = defaultdict(dict)
        self._removed: Record | None = None
        self._settings: dict[Path, bytes] = {}

    def put(self, record: Record, tree: Loose) -> None:
        self._sources[record.source.file] = record.source
        self._trees[record.source.file][record.row] = record.struct, tree

    def remove_row(self, record: Record) -> None:
        self._sources[record.source.file] = record.source
        self._removed = record

    def contents(self) -> dict[Path, bytes | None]:
        return {**self._settings, **{file: self._content(source) for file, source in self._sources.items()}}

    def follow(self, moves: Mapping[str, str], keys: Mapping[int, str | int]) -> dict[str, str]:
        """`moves` are old and new paths, and `keys` new keys by object. Returns all moves, those of rows included.

        A row's path may be made of its pointers, so one round can give cause for another.
        """
        catalog, found = self._catalog, dict(moves) | dict(self._moved_rows())
        while True:
            if taken := [new for new in found.values() if new not in found and self._is_taken(new)]:
                raise EditError(f"another object has the path '{taken[0]}'")
            targets = catalog.with_parts(found)
            found |= dict(self._moved_parts(found, targets.tolist()))
            for path in catalog.users(np.concatenate([targets, np.array(list(keys), np.int32)])):
                self._rewrite(catalog.record(path), found, keys)
            if (rows := dict(self._moved_rows())).items() <= found.items():
                self._settings = with_moved_roots(catalog, found)
                return found
            found = dict(moves) | rows

    def _is_taken(self, path: str) -> bool:
        return self._catalog.find(path) is not None and not (self._removed and self._removed.path == path)

    def _content(self, source: Source) -> bytes:
        trees = self._trees[source.file]
        content = source.write(trees) if trees else source.content
        if isinstance(source, TableSource) and self._removed and self._removed.source.file == source.file:
            return source.holding(content).without_row(self._removed.row)
        return content

    def _moved_rows(self) -> Iterator[tuple[str, str]]:
        for source in self._sources.values():
            if isinstance(source, TableSource):
                gone = self._removed.row if self._removed and self._removed.source.file == source.file else None
                before = [path for row, path in source.paths.items() if row != gone]
                after = source.holding(self._content(source)).paths.values()
                yield from ((old, new) for old, new in zip(before, after, strict=True) if old != new)

    def _moved_parts(self, moves: Mapping[str, str], numbers: list[int]) -> Iterator[tuple[str, str]]:
        graph = self._catalog.graph
        for number in numbers:
            if graph.is_part[number] and (path := graph.path_of(number)) not in moves:
                outer = max((one for one in moves if path.startswith((f"{one}#", f"{one}."))), key=len)
                yield path, moves[outer] + path[len(outer) :]

    def _rewrite(self, record: Record, moves: Mapping[str, str], keys: Mapping[int, str | int]) -> None:
        for pointer in record.pointers():
            new = self._reference(pointer, moves, keys)
            if new is None or str(new) == str(pointer.typed):
                continue
            if record.source.read_only:
                raise EditError(f"{record.source.file.name} refers to it, and workbooks are read-only", [record.path])
            _, tree = self._trees[record.source.file].get(record.row, (None, record.tree))
            self.put(record, put(tree, pointer.written, in_style(pointer.type, pointer.raw, new)))

    def _reference(self, pointer: Value, moves: Mapping[str, str], keys: Mapping[int, str | int]) -> str | int | None:
        if (target := self._catalog.target(pointer)) is None:
            return None
        path, owner = self._catalog.graph.path_of(target), pointer.record.path
        if pointer.typed == path:
            return moves.get(path)
        if f"{owner}{pointer.typed}" == path:
            return moves.get(path, path).removeprefix(moves.get(owner, owner))
        key = keys.get(target)
        return str(key) if key is not None and isinstance(pointer.raw, str) else key


def unreadable_users(catalog: Catalog, *names: str) -> list[str]:
    """Files that cannot be read as objects, and that mention one of these paths or keys."""
    pattern = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, names))})(?![\w/.-])".encode())
    graph = catalog.graph
    owners = dict.fromkeys(map(catalog.owner, range(graph.count, len(graph))))
    users = [path for path in owners if path not in names and pattern.search(catalog.object_file(path).content)]
    for position, table in enumerate(catalog.project.tables):
        own = catalog.converter.structs.find(table.type)
        if (own is None or not graph.family(own.name)) and not is_workbook(table.file):
            with suppress(EditError):
                users += [table.file.name] * bool(pattern.search(catalog.table(position).content))
    return users
