"""Packs a dataset into a package. The bytes depend on the values alone, not on the form that the columns have."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from polyglot import ir
from polyglot.ir import limits
from polyglot.ir.limits import MAX_RUN_PREFIX
from polyglot.runtime.columns import NULL, Dataset, Integers, Items, Objects, PathRun, join, starts_of
from polyglot.runtime.container import ELEMENT_SIZES, Kind, Section
from polyglot.runtime.datasets import object_paths
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import arrange, seal, start_file, strided
from polyglot.runtime.indexing import hash_table, index_keys
from polyglot.runtime.placing import Part, byte_lists
from polyglot.runtime.slots import element_size
from polyglot.runtime.text_pool import first_uses, pool_text


def write_package(schema: ir.Schema, dataset: Dataset) -> bytearray:
    """The dataset must be right for the schema; columns of other fields, and unused resources, are left out.

    Raises `PackageError` if the package would pass a limit.
    """
    return _Writer(schema, dataset).write()


def positions_of(sections: Sequence[Section]) -> Integers:
    """The position of each element of these sections, then a 0, which is what `NULL` picks."""
    spans = [np.arange(one.position, one.position + one.size, one.stride, dtype=np.int32) for one in sections]
    return np.concatenate([*spans, np.zeros(1, np.int32)])


def store_pointers(data: bytearray, section: Section, offset: int, targets: Integers) -> None:
    """`targets` are positions, or 0 for null."""
    if section.count:
        strided(data, section, offset, "i")[:] = np.where(targets, targets - _slot_positions(section, offset) - 1, 0)


def _store_spans(data: bytearray, section: Section, offset: int, starts: Integers, counts: Integers) -> None:
    strided(data, section, offset, "i")[:] = np.where(counts, starts - _slot_positions(section, offset), 0)
    strided(data, section, offset + 4, "I")[:] = counts


def _slot_positions(section: Section, offset: int) -> Integers:
    first = section.position + offset
    return np.arange(first, first + section.size, section.stride, dtype=np.int32)


def _storable_paths(schema: ir.Schema, objects: Objects) -> Sequence[PathRun | Sequence[str]]:
    if any(isinstance(one, PathRun) and len(one.prefix.encode()) > MAX_RUN_PREFIX for one in objects.paths):
        return [object_paths(schema, objects)]
    return objects.paths


def _part(kind: Kind, count: int, id_: int = 0, slot: int = 0) -> Part:
    return Part(kind, id_, slot, count, ELEMENT_SIZES[kind])


class _Writer:
    """Pointers are numbers until the end: the objects, then the imports, then the elements of the paths section."""

    def __init__(self, schema: ir.Schema, dataset: Dataset) -> None:
        self.schema = schema
        self.dataset = dataset
        self.objects = [objects for objects in dataset.objects if objects.records.count]
        self.firsts: dict[str, int] = {}
        self.count = 0
        for objects in self.objects:
            self.firsts[objects.struct] = self.count
            self.count += objects.records.count
        self.listed_paths: list[str] = []

    def write(self) -> bytearray:
        parts = self.object_parts()
        resources = self.resource_paths(parts)
        if resources:
            parts.append(self.resources_part(resources))
        parts += [part for part in (*self.path_parts(), self.imports_part()) if part.count]
        parts += self.pools(parts)
        parts += sorted(self.index_parts(), key=lambda part: (part.kind, part.id))
        text = pool_text(
            [column for part in parts for _, column in part.texts], sum(part.count * part.stride for part in parts)
        )
        if len(text.data):
            parts.append(_part(Kind.TEXT, len(text.data)))
            parts[-1].numbers.append((0, text.data))

        encoded = ir.encode_schema(self.schema)
        sections, size = arrange(len(encoded), [(p.kind, p.id, p.slot, p.count, p.count * p.stride) for p in parts])
        if size > limits.MAX_PACKAGE_SIZE:
            raise PackageError(
                Reason.SIZE, f"the package would have {size} bytes, over the limit of {limits.MAX_PACKAGE_SIZE}"
            )
        data = start_file(encoded, sections, size)
        self.fill(data, parts, sections, resources, iter(text.spans))
        seal(data)
        return data

    def object_parts(self) -> list[Part]:
        parts = []
        for objects in self.objects:
            struct = self.schema.struct[objects.struct]
            parts.append(Part(Kind.OBJECTS, struct.id, 0, objects.records.count, struct.size))
            parts[-1].place(self.schema, 0, ir.StructType(struct.name), objects.records)
        return parts

    def children(self, part: Part) -> list[Part]:
        """The pools of a part, made once."""
        if part.pools is None:
            part.pools = []
            for offset, element, column in sorted(part.arrays, key=itemgetter(0)):
                if not len(column.items):
                    continue
                if part.depth == limits.MAX_POOL_DEPTH:
                    raise PackageError(Reason.SIZE, f"arrays are nested more than {limits.MAX_POOL_DEPTH} deep")
                pool = Part(Kind.POOL, 0, offset, len(column.items), element_size(self.schema, element), part.depth + 1)
                pool.place(self.schema, 0, element, column.items)
                part.pools.append(pool)
        return part.pools

    def resource_paths(self, object_parts: Sequence[Part]) -> list[str]:
        paths: set[str] = set()
        pending = list(object_parts)
        for part in pending:
            pending += self.children(part)
            for _, column in part.files:
                paths.update(first_uses(column)[0])
        return sorted(paths - {""})

    def resources_part(self, paths: list[str]) -> Part:
        part = _part(Kind.RESOURCES, len(paths))
        part.texts.append((0, Items.of(paths)))
        part.arrays.append((8, ir.BYTE, byte_lists([bytes(self.dataset.resources[path]) for path in paths])))
        return part

    def path_parts(self) -> tuple[Part, Part]:
        listed = [np.zeros(0, np.int32)]
        runs: list[tuple[PathRun, int]] = []
        number = 0
        for stretch in (stretch for objects in self.objects for stretch in _storable_paths(self.schema, objects)):
            if isinstance(stretch, PathRun):
                runs += [(stretch, number)] if stretch.count else []
                number += stretch.count
            else:
                listed.append(np.arange(number, number + len(stretch), dtype=np.int32))
                self.listed_paths += stretch
                number += len(stretch)
        paths_part = _part(Kind.PATHS, len(self.listed_paths))
        paths_part.texts.append((0, Items.of(self.listed_paths)))
        paths_part.pointers.append((8, np.concatenate(listed)))
        runs_part = _part(Kind.RUNS, len(runs))
        runs_part.texts.append((0, Items.of([run.prefix for run, _ in runs])))
        runs_part.pointers.append((8, np.array([first for _, first in runs], np.int32)))
        runs_part.numbers.append((12, np.array([(run.count, run.first_number) for run, _ in runs], "I")))
        return paths_part, runs_part

    def imports_part(self) -> Part:
        imports = self.dataset.imports
        part = _part(Kind.IMPORTS, len(imports))
        part.texts += [(0, Items.of([one.path for one in imports])), (8, Items.of([one.package for one in imports]))]
        part.numbers.append((16, np.array([self.schema.struct[one.struct].id for one in imports], "I")))
        return part

    def pools(self, roots: Sequence[Part]) -> list[Part]:
        """Breadth first, which is the directory's order."""
        parts = list(roots)
        for number, part in enumerate(parts):
            for pool in self.children(part):
                pool.id = number
                parts.append(pool)
        return parts[len(roots) :]

    def index_parts(self) -> Iterator[Part]:
        if self.listed_paths:
            yield from _hash_parts(0, self.listed_paths, self.count + len(self.dataset.imports))
        by_struct = {objects.struct: objects for objects in self.objects}
        for id_, index in enumerate(self.schema.indexes):
            covered = [by_struct[one.name] for one in self.schema.family(index.struct) if one.name in by_struct]
            if not covered:
                continue
            first = self.firsts[covered[0].struct]
            columns = [join([objects.records.fields[name] for objects in covered]) for name in index.fields]
            if self.schema.is_hashed(index):
                assert isinstance(columns[0], Items)
                yield from _hash_parts(id_ + 1, columns[0].tolist(), first)
                continue
            rows = index_keys(self.schema, index, columns)[0]
            if len(covered) > 1 or not np.array_equal(rows, np.arange(len(columns[0]))):
                part = _part(Kind.SORTED, len(rows), id_)
                part.pointers.append((0, rows + first))
                yield part

    def fill(
        self,
        data: bytearray,
        parts: Sequence[Part],
        sections: Sequence[Section],
        resources: Sequence[str],
        text_spans: Iterator[tuple[Integers, Integers]],
    ) -> None:
        def of_kind(*kinds: Kind) -> list[Section]:
            return [section for kind in kinds for section in sections if section.kind == kind]

        targets = positions_of(of_kind(Kind.OBJECTS, Kind.IMPORTS, Kind.PATHS))
        files = dict(zip([*resources, ""], positions_of(of_kind(Kind.RESOURCES)).tolist(), strict=True))
        pools = {(section.id, section.slot): section for section in of_kind(Kind.POOL)}
        for number, (part, section) in enumerate(zip(parts, sections, strict=True)):
            for offset, values in part.numbers:
                strided(data, section, offset, values.dtype, values.shape[1] if values.ndim > 1 else None)[:] = values
            for offset, numbers in part.pointers:
                store_pointers(data, section, offset, targets[numbers])
            for offset, paths in part.files:
                store_pointers(data, section, offset, np.array([files[path] for path in paths.tolist()], np.int32))
            for offset, _ in part.texts:
                starts, lengths = next(text_spans)
                _store_spans(data, section, offset, starts + sections[-1].position, lengths)
            for offset, _, column in part.arrays:
                if pool := pools.get((number, offset)):
                    starts = starts_of(column.counts) * pool.stride + pool.position
                    _store_spans(data, section, offset, starts, column.counts)


def _hash_parts(id_: int, keys: Sequence[str], first: int) -> tuple[Part, Part]:
    table = hash_table(keys)
    slots, tags = (_part(kind, len(table.rows), id_, table.buckets) for kind in (Kind.HASH_SLOTS, Kind.HASH_TAGS))
    slots.pointers.append((0, np.where(table.rows == NULL, NULL, table.rows + first)))
    tags.numbers.append((0, table.tags))
    return slots, tags
