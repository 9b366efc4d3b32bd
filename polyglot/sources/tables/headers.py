"""Matches a table's headers to fields, and to the parts of fields that dotted headers name."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from msgspec import Struct

from polyglot import ir
from polyglot.ir.limits import MAX_STRUCT_DEPTH
from polyglot.sources.batches import Entry, FieldPath, Written
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.cells import without_optional
from polyglot.sources.values import Converter

_STEP = re.compile(r"\s*(?:\[([^\]]*)\]\s*\.?|([^.\[\]]+)\.?)")


class UnknownColumnError(BadValueError):
    """The header names a field that is not there."""


class Slot(Struct, eq=False):
    """A value that one column gives whole, or that its `parts` give together."""

    type: ir.Type
    step: str | int | Entry = ""
    field: ir.Field | None = None
    column: int | None = None
    parts: dict[Any, Slot] = {}
    """By field name, position, or typed key."""

    def leaves(self) -> Iterator[Slot]:
        if self.column is not None:
            yield self
        for part in self.parts.values():
            yield from part.leaves()

    def columns(self) -> list[int]:
        return [leaf.column for leaf in self.leaves() if leaf.column is not None]

    def column_at(self, path: FieldPath) -> int | None:
        """The first column of the value that is nearest to `path`, or None if it has none."""
        slot = self
        for step in (step for step in path if not isinstance(step, Written)):
            wanted = step.key if isinstance(step, Entry) else step
            steps = {part.step.key if isinstance(part.step, Entry) else part.step: part for part in slot.parts.values()}
            if wanted not in steps:
                break
            slot = steps[wanted]
        return None if slot is self else min(slot.columns(), default=None)

    def cut_at_gaps(self) -> Iterator[tuple[int, int]]:
        """Where an array's columns skip a position, drops the later ones, and gives that position and a column."""
        if isinstance(without_optional(self.type), ir.ArrayType):
            missing = next(position for position in count() if position not in self.parts)
            if later := [self.parts.pop(position) for position in sorted(self.parts) if position > missing]:
                yield missing, min(later[0].columns())
        for part in self.parts.values():
            yield from part.cut_at_gaps()


def steps_of(header: str) -> list[str]:
    """`Parts[1].Icon` and `Parts.1.Icon` are the same steps. Brackets may hold a key with a dot."""
    matches = list(_STEP.finditer(header))
    if "".join(match[0] for match in matches) != header:
        return [header]
    return [(match[2] or match[1]).strip() for match in matches]


def add_column(converter: Converter, root: Slot, header: str, column: int) -> None:
    """Raises `BadValueError`, and then leaves `root` as it was."""
    steps = steps_of(header)
    if len(steps) > MAX_STRUCT_DEPTH:
        raise BadValueError(f"this header has more than {MAX_STRUCT_DEPTH} parts")
    chain, keys = [root], []
    for word in steps:
        key, part = _part(converter, chain[-1], word)
        keys.append(key)
        chain.append(chain[-1].parts.get(key, part))
    if chain[-1].parts or any(slot.column is not None for slot in chain):
        raise BadValueError("an earlier column already gives this value, or a part of it")
    chain[-1].column = column
    for owner, key, part in zip(chain, keys, chain[1:], strict=False):
        owner.parts[key] = part


def _part(converter: Converter, owner: Slot, word: str) -> tuple[Any, Slot]:
    match type_ := without_optional(owner.type):
        case ir.StructType(name) | ir.PointerType(name, child=True) | ir.PointerType(name, aux=True):
            names = converter.fields(name)
            if (field := names.find(word)) is None:
                raise UnknownColumnError(f"unknown field '{word}' in {name}{names.hint(word)}")
            if field.no_in:
                raise BadValueError(f"'{field.name}' is [no-in], so data cannot give it")
            return field.name, Slot(field.type, field.name, field)
        case ir.ArrayType(item) | ir.FixedArrayType(item):
            if not re.fullmatch("[0-9]{1,9}", word):
                raise BadValueError(f"expected a position in {type_}, counted from 0, found '{word}'")
            if isinstance(type_, ir.FixedArrayType) and int(word) >= type_.length:
                raise BadValueError(f"{type_} has no position {word}; they count from 0")
            return int(word), Slot(item, int(word))
        case ir.VectorType(vector):
            positions = {name: at for at, letter in enumerate(vector.components) for name in (letter, str(at))}
            if (position := positions.get(word.lower())) is None:
                raise BadValueError(f"a {vector} has no part '{word}'; its parts are {', '.join(vector.components)}")
            return position, Slot(ir.ScalarType(vector.scalar), position)
        case ir.MapType(key, item):
            return converter.key(key, word), Slot(item, Entry(word, len(owner.parts)))
        case _:
            raise BadValueError(f"a {type_} is given whole, so it has no part '{word}'")
