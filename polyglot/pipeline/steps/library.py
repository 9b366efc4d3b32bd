"""Answers what steps ask for, from the project as it is before any step."""

import threading
from functools import cache, lru_cache
from itertools import chain
from typing import assert_never

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.pipeline.steps.jobs import SPOILED, Answer, Kind, digest_of
from polyglot.project.settings import Project
from polyglot.runtime.columns import NULL, Items, Numbers
from polyglot.sources.batches import list_paths
from polyglot.sources.checks import check_map_keys
from polyglot.sources.gathering import values_of
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.resources import list_resources, read_resource
from polyglot.sources.storing import encode_values
from polyglot.sources.walking import Site, is_pointer, rewrite

_BLOCK = 128
"""Objects that are taken from their columns at once."""


class Made(Struct, frozen=True):
    """An added object as it was before its own steps, or an added resource."""

    maker: str
    content: bytes


class Library:
    """What a step adds is seen only by the steps of the objects that come of it, so order cannot matter."""

    def __init__(self, project: Project, graph: LinkedGraph, config: str) -> None:
        self._project = project
        self._graph = graph
        self._config = config
        self.paths = [*chain.from_iterable(list_paths(stretch.paths) for stretch in graph.stretches)]
        self.paths += (one.path.encode(errors="replace").decode() for one in graph.unreadable)
        self.numbers = {path: number for number, path in enumerate(self.paths)}
        self.objects: dict[str, Made] = {}
        self.resources: dict[str, Made] = {}
        self._spoiled = graph.spoiled().union(finding.number for finding in check_map_keys(graph))
        self._spoiled.update(number for one in graph.paths.clashes for number in (one.number, one.rival or 0))
        self._firsts = np.array([store.first for store in graph.stores.values()])
        self._structs = list(graph.stores)
        self._block = lru_cache(4096)(self._read_block)
        self._digest = cache(lambda kind, name: digest_of(self.ask("", kind, name)))
        self._lock = threading.Lock()

    def ask(self, asker: str, kind: Kind, name: str) -> Answer:
        if made := self._made_for(asker, kind, name):
            return made.content
        match kind:
            case "object":
                return self.content(self.numbers[name]) if name in self.numbers else "there is no such object"
            case "exists":
                return encode_values(name in self.numbers)
            case "objects":
                stores = self._graph.family(name)
                return encode_values(sorted((path, one.struct) for one in stores for path in self.paths[one.numbers]))
            case "resource":
                return read_resource(self._project.resources, name)
            case "resources":
                return encode_values(list_resources(self._project.resources, name))
            case "config":
                return encode_values(self._config)
            case _:
                assert_never(kind)

    def digest(self, asker: str, kind: Kind, name: str) -> bytes:
        made = self._made_for(asker, kind, name)
        return digest_of(made.content) if made else self._digest(kind, name)

    def makers(self, path: str) -> list[str]:
        """Its maker, that one's maker, and so on."""
        return [made.maker, *self.makers(made.maker)] if (made := self.objects.get(path)) else []

    def _made_for(self, asker: str, kind: Kind, name: str) -> Made | None:
        made = self.objects.get(name) if kind == "object" else self.resources.get(name) if kind == "resource" else None
        return made if made and made.maker in self.makers(asker) else None

    def content(self, number: int) -> Answer:
        return SPOILED if number >= self._graph.count or number in self._spoiled else self.encoded(number)

    def encoded(self, number: int) -> bytes:
        """With a stand-in for each wrong value."""
        struct = self._struct_of(number)
        block, row = divmod(number - self._graph.stores[struct].first, _BLOCK)
        with self._lock:
            return self._block(struct, block)[row]

    def _struct_of(self, number: int) -> str:
        return self._structs[int(self._firsts.searchsorted(number, "right")) - 1]

    def _read_block(self, struct: str, block: int) -> list[bytes]:
        graph, records = self._graph, self._graph.stores[struct].records

        def named(site: Site) -> Items:
            assert isinstance(site.column, Numbers) and isinstance(site.type, ir.PointerType)
            declared = site.type.target
            return Items.of(
                [
                    None if n == NULL else [self.paths[n], self._struct_of(n) if n < graph.count else declared]
                    for n in site.column.values.tolist()
                ]
            )

        taken = records.take(np.arange(block * _BLOCK, min((block + 1) * _BLOCK, len(records))))
        rows = values_of(graph.schema, ir.StructType(struct), rewrite(graph.schema, struct, taken, is_pointer, named))
        return [encode_values([struct, fields]) for fields in rows]
