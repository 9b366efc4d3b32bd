"""Recognises an edit that changes only numbers, on which no other object and no position in a package depends."""

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.runtime.columns import Column, Items, Lists, Numbers, Records
from polyglot.sources.checks import check_values
from polyglot.sources.graph import Graph
from polyglot.sources.reading import Sources
from polyglot.sources.shares import Edit


class Retuned(Struct, frozen=True):
    """An object with new numbers, which have passed the schema's checks."""

    struct: str
    owner: str
    """The path of its file."""
    record: Records
    """One row, with its pointers as they are written."""


def retuned(schema: ir.Schema, edit: Edit | None) -> dict[str, Retuned] | None:
    """By path, every object of the edited files. None if anything else has changed, or anything is or was wrong."""
    if edit is None or edit.before.unreadable or edit.after.unreadable:
        return None
    old, new = (Graph(schema, Sources(share.batches, (), ())) for share in (edit.before, edit.after))
    if old.findings or new.findings or _identities(old) != _identities(new) or check_values(new):
        return None
    found = {}
    for struct, store in new.stores.items():
        before = old.stores[struct].records
        indexed = {name for one in schema.lineage(struct) for index in one.indexes for name in index.fields}
        for field in schema.fields[struct]:
            columns = before.fields[field.name], store.records.fields[field.name]
            if not _alike(schema, field.type, *columns, exactly=field.name in indexed):
                return None
        for row, number in enumerate(range(store.first, store.numbers.stop)):
            found[new.path_of(number)] = Retuned(struct, new.owner_of(number), store.records.take(np.array([row])))
    return found


def _identities(graph: Graph) -> list[object]:
    return [(graph.path_of(n), graph.struct_of(n), graph.groups_of(n), graph.owner_of(n)) for n in range(graph.count)]


def _alike(schema: ir.Schema, type_: ir.Type, old: Column, new: Column, *, exactly: bool) -> bool:
    """For columns of one length."""
    if not len(old):
        return True
    match type_, old, new:
        case _, Numbers(before), Numbers(after):
            return not exactly or before.tobytes() == after.astype(before.dtype).tobytes()
        case _, Items() as before, Items() as after:
            return before.tolist() == after.tolist()
        case ir.StructType(name), Records(_, before), Records(_, after):
            fields = schema.fields[name]
            return all(_alike(schema, one.type, before[one.name], after[one.name], exactly=exactly) for one in fields)
        case ir.MapType(key, item), Records(_, before), Records(_, after):
            same_keys = _alike(schema, key, before["key"], after["key"], exactly=True)
            return same_keys and _alike(schema, item, before["item"], after["item"], exactly=exactly)
        case _, Lists() as before, Lists() as after:
            inner = type_.item if isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.OptionalType) else type_
            same_counts = np.array_equal(before.counts, after.counts)
            return same_counts and _alike(schema, inner, before.items, after.items, exactly=exactly)
        case _:
            return False
