"""Where a package's bytes go."""

from collections import Counter, defaultdict

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.packing.contents import open_unlinked
from polyglot.runtime.container import Kind, Section
from polyglot.runtime.image import Image
from polyglot.runtime.opening import Source
from polyglot.runtime.slots import slots_of
from polyglot.runtime.unpacking import targets_of

_FILES, _PATHS, _IMPORTS = "(files)", "(paths)", "(imports)"
_OWNERS: dict[int, tuple[str, tuple[int, ...]]] = {
    Kind.RESOURCES: (_FILES, ()),
    Kind.PATHS: (_PATHS, (0,)),
    Kind.RUNS: (_PATHS, (0,)),
    Kind.IMPORTS: (_IMPORTS, (0, 8)),
}
"""For sections that belong to no type: their row, and the offsets of text spans that no schema describes."""


class Usage(Struct, frozen=True):
    """The bytes of one type, or of something else whose name is in brackets."""

    name: str
    count: int = 0
    fields: int = 0
    arrays: int = 0
    text: int = 0
    indexes: int = 0
    total: int = 0


class Stats(Struct, frozen=True):
    size: int
    """Of the file, and of all rows together."""
    rows: list[Usage]
    """The largest first."""


def stats(package: Source) -> Stats:
    """A string that several types share counts for the first of them in the file."""
    image = open_unlinked(package)
    parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    owners: list[str] = []
    text = image.section(Kind.TEXT)
    counted = np.zeros(text.size if text else 0, np.bool_)
    for section, element in zip(image.sections, image.elements, strict=True):
        owner, part = _owner(image, section, owners)
        owners.append(owner)
        if section.kind == Kind.TEXT:
            continue
        parts[owner][part] += section.size
        counts[owner] += section.count if section.kind == Kind.OBJECTS else 0
        slots = slots_of(image.schema, element) if element else ()
        offsets = [slot.offset for slot in slots if isinstance(slot.type, ir.TextType)]
        for offset in (*offsets, *_OWNERS.get(section.kind, ("", ()))[1]) if text else ():
            assert text is not None
            lengths = image.values(section, offset + 4, "I")
            used = lengths > 0
            starts, firsts = np.unique(targets_of(image, section, offset, 0)[used] - text.position, return_index=True)
            new = ~counted[starts]
            counted[starts] = True
            parts[owner]["text"] += int((lengths[used][firsts][new] + 1).sum())
    parts["(schema)"]["fields"] = len(image.encoded_schema)
    rows = [Usage(name, counts[name], total=part.total(), **part) for name, part in parts.items()]
    rest = len(image.data) - sum(row.total for row in rows)
    rows.append(Usage("(header and padding)", fields=rest, total=rest))
    return Stats(len(image.data), sorted(rows, key=lambda row: (-row.total, row.name)))


def _owner(image: Image, section: Section, owners: list[str]) -> tuple[str, str]:
    """The row and the column that a section's bytes go in."""
    match section.kind:
        case Kind.OBJECTS:
            return image.schema.structs[section.id].name, "fields"
        case Kind.POOL:
            return owners[section.id], "arrays"
        case Kind.SORTED:
            return image.schema.indexes[section.id].struct, "indexes"
        case Kind.HASH_SLOTS | Kind.HASH_TAGS:
            return image.schema.indexes[section.id - 1].struct if section.id else _PATHS, "indexes"
        case _:
            return _OWNERS.get(section.kind, ("", ()))[0], "fields"
