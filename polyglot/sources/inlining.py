"""Makes each inline object an object of its own, with a path such as `owner#Parts[2].Icon`."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.runtime.columns import Column, Items
from polyglot.runtime.texts import Texts
from polyglot.sources.batches import Batch, FieldPath, Inline, Origin, Place, Written, describe, list_paths
from polyglot.sources.gathering import records_of
from polyglot.sources.walking import Site, is_pointer, rewrite


class _Found(Struct, frozen=True):
    inline: Inline
    path: str
    owner: str
    row: int
    steps: FieldPath


class _InlineOrigin(Struct, frozen=True):
    outer: Origin
    spots: Sequence[tuple[int, FieldPath]]

    def place(self, row: int, path: FieldPath) -> Place:
        outer_row, steps = self.spots[row]
        return self.outer.place(outer_row, (*steps, *path))


def take_out_inline(schema: ir.Schema, batch: Batch) -> tuple[Batch, list[Batch]]:
    """The batch with paths in place of inline objects, and batches of those objects and of theirs."""
    outer, pending = _take_out(schema, batch)
    inner = []
    while pending:
        done, more = _take_out(schema, pending.pop())
        inner.append(done)
        pending += more
    return outer, inner


def _take_out(schema: ir.Schema, batch: Batch) -> tuple[Batch, list[Batch]]:
    found: defaultdict[tuple[str, frozenset[str]], list[_Found]] = defaultdict(list)
    paths: list[str] = []

    def change(site: Site) -> Column:
        assert isinstance(site.column, Items)
        if isinstance(site.column.distinct, Texts) or Inline not in set(map(type, site.column.distinct)):
            return site.column
        if not paths:
            paths.extend(list_paths(batch.paths))
        # Its path spells the fields that lead to it, so it is as private as they are.
        groups = batch.groups | {outer.field.group for outer in site.lineage() if outer.field and outer.field.group}
        groups |= {struct.group for struct in schema.lineage(batch.struct) if struct.group}
        references = site.column.tolist()
        for index, (inline, row) in enumerate(zip(references, site.owners.tolist(), strict=True)):
            if isinstance(inline, Inline):
                steps = site.path(index)
                path = references[index] = f"{paths[row]}{'#' if batch.owners is None else '.'}{describe(steps)}"
                owner = paths[row] if batch.owners is None else batch.owners[row]
                steps = (*steps, Written("data")) if inline.enveloped else steps
                found[inline.struct, groups].append(_Found(inline, path, owner, int(batch.rows[row]), steps))
        return Items.of(references)

    records = rewrite(schema, batch.struct, batch.records, is_pointer, change)
    inner = [
        Batch(
            struct=struct,
            records=records_of(schema, struct, [one.inline.fields for one in objects]),
            paths=[one.path for one in objects],
            rows=np.arange(len(objects)),
            origin=_InlineOrigin(batch.origin, [(one.row, one.steps) for one in objects]),
            faults={row: one.inline.faults for row, one in enumerate(objects) if one.inline.faults},
            groups=groups,
            owners=[one.owner for one in objects],
        )
        for (struct, groups), objects in found.items()
    ]
    return replace(batch, records=records), inner
