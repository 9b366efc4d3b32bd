"""Makes a patch: says what to copy, lets the reader's own code predict the result, and fixes what it gets wrong."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from polyglot.diagnostics import fail
from polyglot.files import write_files
from polyglot.ir.limits import MAX_PACKAGE_SIZE
from polyglot.packing.contents import open_unlinked
from polyglot.packing.pairing import Pairing
from polyglot.runtime.image import Image, KnownSchema
from polyglot.runtime.opening import Source
from polyglot.runtime.patch_file import INDEX_KINDS, Copy, Plan, Recipe, work_limit, write_patch
from polyglot.runtime.patching import assemble, covered_by

_WORTH_BUILDING = 256
"""A new index section of more bytes is left for the reader to build."""
_FIX_OVERHEAD = 2
"""Fixes that are no further apart are joined."""


def patch(old: Source, new: Source, out: Path | str | None = None, *, after: Sequence[Source] = ()) -> bytes:
    """A patch that turns `old`, with the patches `after` applied, into `new`. It is also written to `out`, if given."""
    made = make_patch(open_unlinked(old, after), open_unlinked(new))
    if out is not None:
        write_files({Path(out): made})
    return made


def make_patch(old: Image, new: Image) -> bytes:
    """Both must have been checked."""
    if old.schema.groups != new.schema.groups:
        fail("a patch cannot change a package's groups, and these two were built for different ones")
    pairing = Pairing(old, new)
    unpaired = [number for number in range(len(new.sections)) if number not in pairing.sources]
    built = {n for n in unpaired if new.sections[n].kind in INDEX_KINDS and new.sections[n].size > _WORTH_BUILDING}
    made = _patch(old, new, pairing, built)
    covered = sum(section.count for number in built for section in covered_by(new, new.sections[number]))
    if max(len(new.data), covered) > work_limit(len(old.data), len(made)):
        return _patch(old, new, pairing, set())
    return made


def _patch(old: Image, new: Image, pairing: Pairing, built: set[int]) -> bytes:
    recipes = [
        Recipe(
            section.kind,
            section.id,
            section.slot,
            section.count,
            section.stride,
            pairing.sources.get(number, 0),
            None if number in built else list(_pieces(new, number, pairing.copies.get(number, {}))),
        )
        for number, section in enumerate(new.sections)
    ]
    schema = b"" if new.encoded_schema == old.encoded_schema else new.encoded_schema
    predicted, _ = assemble(old, Plan(schema, recipes), MAX_PACKAGE_SIZE, KnownSchema(new.encoded_schema, new.schema))
    wrong = np.frombuffer(predicted, np.uint8) != np.frombuffer(new.data, np.uint8)
    for section in (new.sections[number] for number in built):
        wrong[section.position : section.position + section.size] = False
    fixes = list(_fixes(new, wrong))
    return write_patch(Plan(schema, recipes, fixes), old.sections, old.checksum, new.checksum)


def _pieces(new: Image, number: int, copies: dict[int, Copy]) -> Iterator[Copy | bytes]:
    section = new.sections[number]
    done = 0
    for row, copy in (*copies.items(), (section.count, None)):
        if row > done:
            yield bytes(new.data[section.position + done * section.stride : section.position + row * section.stride])
        if copy:
            yield copy
            done = row + copy.count


def _fixes(new: Image, wrong: np.typing.NDArray[np.bool_]) -> Iterator[tuple[int, bytes]]:
    done = new.sections[0].position if new.sections else len(wrong)
    places = np.flatnonzero(wrong[done:]) + done
    if len(places):
        breaks = np.flatnonzero(np.diff(places) > _FIX_OVERHEAD + 1)
        starts, lasts = places[np.append(0, breaks + 1)], places[np.append(breaks, -1)]
        for start, last in zip(starts.tolist(), lasts.tolist(), strict=True):
            yield start - done, bytes(new.data[start : last + 1])
            done = last + 1
