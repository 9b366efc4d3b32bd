"""Carries columns from a package's schema to a reader's, exactly or not at all. See docs/updates-format.md."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Column, Integers, Items, Lists, Numbers, Records
from polyglot.runtime.datasets import repeated
from polyglot.runtime.indexing import sorted_entries
from polyglot.runtime.matching import Matching, MemberMatching
from polyglot.runtime.slots import slots_of

LEFT_OUT = -2
"""The new number of an object whose struct the reader does not know."""


class _RefusedError(Exception):
    pass


class Converter:
    """Goes on after a field that cannot be converted, so that `faults` names them all.

    `renumbered` gives each old object number its new one, and ends with `NULL`. `struct_ids` gives each new number's
    struct.
    """

    def __init__(self, matching: Matching, renumbered: Integers, struct_ids: Integers, faults: list[str]) -> None:
        self.matching, self.schema = matching, matching.wanted
        self.renumbered, self.struct_ids = renumbered, struct_ids
        self.faults = faults

    def records(self, stored: str, wanted: str, column: Records) -> Records:
        matches = self.matching.fields(stored, wanted)
        fields: dict[str, Column] = {}
        for field in self.schema.fields[wanted]:
            try:
                if old := matches.get(field.name):
                    fields[field.name] = self.values(old.type, field.type, column.fields[old.name])
                elif self._needs_a_target(field.type):
                    raise _RefusedError("the package lacks it, and a pointer that is never null has no default")
            except _RefusedError as error:
                self.faults.append(f"{wanted}.{field.name}: {error}")
            if field.name not in fields:
                fields[field.name] = repeated(self.schema, field.type, column.count, field.default)
        return Records(column.count, fields)

    def _needs_a_target(self, type_: ir.Type) -> bool:
        return any(
            isinstance(one.type, ir.PointerType) and not one.type.nullable for one in slots_of(self.schema, type_)
        )

    def values(self, old: ir.Type, new: ir.Type, column: Column) -> Column:
        if not len(column):
            return repeated(self.schema, new, 0)
        if isinstance(old, ir.OptionalType) and isinstance(column, Lists):
            if isinstance(new, ir.OptionalType):
                return Lists(column.counts, self.values(old.item, new.item, column.items))
            if len(column.items) < len(column):
                raise _RefusedError("a value is absent, and the field is not optional")
            return self.values(old.item, new, column.items)
        if isinstance(new, ir.OptionalType):
            return Lists(np.ones(len(column), np.int32), self.values(old, new.item, column))
        if not self.matching.can_convert(old, new):
            raise _RefusedError(f"the package has {old}, which cannot be read as {new}")
        match old, new, column:
            case ir.StructType(stored), ir.StructType(wanted), Records():
                return self.records(stored, wanted, column)
            case ir.PointerType(), ir.PointerType() as pointer, Numbers(numbers):
                return Numbers(self._pointers(pointer, numbers))
            case ir.EnumType(stored), ir.EnumType(wanted), Numbers():
                return self._members(self.matching.stored.enum[stored], self.schema.enum[wanted], column)
            case ir.SubtypeType(), ir.SubtypeType(base), Items():
                return _each_distinct(column, lambda name: self._subtype(name, base), None)
            case ir.ScalarType() | ir.BigIntType(), ir.ScalarType() | ir.BigIntType(), Numbers() | Items() if (
                old != new
            ):
                return _numbers(old, new, column)
            case ir.ArrayType(a) | ir.FixedArrayType(a), ir.ArrayType(b) | ir.FixedArrayType(b), Lists(counts, items):
                if isinstance(new, ir.FixedArrayType) and (counts != new.length).any():
                    raise _RefusedError(f"an array does not have the length of {new}")
                return Lists(counts, self.values(a, b, items))
            case ir.MapType() as stored_map, ir.MapType() as wanted_map, Lists():
                return self._map(stored_map, wanted_map, column)
            case _:
                return column

    def _pointers(self, pointer: ir.PointerType, numbers: Integers) -> Integers:
        targets = self.renumbered[numbers]
        if not pointer.nullable and (targets == NULL).any():
            raise _RefusedError("a pointer is null, which the field does not allow")
        struct, found = self.schema.struct[pointer.target], self.struct_ids[targets[targets >= 0]]
        if (targets == LEFT_OUT).any() or ((found < struct.id) | (found > struct.last_id)).any():
            raise _RefusedError(f"it points at an object that is no {pointer.target} here")
        return targets

    def _members(self, stored: ir.EnumDef, wanted: ir.EnumDef, column: Numbers) -> Column:
        members = MemberMatching(stored, wanted)

        def convert(value: int) -> int:
            if (result := members.convert(value)) is None:
                raise _RefusedError(f"{wanted.name} has no member for {members.name(value)}, and no fallback")
            return result

        return _each_distinct(column, convert, wanted.scalar)

    def _subtype(self, name: str, base: str) -> str:
        becomes = self.matching.becomes[name]
        if becomes is None or not self.schema.is_a(becomes, base):
            raise _RefusedError(f"it names {name}, which is no {base} here")
        return becomes

    def _map(self, old: ir.MapType, new: ir.MapType, column: Lists) -> Column:
        if not isinstance(entries := column.items, Records) or not entries.count:
            return repeated(self.schema, new, len(column))
        keys = self.values(old.key, new.key, entries.fields["key"])
        items = self.values(old.item, new.item, entries.fields["item"])
        converted = Lists(column.counts, Records(entries.count, {"key": keys, "item": items}))
        if sorted_entries(self.schema, new, converted)[1]:
            raise _RefusedError("two keys of a map would become one")
        return converted


def _each_distinct(column: Numbers | Items, convert: Callable[[Any], Any], result: ir.Scalar | None) -> Column:
    """Converts each value that occurs once: to numbers of the `result` type, or else to Python values."""
    used, codes = np.unique(column.codes if isinstance(column, Items) else column.values, return_inverse=True)
    values = [column.distinct[code] for code in used.tolist()] if isinstance(column, Items) else used.tolist()
    converted = list(map(convert, values))
    return Numbers(np.array(converted, result.code)[codes]) if result else Items(converted, codes)


def _numbers(old: ir.Type, new: ir.Type, column: Numbers | Items) -> Column:
    source, result = (type_.scalar if isinstance(type_, ir.ScalarType) else None for type_ in (old, new))
    if isinstance(column, Numbers) and source and result and ir.Scalar.FIXED not in (source, result):
        if source.is_integer and result.is_integer:
            for extreme in (column.values.min(), column.values.max()):
                _exactly(int(extreme), source, result)
            return Numbers(column.values.astype(result.code))
        if result.is_float:
            with np.errstate(all="ignore"):
                floats = column.values.astype(result.code)
            small = source.is_float or np.abs(floats).max() < 2**53
            if small and np.array_equal(floats, column.values, equal_nan=source.is_float):
                return Numbers(floats)
    return _each_distinct(column, lambda value: _exactly(value, source, result), result)


def _exactly(value: int | float, source: ir.Scalar | None, result: ir.Scalar | None) -> int | float:
    """None stands for `bigint`."""
    if result and result.is_float:
        with np.errstate(over="ignore"):
            rounded = float(np.dtype(result.code).type(value))
        if rounded == value or math.isnan(rounded):
            return rounded
    elif isinstance(value, int) or math.isfinite(value):
        number = Fraction(value) / (ir.FIXED_SCALE if source is ir.Scalar.FIXED else 1)
        number *= ir.FIXED_SCALE if result is ir.Scalar.FIXED else 1
        if number.is_integer() and (result is None or result.limits[0] <= number <= result.limits[1]):
            return int(number)
    shown = "a value" if source in (None, ir.Scalar.FIXED) else str(value)
    raise _RefusedError(f"{shown} does not fit {result} exactly")
