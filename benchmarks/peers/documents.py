"""A workload's data as one plain document, from which every peer's file is made."""

from itertools import islice
from typing import Any

import numpy as np

from benchmarks.peers.shapes import Kind, Member, Record, Shapes
from polyglot import ir
from polyglot.runtime.columns import Column, Dataset, Items, Lists, Numbers, Records

type Row = dict[str, Any]
type Document = dict[str, list[Row]]


def document_of(shapes: Shapes, dataset: Dataset) -> Document:
    """The rows of each table, in the package's order. Zeros, nulls and empty arrays are left out."""
    document: Document = {table.rows: [] for table in shapes.tables.values()}
    firsts: dict[str, int] = {}
    number = 0
    for objects in dataset.objects:
        firsts.setdefault(shapes.schema.lineage(objects.struct)[0].name, number)
        number += len(objects.records)

    def values(member: Member, column: Column) -> list[Any]:
        match column:
            case Lists(counts, items):
                flat = iter(values(member, items) if len(items) else ())
                lists = [list(islice(flat, count)) for count in counts.tolist()]
                return lists if member.many else [next(iter(single), None) for single in lists]
            case Records():
                return rows(shapes.records[member.declared], column)
            case Items():
                return column.tolist()
            case Numbers(numbers) if member.kind is Kind.REFERENCE:
                return list(np.where(numbers < 0, 0, numbers - firsts[member.table] + 1).tolist())
            case Numbers(numbers) if member.scalar is ir.Scalar.F32:
                # The shortest text of the f32, as a person would type it: a longer one would slow the peer's parser.
                return list(map(float, numbers.astype(str).tolist()))
            case _:
                return list(column.values.astype(member.scalar.code if member.scalar else None).tolist())

    def rows(record: Record, column: Records) -> list[Row]:
        names = [member.snake for member in record.members]
        columns = [values(member, column.fields[member.name]) for member in record.members]
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

    for objects in dataset.objects:
        table = shapes.tables[shapes.schema.lineage(objects.struct)[0].name]
        variant = [record.name for record in table.variants].index(objects.struct)
        defaults = {member.snake: _default(member) for member in table.members} | {"variant": 0}
        document[table.rows] += (
            {name: value for name, value in (row | {"variant": variant}).items() if value != defaults[name]}
            for row in rows(table.variants[variant], objects.records)
        )
    return document


def _default(member: Member) -> object:
    """What a peer reads for an absent field. Text and structs are always written, so that no reader tests for them."""
    return [] if member.many else 0 if member.scalar and not member.optional else None
