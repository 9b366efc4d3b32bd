"""The quick way from rows of standard JSON to columns. It reports nothing: a row that it doubts is handed back."""

import re
import struct
from collections.abc import Buffer, Callable, Mapping, Sequence
from functools import reduce
from itertools import compress, repeat
from operator import iconcat, is_not
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec import UNSET, Raw
from msgspec.structs import astuple
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.columns import Column, Integers, Items, Lists, Numbers, Records, join
from polyglot.runtime.texts import Texts
from polyglot.sources import lenient
from polyglot.sources.batches import Fault
from polyglot.sources.counting import count_keys, has_keys, may_have_minus_zero
from polyglot.sources.gathering import column_of, lengths
from polyglot.sources.scalars import BadValueError
from polyglot.sources.shapes import Shape, Shapes
from polyglot.sources.values import Converter

NOT_STANDARD = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""What msgspec raises for text that does not fit."""

_SMALLEST_SHARE = 8
_F32_LIMIT = 2.0**128 - 2.0**103
_SHORT_DECIMALS = re.compile(rb'(?:"?-?[0-9]{1,9}(?:\.[0-9]{1,6})?"?,)*+')


class _DoubtError(Exception):
    """Some row needs a closer look."""


_DOUBTS = (_DoubtError, BadValueError, lenient.JsonError, struct.error, *NOT_STANDARD)


class RowDecoder:
    """Decodes objects of one struct. `is_extra` and `renames` are those of `Shapes`."""

    def __init__(
        self,
        converter: Converter,
        struct: str,
        is_extra: Callable[[str], bool] = lambda _: False,
        renames: Mapping[str, str] = frozendict(),
    ) -> None:
        self._converter = converter
        self._struct = struct
        self._shapes = Shapes(converter, struct, is_extra, renames)

    def decode_array(self, text: bytes) -> Records | None:
        """All rows of a JSON array, if every one is surely right."""
        try:
            rows = self._shapes.row().decode_array(text)
            return self._records(rows, [text]) if rows else None
        except _DOUBTS:
            return None

    def decode(self, texts: Sequence[Buffer]) -> tuple[Records, Integers]:
        """The rows that are surely right, and their positions among the texts."""
        rows, positions = self._rows(texts)
        if len(positions) < len(texts):
            texts = list(map(texts.__getitem__, positions.tolist()))
        parts: list[Records] = [Records(0, {})]
        sure = np.zeros(len(rows), bool)
        # When a stretch has a doubtful row, each of its eighths is tried alone.
        stretches = [range(len(rows))] if rows else []
        while stretches:
            stretch = stretches.pop()
            part = slice(stretch.start, stretch.stop)
            try:
                parts.append(self._records(rows[part], texts[part]))
                sure[part] = True
            except _DOUBTS:
                if len(stretch) > _SMALLEST_SHARE:
                    step = max(len(stretch) // 8, _SMALLEST_SHARE)
                    stretches += [stretch[start : start + step] for start in range(0, len(stretch), step)][::-1]
        return parts[1] if len(parts) == 2 else Records.join(parts), positions[sure]

    def _rows(self, texts: Sequence[Buffer]) -> tuple[list[Any], Integers]:
        rows: list[Any] = []
        fits = np.ones(len(texts), bool)
        remaining = iter(texts)
        refused = 0
        while True:
            try:
                rows.extend(map(self._shapes.row().decode, remaining))
            except NOT_STANDARD as error:
                position = len(rows) + refused
                if isinstance(error, msgspec.ValidationError) and self._learn(texts[position]):
                    rows, remaining, refused = [], iter(texts), 0
                    fits[:] = True
                else:
                    fits[position] = False
                    refused += 1
            else:
                return rows, np.flatnonzero(fits)

    def _learn(self, text: Buffer) -> bool:
        try:
            return self._shapes.learn(lenient.parse(str(text, "utf-8")))
        except lenient.JsonError, UnicodeDecodeError, RecursionError:
            return False

    def _records(self, rows: list[Any], texts: Sequence[Buffer]) -> Records:
        columns = _Columns(self._converter, self._shapes)
        records = columns.records(self._struct, self._shapes.row(), rows)
        text = b"".join(texts)
        if not has_keys(text, columns.keys) or (columns.has_reals and may_have_minus_zero(text)):
            raise _DoubtError
        return records


class _Columns:
    """Turns decoded values into columns, and counts the keys that they came from."""

    def __init__(self, converter: Converter, shapes: Shapes) -> None:
        self._converter = converter
        self._schema = converter.schema
        self._shapes = shapes
        self._depth = 0
        self.keys = 0
        self.has_reals = False

    def records(self, name: str, shape: Shape, rows: Sequence[Any]) -> Records:
        self._depth += 1
        if self._depth > lenient.MAX_DEPTH // 4:
            raise _DoubtError
        cells = _flat(map(astuple, rows))
        columns: dict[str, Column] = {}
        for index, slot in enumerate(shape.slots):
            values = cells[index :: len(shape.slots)]
            given = None
            if slot.omissible:
                values, given = _without(UNSET, values)
            self.keys += len(values)
            if slot.field is None:
                for text in self._distinct_texts(values)[0]:
                    lenient.parse(text.decode())
                continue
            column = self._column(slot.field.type, slot.annotation, values)
            if given is not None and len(values) < len(rows):
                source = np.where(given, np.cumsum(given) - 1, len(values))
                column = join([column, self._default(slot.field)]).take(source)
            columns[slot.field.name] = column
        for field in self._schema.fields[name]:
            if field.name not in columns:
                columns[field.name] = self._default(field).take(np.zeros(len(rows), np.int32))
        self._depth -= 1
        return Records(len(rows), columns)

    def _default(self, field: ir.Field) -> Column:
        faults: list[Fault] = []
        value = self._converter.omitted(field, (), faults)
        if faults:
            raise _DoubtError
        return column_of(self._schema, field.type, [value])

    def _column(self, type_: ir.Type, annotation: Any, values: list[Any]) -> Column:
        if not values:
            return column_of(self._schema, type_, values)
        if isinstance(type_, ir.StructType):
            shape = self._shapes.of(type_.name)
            return self.records(type_.name, shape, list(map(shape.decode, values)) if annotation is Raw else values)
        if annotation is Raw:
            return self._from_text(type_, values)
        match type_:
            case ir.ScalarType(scalar):
                self.has_reals |= scalar.is_float
                return Numbers(_numbers(scalar, values))
            case ir.VectorType(vector):
                self.has_reals |= vector.scalar.is_float
                if type_ in self._shapes.named_parts:
                    self.keys += len(values) * len(vector.components)
                    values = list(map(astuple, values))
                return Numbers(_numbers(vector.scalar, _flat(values)).reshape(len(values), -1))
            case ir.EnumType(name) if type_ not in self._shapes.loose_enums:
                return Numbers(_numbers(self._schema.enum[name].scalar, _picked(self._converter.numbers(name), values)))
            case ir.EnumType() | ir.SubtypeType():
                distinct, codes = _distinct(values)
                loose = [list(value) if isinstance(value, tuple) else value for value in distinct]
                return self._converted(type_, loose).take(codes)
            case ir.ArrayType(item):
                return Lists(lengths(values), self._column(item, get_args(annotation)[0], _flat(values)))
            case ir.FixedArrayType(item):
                return self._column(ir.ArrayType(item), get_args(annotation)[0], values)
            case ir.OptionalType(item):
                present, given = _without(None, values)
                return Lists(given.astype(np.int32), self._column(item, get_args(annotation)[0], present))
            case ir.MapType():
                return self._maps(type_, get_args(annotation)[1], values)
            case ir.PointerType():
                try:
                    return Items.of(Texts.of(["" if value is None else value for value in values]))
                except TypeError:
                    return Items.of(values)
            case _:
                return Items.of(Texts.of(values))

    def _maps(self, type_: ir.MapType, annotation: Any, maps: list[dict[str, Any]]) -> Lists:
        words, codes = _distinct(_flat(maps))
        keys = column_of(self._schema, type_.key, [self._converter.key(type_.key, word) for word in words]).take(codes)
        items = self._column(type_.item, annotation, _flat(map(dict.values, maps)))
        self.keys += len(keys)
        return Lists(lengths(maps), Records(len(keys), {"key": keys, "item": items}))

    def _distinct_texts(self, values: list[Raw]) -> tuple[list[bytes], Integers]:
        self.keys += count_keys(b"".join(values))
        return _distinct(list(map(bytes, values)))

    def _from_text(self, type_: ir.Type, values: list[Raw]) -> Column:
        if type_ == ir.ScalarType(ir.Scalar.FIXED):
            # With 15 digits at most, the nearest f64 is much closer than half a millionth.
            joined = b",".join([*values, b""])
            if _SHORT_DECIMALS.fullmatch(joined) and joined.count(b",") == len(values):
                reals = _numbers(ir.Scalar.F64, list(map(float, joined.replace(b'"', b"").split(b",")[:-1])))
                return Numbers(np.rint(reals * ir.FIXED_SCALE).astype(np.int64))
        texts, codes = self._distinct_texts(values)
        return self._converted(type_, [lenient.parse(text.decode()) for text in texts]).take(codes)

    def _converted(self, type_: ir.Type, values: list[Any]) -> Column:
        faults: list[Fault] = []
        typed = [self._converter.convert(type_, value, (), faults) for value in values]
        if faults:
            raise _DoubtError
        return column_of(self._schema, type_, typed)


def _flat(groups: Any) -> list[Any]:
    return reduce(iconcat, groups, [])


def _picked[K](table: dict[K, int], keys: list[K]) -> list[int]:
    return [table[key] for key in keys]


def _without(absent: object, values: list[Any]) -> tuple[list[Any], NDArray[np.bool_]]:
    given = bytes(map(is_not, values, repeat(absent)))
    return list(compress(values, given)) if 0 in given else values, np.frombuffer(given, bool)


def _distinct[T](values: list[T]) -> tuple[list[T], Integers]:
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return list(codes), _numbers(ir.Scalar.I32, _picked(codes, values))


def _numbers(scalar: ir.Scalar, values: list[Any]) -> NDArray[Any]:
    code = "d" if scalar.is_float else scalar.code
    # This is twice as quick as NumPy's own conversion.
    array = np.frombuffer(struct.Struct(f"{len(values)}{code}").pack(*values), code)
    if scalar is not ir.Scalar.F32:
        return array
    # Too large, or where rounding to f64 first may have changed the result: tiny, or halfway between two f32 values.
    sizes = np.abs(array)
    is_halfway = array.view(np.uint64) & 0x1FFFFFFF == 0x10000000
    if np.count_nonzero(is_halfway | (sizes > _F32_LIMIT) | ((sizes < 2.0**-126) & (sizes > 0))):
        raise _DoubtError
    return array.astype(np.float32)
