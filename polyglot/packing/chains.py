"""The shortest chain of pointers that leads to an object."""

from collections import deque
from collections.abc import Collection, Iterator

import numpy as np
from msgspec import Struct

from polyglot.packing.contents import Contents
from polyglot.runtime.columns import NULL, Integers, Numbers, Objects, Records
from polyglot.sources.batches import describe
from polyglot.sources.walking import Site, is_pointer, sites


class Step(Struct, frozen=True):
    path: str
    type: str
    field: str | None = None
    """The pointer that leads to the next step, such as `Parts[1]`; None in the last."""


def shortest_chain(contents: Contents, target: int, roots: Collection[int] | None) -> list[Step]:
    """From a root to the object with this number; empty if no root leads there.

    With no `roots`, any object that nothing else points at is one. Where only a cycle leads to the target, the chain
    starts at the object that is farthest from it.
    """
    owners, starts = _pointing_at(contents)
    toward = {target: NULL}
    waiting = deque([target])
    while waiting:
        number = waiting.popleft()
        pointing = owners[starts[number] : starts[number + 1]]
        if not pointing if roots is None else number in roots:
            break
        for owner in pointing:
            if owner not in toward:
                toward[owner] = number
                waiting.append(owner)
    else:
        if roots is not None:
            return []
    chain = [number]
    while toward[chain[-1]] != NULL:
        chain.append(toward[chain[-1]])
    return _steps(contents, chain)


def _pointer_sites(contents: Contents, objects: Objects, records: Records) -> Iterator[tuple[Site, Integers]]:
    for site in sites(contents.schema, objects.struct, records):
        if is_pointer(site.type) and isinstance(site.column, Numbers):
            yield site, site.column.values


def _pointing_at(contents: Contents) -> tuple[list[int], list[int]]:
    """The objects that point at object n are `owners[starts[n] : starts[n + 1]]`."""
    pairs = [np.zeros((2, 0), np.int64)]
    for first, objects in contents.sections():
        found = _pointer_sites(contents, objects, objects.records)
        pairs += (np.stack([site.owners + first, targets]) for site, targets in found)
    owners, targets = np.concatenate(pairs, axis=1)
    real = np.flatnonzero((targets != NULL) & (targets != owners))
    order = real[np.argsort(targets[real], kind="stable")]
    return owners[order].tolist(), np.searchsorted(targets[order], np.arange(len(contents.paths) + 1)).tolist()


def _steps(contents: Contents, chain: list[int]) -> list[Step]:
    numbers, following = np.array(chain), np.array([*chain[1:], len(contents.paths)])
    types = [""] * len(chain)
    fields: dict[int, str] = {}
    for first, objects in contents.sections():
        positions = np.flatnonzero((numbers >= first) & (numbers < first + objects.records.count))
        for position in positions.tolist():
            types[position] = objects.struct
        for site, targets in _pointer_sites(contents, objects, objects.records.take(numbers[positions] - first)):
            for index in np.flatnonzero(targets == following[positions[site.owners]]).tolist():
                fields.setdefault(int(positions[site.owners[index]]), describe(site.path(index)))
    if not types[-1]:
        imported = contents.dataset.imports[chain[-1] - len(contents.paths)]
        types[-1] = f"{imported.struct}, imported from {imported.package}"
    return [Step(contents.paths[number], types[at], fields.get(at)) for at, number in enumerate(chain)]
