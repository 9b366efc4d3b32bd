"""Cuts a package's objects out of the graph, as the writer takes them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Dataset, Import, Integers, Items, Numbers, Objects, PathRun, Records
from polyglot.sources.batches import KeyedPaths, NumberedPaths, Paths, list_paths, take_paths
from polyglot.sources.graph import Graph, Mask
from polyglot.sources.resources import read_resources
from polyglot.sources.walking import Site, is_pointer, rewrite, sites

_SHORTEST_MEAN_RUN = 16
"""A reader tries the runs one by one, so many short ones are worse than a list."""


def extract(
    graph: Graph, schema: ir.Schema, selected: Mask, resources: Path, lent: Mapping[str, Mask] | None = None
) -> Dataset:
    """`schema` is the run-time one, and `lent` what each dependency holds. Nothing may be wrong with these objects."""
    # The two schemas may order their structs differently.
    stores = [graph.stores[struct.name] for struct in schema.structs if struct.name in graph.stores]
    renumbered = np.full(len(graph) + 1, NULL, np.int32)
    rows: dict[str, Integers] = {}
    chosen: Integers
    count = 0
    for store in stores:
        rows[store.struct] = chosen = np.flatnonzero(selected[store.numbers])
        renumbered[chosen + store.first] = np.arange(count, count + len(chosen))
        count += len(chosen)

    imports: list[Import] = []
    if lent:
        pointed_at = _targets(graph, schema, selected)
        for package, held in sorted(lent.items()):
            numbers = np.flatnonzero(pointed_at & held)
            renumbered[numbers] = np.arange(len(numbers)) + count + len(imports)
            imports += [Import(graph.path_of(number), package, graph.struct_of(number)) for number in numbers.tolist()]

    def renumber(site: Site) -> Column:
        assert isinstance(site.column, Numbers)
        return Numbers(renumbered[site.column.values])

    paths: defaultdict[str, list[PathRun | Sequence[str]]] = defaultdict(list)
    for stretch in graph.stretches:
        if len(chosen := np.flatnonzero(selected[stretch.numbers])):
            own = stretch.paths if len(chosen) == len(stretch.paths) else take_paths(stretch.paths, chosen)
            paths[stretch.struct] += _stored(own, has_key=schema.key_of(stretch.struct) is not None)
    objects = []
    files: set[str] = set()
    for store in stores:
        if len(chosen := rows[store.struct]):
            fields = {field.name: store.records.fields[field.name] for field in schema.fields[store.struct]}
            records = Records(len(store.records), fields)
            records = records if len(chosen) == len(records) else records.take(chosen)
            records = rewrite(schema, store.struct, records, is_pointer, renumber)
            objects.append(Objects(store.struct, records, paths[store.struct]))
            for site in sites(schema, store.struct, records):
                if isinstance(site.type, ir.FileType) and isinstance(site.column, Items):
                    files.update(site.column.tolist())
    added = {name: data for name in files if (data := graph.added_resource(name)) is not None}
    return Dataset(objects, read_resources(resources, files - {"", *added}) | added, imports)


def _targets(graph: Graph, schema: ir.Schema, selected: Mask) -> Mask:
    # The last flag is what a null pointer picks.
    targets = np.zeros(len(graph) + 1, bool)
    for store, site in graph.sites(schema):
        if is_pointer(site.type) and isinstance(site.column, Numbers):
            targets[site.column.values[selected[store.numbers][site.owners]]] = True
    return targets[:-1]


def _stored(paths: Paths, *, has_key: bool) -> Sequence[PathRun | Sequence[str]]:
    if isinstance(paths, KeyedPaths) and has_key:
        return [PathRun(paths.prefix, len(paths))]
    if isinstance(paths, NumberedPaths):
        breaks = (np.flatnonzero(np.diff(paths.numbers) != 1) + 1).tolist()
        if len(breaks) * _SHORTEST_MEAN_RUN <= len(paths) and len(breaks) <= 256:
            runs = pairwise([0, *breaks, len(paths)])
            return [PathRun(paths.prefix, end - start, int(paths.numbers[start])) for start, end in runs]
    return [list_paths(paths)]
