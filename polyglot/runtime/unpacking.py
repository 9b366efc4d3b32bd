"""Reads a checked package back into columns, by its own embedded schema."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import assert_never

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import (
    NULL,
    Column,
    Dataset,
    Import,
    Integers,
    Items,
    Lists,
    Numbers,
    Objects,
    PathRun,
    Records,
    join,
    starts_of,
)
from polyglot.runtime.container import Kind, Section
from polyglot.runtime.datasets import repeated
from polyglot.runtime.image import Image
from polyglot.runtime.slots import Entry, pool_element


def unpack(image: Image) -> Dataset:
    """Numbers and resources are read-only views of the package's bytes. Maps are in key order."""
    return Unpacker(image).dataset()


def targets_of(image: Image, section: Section, offset: int, bias: int) -> Integers:
    """The position that each element's pointer (bias 1) or span (bias 0) aims at, or 0 if it is null or empty."""
    stored = image.values(section, offset, "i")
    slots = np.arange(section.count) * section.stride + (section.position + offset + bias)
    targets: Integers = np.where(stored, slots + stored, 0)
    return targets


class Unpacker:
    """Sections are given by their position in the directory."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.schema = image.schema

    def dataset(self) -> Dataset:
        objects = []
        for number, paths in enumerate(self.paths()):
            name = self.schema.structs[self.image.sections[number].id].name
            records = self.column(number, 0, ir.StructType(name))
            assert isinstance(records, Records)
            objects.append(Objects(name, records, paths))
        return Dataset(objects, self.resources, self.imports())

    def column(self, number: int, offset: int, type_: ir.Type | Entry) -> Column:
        """The values at one offset of a section's elements."""
        image, schema, section = self.image, self.schema, self.image.sections[number]
        match type_:
            case ir.ScalarType() | ir.EnumType():
                return Numbers(image.values(section, offset, schema.scalar_of(type_).code))
            case ir.VectorType(vector):
                return Numbers(image.values(section, offset, vector.scalar.code, len(vector.components)))
            case ir.PointerType():
                return Numbers(self.object_numbers(targets_of(image, section, offset, 1)))
            case ir.TextType():
                return self.texts(section, offset)
            case ir.SubtypeType():
                return Items(self._struct_names, image.values(section, offset, "H").astype(np.int32))
            case ir.FileType():
                targets, resources = targets_of(image, section, offset, 1), image.section(Kind.RESOURCES)
                codes = np.where(targets, (targets - (resources.position if resources else 0)) // 16 + 1, 0)
                return Items(self._resource_paths, codes)
            case ir.StructType(name):
                fields = schema.fields[name]
                return Records(section.count, {f.name: self.column(number, offset + f.offset, f.type) for f in fields})
            case Entry(map_):
                item = self.column(number, offset + schema.entry_layout(map_).item_offset, map_.item)
                return Records(section.count, {"key": self.column(number, offset, map_.key), "item": item})
            case ir.FixedArrayType():
                return Lists(np.full(section.count, type_.length, np.int32), self._fixed_items(number, offset, type_))
            case ir.OptionalType(item) if not type_.boxed:
                present = image.values(section, offset + schema.extent(item).size, "B")
                return Lists(present.astype(np.int32), self.column(number, offset, item).take(np.flatnonzero(present)))
            case ir.BigIntType():
                return Items.of([int.from_bytes(one, "little", signed=True) for one in self._blobs(section, offset)])
            case ir.ArrayType() | ir.MapType() | ir.CurveType() | ir.OptionalType():
                pool = image.number_of(Kind.POOL, number, offset)
                if pool is None:
                    return repeated(schema, type_, section.count)
                counts = image.values(section, offset + 4, "i")
                return Lists(counts, self.column(pool, 0, pool_element(type_)))
            case _:
                assert_never(type_)

    def _fixed_items(self, number: int, offset: int, array: ir.FixedArrayType) -> Column:
        section, item, length = self.image.sections[number], array.item, array.length
        if isinstance(item, ir.ScalarType | ir.EnumType):
            return Numbers(self.image.values(section, offset, self.schema.scalar_of(item).code, length).reshape(-1))
        size = self.schema.extent(item).size
        stripes = join([self.column(number, offset + position * size, item) for position in range(length)])
        return stripes.take(np.arange(length * section.count).reshape(length, section.count).T.reshape(-1))

    def texts(self, section: Section, offset: int) -> Items:
        keys = targets_of(self.image, section, offset, 0).astype(np.int64) << 32
        spans, codes = np.unique(keys | self.image.values(section, offset + 4, "I"), return_inverse=True)
        starts, data = spans >> 32, self.image.data
        ends = starts + (spans & 0xFFFFFFFF)
        return Items([str(data[a:b], "utf-8") for a, b in zip(starts.tolist(), ends.tolist(), strict=True)], codes)

    def _blobs(self, section: Section, offset: int) -> list[memoryview]:
        starts = targets_of(self.image, section, offset, 0).tolist()
        sizes = self.image.values(section, offset + 4, "I").tolist()
        return [self.image.data[start : start + size] for start, size in zip(starts, sizes, strict=True)]

    def object_numbers(self, positions: Integers) -> Integers:
        """The number in the dataset of the object or import at each position; `NULL` for position 0."""
        starts, strides, firsts = self._numbering
        holder = np.searchsorted(starts, positions, "right") - 1
        numbers: Integers = (firsts[holder] + (positions - starts[holder]) // strides[holder]).astype(np.int32)
        return numbers

    @cached_property
    def _numbering(self) -> tuple[Integers, Integers, Integers]:
        held = [section for section in self.image.sections if section.kind in (Kind.OBJECTS, Kind.IMPORTS)]
        firsts = starts_of(np.array([section.count for section in held], np.int64))
        return (
            np.array([0, *(section.position for section in held)]),
            np.array([1, *(section.stride for section in held)]),
            np.array([NULL, *firsts]),
        )

    @cached_property
    def _struct_names(self) -> list[str]:
        return list(self.schema.struct)

    @cached_property
    def _resource_paths(self) -> list[str]:
        section = self.image.section(Kind.RESOURCES)
        return ["", *(self.texts(section, 0).tolist() if section else ())]

    @cached_property
    def resources(self) -> dict[str, memoryview]:
        section = self.image.section(Kind.RESOURCES)
        return dict(zip(self._resource_paths[1:], self._blobs(section, 8), strict=True)) if section else {}

    def imports(self) -> list[Import]:
        if not (section := self.image.section(Kind.IMPORTS)):
            return []
        structs = [self._struct_names[id_] for id_ in self.image.values(section, 16, "I").tolist()]
        paths, packages = self.texts(section, 0).tolist(), self.texts(section, 8).tolist()
        return list(map(Import, paths, packages, structs, strict=True))

    def paths(self) -> Iterator[Sequence[PathRun | Sequence[str]]]:
        """The stretches of paths of each objects section."""
        runs: dict[int, PathRun] = {}
        if section := self.image.section(Kind.RUNS):
            firsts = self.object_numbers(targets_of(self.image, section, 8, 1)).tolist()
            prefixes, numbers = self.texts(section, 0).tolist(), self.image.values(section, 12, "I", 2).tolist()
            runs = {
                first: PathRun(prefix, *pair) for first, prefix, pair in zip(firsts, prefixes, numbers, strict=True)
            }
        listed = self.texts(section, 0).tolist() if (section := self.image.section(Kind.PATHS)) else []
        counts = [section.count for section in self.image.sections if section.kind == Kind.OBJECTS]
        run_starts = iter(runs)
        next_run, taken = next(run_starts, None), 0
        for number, end in pairwise(np.cumsum([0, *counts]).tolist()):
            stretches: list[PathRun | Sequence[str]] = []
            while number < end:
                if number == next_run:
                    stretches.append(runs[number])
                    number, next_run = number + runs[number].count, next(run_starts, None)
                else:
                    count = (end if next_run is None else min(end, next_run)) - number
                    stretches.append(listed[taken : taken + count])
                    number, taken = number + count, taken + count
            yield stretches
