"""An element's slots, grouped so that one NumPy call checks all those of a kind."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.slots import BOOL, Element, Slot, Tag, element_size, pool_element, slots_of


class Allowed(Struct, frozen=True):
    """The values that a bool, enum, flags, `type<>` or tag may hold, with its bits read as unsigned."""

    size: int
    least: int
    greatest: int
    mask: int | None = None
    """For flags whose bits leave gaps."""
    members: tuple[int, ...] = ()
    """For an enum whose values leave gaps."""


class Aim(Struct, frozen=True):
    """What a pointer may aim at: objects with an id in `first..last`, or with `first` of -1, resources."""

    first: int
    last: int
    nullable: bool


class ValueGroup(Struct, frozen=True):
    allowed: Allowed
    slots: Sequence[Slot]
    columns: NDArray[np.intp]


class Plan(Struct, frozen=True):
    values: Sequence[ValueGroup]
    references: Sequence[Slot]
    """Text spans, then array spans, then pointers."""
    texts: int
    arrays: int
    aims: Sequence[tuple[Aim, slice]]
    """Stretches of `references`."""
    words: NDArray[np.intp]
    """The u32 columns to fetch: each reference's offset, then each span's count."""
    origins: NDArray[np.uint32]
    """As a column: the place in the element from which each reference's offset counts."""
    item_sizes: NDArray[np.uint32]
    """As a column: the size of each array's elements."""
    boxed: Sequence[int]
    """The arrays that are optionals."""


def plan_of(schema: ir.Schema, element: Element) -> Plan:
    """The schema keeps the answer."""
    plans: dict[Element, Plan] = schema.__dict__.setdefault("_check_plans", {})
    if element not in plans:
        plans[element] = make_plan(schema, slots_of(schema, element))
    return plans[element]


def make_plan(schema: ir.Schema, slots: Sequence[Slot]) -> Plan:
    texts: list[Slot] = []
    arrays: list[Slot] = []
    by_aim: dict[Aim, list[Slot]] = {}
    by_type: dict[ir.Type | Tag, list[Slot]] = {}
    for slot in slots:
        if isinstance(slot.type, ir.TextType):
            texts.append(slot)
        elif slot.is_span:
            arrays.append(slot)
        elif isinstance(slot.type, ir.PointerType):
            target = schema.struct[slot.type.target]
            by_aim.setdefault(Aim(target.id, target.last_id, slot.type.nullable), []).append(slot)
        elif isinstance(slot.type, ir.FileType):
            by_aim.setdefault(Aim(-1, -1, True), []).append(slot)
        else:
            by_type.setdefault(slot.type, []).append(slot)
    spans = texts + arrays
    references, aims = list(spans), []
    for aim, pointers in by_aim.items():
        aims.append((aim, slice(len(references), len(references) + len(pointers))))
        references += pointers
    values = []
    for type_, members in by_type.items():
        allowed = _allowed(schema, type_)
        values.append(ValueGroup(allowed, members, np.array([slot.offset // allowed.size for slot in members])))
    return Plan(
        values,
        references,
        len(texts),
        len(arrays),
        aims,
        np.array([slot.offset // 4 for slot in references] + [slot.offset // 4 + 1 for slot in spans], np.intp),
        _column([slot.offset + (number >= len(spans)) for number, slot in enumerate(references)]),
        _column([element_size(schema, pool_element(slot.type)) for slot in arrays]),
        [number for number, slot in enumerate(arrays) if isinstance(slot.type, ir.OptionalType)],
    )


def _column(numbers: Sequence[int]) -> NDArray[Any]:
    return np.array(numbers, np.uint32).reshape(-1, 1)


def _allowed(schema: ir.Schema, type_: ir.Type | Tag) -> Allowed:
    known: dict[ir.Type | Tag, Allowed] = schema.__dict__.setdefault("_allowed", {})
    if type_ in known:
        return known[type_]
    match type_:
        case Tag(name):
            allowed = Allowed(2, schema.struct[name].id, schema.struct[name].id)
        case ir.SubtypeType(base):
            allowed = Allowed(2, schema.struct[base].id, schema.struct[base].last_id)
        case ir.EnumType(name):
            allowed = _allowed_members(schema.enum[name])
        case _:
            assert type_ == BOOL
            allowed = Allowed(1, 0, 1)
    known[type_] = allowed
    return allowed


def _allowed_members(enum: ir.EnumDef) -> Allowed:
    size = enum.scalar.size
    if enum.is_flags:
        mask = enum.mask % 256**size
        return Allowed(size, 0, mask, mask=mask if mask & (mask + 1) else None)
    members = sorted({member.value % 256**size for member in enum.members})
    has_gaps = members[-1] - members[0] >= len(members)
    return Allowed(size, members[0], members[-1], members=tuple(members) if has_gaps else ())
