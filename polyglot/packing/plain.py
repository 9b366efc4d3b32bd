"""Turns columns into the plain values that JSON can hold, a whole column at a time."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, assert_never, cast

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from polyglot import ir
from polyglot.diagnostics import fail
from polyglot.packing.contents import Contents
from polyglot.runtime.columns import Column, Items, Lists, Numbers, Records
from polyglot.runtime.datasets import repeated
from polyglot.sources.scalars import fixed_text

type Spelling = Mapping[tuple[str, str], str]
"""Other names to show: for (struct, field) and (enum, member), and for ("", type)."""


class Plain:
    """With `raw_json`, a `json` field stays encoded, so that its numbers keep every digit on their way out."""

    def __init__(self, contents: Contents, *, spelling: Spelling | None = None, raw_json: bool = False) -> None:
        self._schema = contents.schema
        self._resources = contents.dataset.resources
        self._targets: list[str | None] = [*contents.paths, None]  # A null pointer is -1.
        self._spelling = spelling or {}
        self._json = msgspec.json.Decoder(msgspec.Raw if raw_json else Any)
        self._file = cache(self._describe_file)

    def type_name(self, name: str) -> str:
        return self._spelling.get(("", name), name)

    def records(self, struct: str, records: Records) -> list[dict[str, Any]]:
        fields = self._schema.fields[struct]
        if not fields or not records.count:
            return [{} for _ in range(records.count)]
        names = [self._spelling.get((struct, field.name), field.name) for field in fields]
        columns = [self.values(field.type, records.fields[field.name]) for field in fields]
        return [dict(zip(names, row, strict=False)) for row in zip(*columns, strict=True)]

    def values(self, type_: ir.Type, column: Column) -> list[Any]:
        if not len(column):
            return []
        match type_:
            case ir.ScalarType(ir.Scalar.FIXED):
                return _each_number(cast(Numbers, column).values, fixed_text)
            case ir.ScalarType() | ir.VectorType():
                return _numbers(cast(Numbers, column).values)
            case ir.EnumType(name):
                return self._members(self._schema.enum[name], cast(Numbers, column).values)
            case ir.PointerType():
                return list(map(self._targets.__getitem__, cast(Numbers, column).values.tolist()))
            case ir.TextType(text):
                texts = cast(Items, column).tolist()
                return list(map(self._json_value, texts)) if text is ir.Text.JSON else texts
            case ir.BigIntType():
                return list(map(_bigint_text, cast(Items, column).tolist()))
            case ir.SubtypeType():
                return list(map(self.type_name, cast(Items, column).tolist()))
            case ir.FileType():
                return [dict(self._file(path)) if path else None for path in cast(Items, column).tolist()]
            case ir.StructType(name):
                return self.records(name, cast(Records, column))
            case ir.ArrayType() | ir.FixedArrayType() | ir.OptionalType() | ir.MapType() | ir.CurveType():
                return self._containers(type_, cast(Lists, column))
            case _:
                assert_never(type_)

    def default(self, field: ir.Field) -> Any:
        """What the field holds where data does not mention it."""
        try:
            return self.values(field.type, repeated(self._schema, field.type, 1, field.default))[0]
        except KeyError:  # No member has the default's value.
            return None

    def _containers(self, type_: ir.Type, lists: Lists) -> list[Any]:
        counts = lists.counts.tolist()
        bounds = pairwise(accumulate(counts, initial=0))
        match type_:
            case ir.OptionalType(item):
                present = iter(self.values(item, lists.items))
                return [next(present) if count else None for count in counts]
            case ir.MapType(key, item) if len(lists.items):
                entries = cast(Records, lists.items).fields
                keys = ("|".join(one) if type(one) is list else str(one) for one in self.values(key, entries["key"]))
                pairs = list(zip(keys, self.values(item, entries["item"]), strict=True))
                return [dict(pairs[start:end]) for start, end in bounds]
            case ir.MapType():
                return [{} for _ in counts]
        item = type_.item if isinstance(type_, ir.ArrayType | ir.FixedArrayType) else ir.VectorType(ir.Vector.VEC4)
        items = self.values(item, lists.items)
        return [items[start:end] for start, end in bounds]

    def _members(self, enum: ir.EnumDef, values: NDArray[Any]) -> list[Any]:
        names: dict[int, str] = {}
        for member in enum.members:
            names.setdefault(member.value, self._spelling.get((enum.name, member.name), member.name))
        if not enum.is_flags:
            return list(map(names.__getitem__, values.tolist()))

        def members_in(bits: int) -> list[str]:
            # Single bits first, so that `All` is shown only for bits that have no name of their own. Bits that
            # only a wider member has are valid too, and are shown as a number.
            chosen, left = set(), bits
            for mask in sorted(names, key=int.bit_count):
                if mask & bits == mask and mask & left:
                    chosen.add(mask)
                    left &= ~mask
            return [name for mask, name in names.items() if mask in chosen] + [str(left)] * bool(left)

        return list(map(list, _each_number(values, members_in)))

    def _json_value(self, text: str) -> Any:
        try:
            return self._json.decode(text)
        except msgspec.DecodeError, RecursionError:
            fail(f"a json field of this package holds text that cannot be read as JSON: {text[:60]}")

    def _describe_file(self, path: str) -> dict[str, object]:
        data = memoryview(self._resources[path])
        return {"path": path, "size": data.nbytes, "hash": xxhash.xxh64_hexdigest(data)}


def _each_number(values: NDArray[Any], show: Callable[[int], Any]) -> list[Any]:
    distinct, codes = np.unique(values, return_inverse=True)
    return Items(list(map(show, distinct.tolist())), codes).tolist()


def _numbers(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind != "f":
        return list(values.tolist())
    if values.dtype == np.float32:
        # The double nearest to an f32's shortest text prints as that text. Bits keep -0.0 apart from 0.0.
        distinct, codes = np.unique(np.ascontiguousarray(values).view(np.uint32), return_inverse=True)
        doubles = np.array(list(map(float, distinct.view(np.float32).astype(str).tolist())))
        values = doubles[codes].reshape(values.shape)
    if np.isfinite(values).all():
        return list(values.tolist())
    named = [value if math.isfinite(value) else str(value) for value in values.ravel().tolist()]
    return list(np.array(named, object).reshape(values.shape).tolist())


def _bigint_text(value: int) -> str:
    """`str` refuses integers of more than 4,300 digits."""
    return format(Decimal(value), "f")
