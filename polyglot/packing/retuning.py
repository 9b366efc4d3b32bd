"""Writes new numbers into a copy of a package, which gives the bytes of packing it again."""

from collections.abc import Buffer, Mapping

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Numbers
from polyglot.runtime.container import Kind, Section
from polyglot.runtime.image import KnownSchema, read_image, seal, strided
from polyglot.runtime.memory import Memory
from polyglot.runtime.paths import Paths
from polyglot.runtime.placing import Part
from polyglot.runtime.slots import Element, element_size
from polyglot.sources.edits import Retuned
from polyglot.sources.walking import is_pointer, rewrite


def retune(package: Buffer, known: KnownSchema, objects: Mapping[str, Retuned]) -> bytearray:
    """Objects that the package does not hold are passed over."""
    schema, data = known.schema, bytearray(package)
    memory = Memory(read_image(package, known=known, trusted=True))
    paths = Paths(memory)
    for path, one in objects.items():
        if one.struct in schema.struct and (position := paths.find(memory, path)):
            record = rewrite(
                schema, one.struct, one.record, is_pointer, lambda site: Numbers(np.full(len(site.column), NULL))
            )
            _write(data, schema, position, ir.StructType(one.struct), record)
    seal(data)
    return data


def _write(data: bytearray, schema: ir.Schema, position: int, element: Element, column: Column) -> None:
    """The elements of neighbouring arrays are neighbours too, so each pool has one stretch to write."""
    part = Part(Kind.POOL, 0, 0, len(column), element_size(schema, element))
    part.place(schema, 0, element, column)
    stretch = Section(Kind.POOL, 0, 0, part.count, position, part.count * part.stride)
    for offset, values in part.numbers:
        strided(data, stretch, offset, values.dtype, values.shape[1] if values.ndim > 1 else None)[:] = values
    for offset, inner, lists in part.arrays:
        if len(lists.items):
            row = int(np.flatnonzero(lists.counts)[0])
            start = position + row * part.stride + offset + int(strided(data, stretch, offset, "i")[row])
            _write(data, schema, start, inner, lists.items)
