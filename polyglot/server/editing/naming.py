"""Paths and keys for new objects."""

import re
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from polyglot import ir
from polyglot.project.names import is_device
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.values import Record, Value
from polyglot.sources.listing import SUFFIX, is_object_name
from polyglot.sources.tables.cells import is_plain_text

_PLAIN_STEP = re.compile(r"(?![ .])[^\x00-\x1f\x7f<>:\"\\|?*#\ud800-\udfff]{1,200}(?<![ .])")


def new_file(catalog: Catalog, path: str) -> Path:
    """The object file for a path that a user typed. It is within the objects folder, and free on every system."""
    folder, name = catalog.project.objects, f"{path}{SUFFIX}"
    if not all(_PLAIN_STEP.fullmatch(step) and not is_device(step) for step in path.split("/")):
        raise EditError(f"'{path}' is not a plain path such as 'items/sword'")
    file = folder / name
    if not file.resolve().is_relative_to(folder.resolve()):
        raise EditError(f"'{path}' is behind a link that leads out of {folder}")
    if not is_object_name(folder, name, [table.file for table in catalog.project.tables]):
        raise EditError(f"a file named '{name}' would not be read as an object")
    folded = path.casefold()
    if taken := next((other for other in catalog.paths if other.casefold() == folded), None):
        raise EditError(f"another object has the path '{taken}'")
    if catalog.drafts.read(file) is not None:
        raise EditError(f"{file} exists already")
    return file


def variants(word: str) -> Iterator[str]:
    """The word, and then the word with one number after another."""
    return chain([word], (f"{word}_{number}" for number in count(2)))


def with_fresh_keys(catalog: Catalog, record: Record, word: str, objects: list[Value]) -> Record:
    """Gives some of its objects keys and unique values that no other has. `word` is the key to try for the first."""
    used: set[tuple[ir.Index, str | int]] = set()
    for one in objects:
        for index in (index for struct in catalog.schema.lineage(one.struct) for index in struct.indexes):
            if index.kind is ir.IndexKind.INDEX or len(index.fields) > 1 or one.parts is None:
                continue
            value = record.at((*one.steps, index.fields[0]))
            wanted = word if (one is objects[0] and value.is_key) or not value.typed else str(value.typed)
            for key in _candidates(catalog, index, value.type, wanted):
                if (index, key) not in used and catalog.by_key(index, key) is None:
                    used.add((index, key))
                    record = replace(record, tree=value.replaced(key))
                    break
    return record


def _candidates(catalog: Catalog, index: ir.Index, type_: ir.Type, word: str) -> Iterator[str | int]:
    if is_plain_text(type_):
        yield from variants(word)
    elif isinstance(type_, ir.ScalarType) and type_.scalar.is_integer:
        limit = type_.scalar.limits[1] + 1
        yield from chain(range(max(catalog.keys(index).keys, default=0) + 1, limit), range(1, limit))
    elif isinstance(type_, ir.EnumType):
        yield from (member.name for member in catalog.schema.enum[type_.name].members)
