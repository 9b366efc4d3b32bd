"""Readings from source values that are spelt the plain way, worked out with none of the builder's code."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache, reduce
from operator import or_
from typing import Any

import xxhash

from polyglot import ir
from polyglot.conformance.readings import CURVE_KEY, Readings, float_bits, rank
from polyglot.conformance.witness import Reading
from polyglot.project.settings import Project

_NUMBER = re.compile(r"-?[0-9]{1,400}(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?|-?inf|nan")
_BOOLS = {"0": 0, "1": 1, "false": 0, "true": 1}


class NotPlainError(Exception):
    """The value is in one of the further forms that the builder accepts."""


@cache
def loose(name: str) -> str:
    return re.sub("[-_ ]", "", name).lower()


def by_loose_name(declarations: Iterable[ir.Field | ir.StructDef]) -> dict[str, str]:
    return {loose(name): one.name for one in declarations for name in (*one.aliases, one.name)}


class PlainValues:
    """`built` only tells which paths and keys exist, and their types."""

    def __init__(self, project: Project, schema: ir.Schema, built: Readings) -> None:
        self._project = project
        self._schema = schema
        self._built = built
        self._fields = cache(lambda struct: by_loose_name(schema.fields[struct]))
        self._keys = cache(self._paths_by_key)
        self._file = cache(self._read_file)

    def given(self, struct: str, data: Any) -> dict[str, Any]:
        """The members of a JSON object that are fields, by the schema's names."""
        fields, base = self._fields(struct), self._schema.struct[struct].base
        if not isinstance(data, dict) or (base and "parent" in data and "parent" in fields):
            raise NotPlainError
        inherited = self.given(base, data["parent"]) if base and "parent" in data else {}
        return inherited | {fields[loose(key)]: value for key, value in data.items() if loose(key) in fields}

    def field(self, field: ir.Field, given: Mapping[str, Any]) -> Reading:
        if field.name in given:
            return self.read(field.type, given[field.name])
        return self._constant(field.type, self._schema.default(field))

    def read(self, type_: ir.Type, value: Any) -> Reading:
        """`value` is JSON with `Decimal` for floats, or the text of a cell."""
        match type_, value:
            case ir.OptionalType() | ir.PointerType() | ir.FileType(), None:
                return None
            case ir.PointerType() | ir.FileType(), "":
                return None
            case ir.OptionalType(item), _:
                return self.read(item, value)
            case ir.ScalarType(scalar), int() | Decimal() | str():
                return _number(scalar, str(value).lower())
            case ir.BigIntType(), int() | str():
                return _number(ir.Scalar.I64, str(value))
            case ir.TextType(ir.Text.JSON), _:
                return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_give_up)
            case ir.TextType(), str():
                return value
            case ir.SubtypeType(), str() if value in self._schema.struct:
                return value
            case ir.EnumType(name), str():
                return self._member(name, value)
            case ir.EnumType(name), list():
                return reduce(or_, (self._member(name, word) for word in value), 0)
            case ir.FileType(), str():
                return self._file(value)
            case ir.PointerType(target), str() | int():
                return self._pointer(target, str(value))
            case ir.VectorType(vector), list() if len(value) == len(vector.components):
                return [self.read(ir.ScalarType(vector.scalar), one) for one in value]
            case ir.CurveType(), list():
                return [self.read(CURVE_KEY, key) for key in value]
            case ir.ArrayType(item) | ir.FixedArrayType(item), list():
                return [self.read(item, one) for one in value]
            case ir.MapType(key_type, item), dict():
                entries = [[self.read(key_type, key), self.read(item, one)] for key, one in value.items()]
                return sorted(entries, key=lambda entry: rank(self._schema, key_type, entry[0]))
            case ir.StructType(name), dict():
                given = self.given(name, value)
                return [self.field(field, given) for field in self._schema.fields[name]]
            case _:
                raise NotPlainError

    def _constant(self, type_: ir.Type, value: Any) -> Reading:
        """The reading of a default. None stands for a type that has no constants."""
        match type_:
            case ir.PointerType(nullable=False):
                raise NotPlainError
            case ir.OptionalType(item) if value is not None:
                return self._constant(item, value)
            case ir.ScalarType(scalar):
                return float_bits(scalar, value) if scalar.is_float else int(value)
            case ir.VectorType(vector):
                return [self._constant(ir.ScalarType(vector.scalar), one) for one in value]
            case ir.FixedArrayType(item, length):
                return [self._constant(item, one) for one in value or [self._schema.zero(item)] * length]
            case ir.ArrayType(item):
                return [self._constant(item, one) for one in value or ()]
            case ir.MapType() | ir.CurveType():
                return []
            case ir.StructType():
                return self.read(type_, {})
            case _:
                reading: Reading = value
                return reading

    def _member(self, enum: str, word: object) -> int:
        for member in self._schema.enum[enum].members:
            if word == member.name:
                return member.value
        raise NotPlainError

    def _pointer(self, target: str, text: str) -> Reading:
        paths = {text if text in self._built else None, self._keys(target).get(text)} - {None}
        if len(paths) != 1 or (path := paths.pop()) is None:
            raise NotPlainError
        return [path, self._built[path][0]]

    def _paths_by_key(self, target: str) -> dict[str, str]:
        key = self._schema.key_of(target)
        if key is None or len(key.fields) > 1:
            return {}
        field = self._schema.field(target, key.fields[0])
        if not is_plain_key(field.type):
            return {}
        column, family = self._schema.fields[target].index(field), {one.name for one in self._schema.family(target)}
        objects: Mapping[str, tuple[str, Any]] = self._built
        return {str(reading[column]): path for path, (struct, reading) in objects.items() if struct in family}

    def _read_file(self, path: str) -> Reading:
        file = self._project.resources / path
        if not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)*", path, re.ASCII) or not file.is_file():
            raise NotPlainError
        data = file.read_bytes()
        return [path, len(data), xxhash.xxh64_intdigest(data)]


def is_plain_key(type_: ir.Type) -> bool:
    """Whether `str` of its reading is how paths and pointers spell it."""
    return type_ == ir.STRING or (isinstance(type_, ir.ScalarType) and type_.scalar.is_integer)


def _number(scalar: ir.Scalar, text: str) -> int:
    if scalar is ir.Scalar.BOOL and text in _BOOLS:
        return _BOOLS[text]
    if not _NUMBER.fullmatch(text):
        raise NotPlainError
    if not scalar.is_float:
        return int(Fraction(text) * (ir.FIXED_SCALE if scalar is ir.Scalar.FIXED else 1))
    # By way of an f64, text that is very near the middle between two f32 values could round the wrong way.
    if scalar is ir.Scalar.F32 and float_bits(ir.Scalar.F64, float(text)) % 2**29 == 2**28:
        raise NotPlainError
    return float_bits(scalar, float(text))


def _give_up(_: object) -> None:
    raise NotPlainError
