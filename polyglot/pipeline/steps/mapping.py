"""Between typed values and the generated objects that steps work on."""

import math
import numbers
import operator
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from types import ModuleType
from typing import Any, Protocol, assert_never

from polyglot import ir
from polyglot.runtime import values
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.objects import Object
from polyglot.runtime.resources import Resource
from polyglot.sources import lenient, scalars
from polyglot.sources.batches import Entry, FieldPath, describe
from polyglot.sources.scalars import BadValueError
from polyglot.targets.python.spelling import member_value

_VECTORS = {
    kind.__name__.lower(): kind
    for kind in (values.Vec2, values.Vec3, values.Vec4, values.IVec2, values.IVec3, values.Quat, values.Color)
}


class FieldError(Exception):
    """A step has left a value that does not fit its field."""


class Links(Protocol):
    """Stands between pointers and files, and their names."""

    def target(self, path: str, struct: str) -> Object: ...
    def file(self, name: str) -> Resource: ...
    def path_for(self, target: Object, at: FieldPath) -> str: ...
    def name_for(self, resource: Resource) -> str: ...


class Mapper:
    def __init__(self, schema: ir.Schema, classes: ModuleType) -> None:
        self.schema = schema
        self.classes: dict[str, type[Object]] = dict(zip(schema.struct, classes.objects.by_id, strict=True))
        self._enums = dict(zip(schema.enum, classes.enums.by_id, strict=True))
        self._base: type[Object] = classes.objects._Object
        self.attributes = cache(
            lambda struct: list(zip(self.classes[struct].__struct_fields__, schema.fields[struct], strict=True))
        )

    def struct_of(self, kind: object) -> str | None:
        """For one of the classes."""
        if isinstance(kind, type) and issubclass(kind, self._base) and kind is not self._base:
            return self.schema.structs[kind._id].name
        return None

    def attribute_values(self, struct: str, fields: Mapping[str, Any], links: Links) -> dict[str, Any]:
        return {name: self._owned(field.type, fields[field.name], links) for name, field in self.attributes(struct)}

    def _owned(self, type_: ir.Type, value: Any, links: Links) -> Any:
        match type_:
            case ir.ScalarType(scalar):
                return Fixed.from_millionths(value) if scalar is ir.Scalar.FIXED else value
            case ir.TextType(text):
                return values.Name(value) if text is ir.Text.NAME else value
            case ir.PointerType():
                return value and links.target(*value)
            case ir.StructType(name):
                return self.classes[name](**self.attribute_values(name, value, links))
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return [self._owned(item, one, links) for one in value]
            case ir.EnumType(name):
                return self._enums[name](member_value(self.schema.enum[name], value))
            case ir.OptionalType(item):
                return None if value is None else self._owned(item, value, links)
            case ir.MapType(key, item):
                return {self._owned(key, one, links): self._owned(item, value[one], links) for one in value}
            case ir.VectorType(vector):
                return _VECTORS[vector](*value)
            case ir.CurveType():
                return values.Curve(tuple(values.CurveKey(*key) for key in value))
            case ir.FileType():
                return links.file(value) if value else None
            case ir.SubtypeType():
                return self.classes[value]
            case ir.BigIntType():
                return value
            case _:
                assert_never(type_)

    def fields(self, struct: str, source: Object, links: Links, at: FieldPath = ()) -> dict[str, Any]:
        """Raises `FieldError`."""
        return {
            field.name: self._checked(field.type, getattr(source, name), links, (*at, field.name))
            for name, field in self.attributes(struct)
        }

    def _checked(self, type_: ir.Type, value: Any, links: Links, at: FieldPath) -> Any:
        try:
            if len(at) > lenient.MAX_DEPTH:
                raise FieldError(f"{at[0]}: {lenient.TOO_DEEP}")
            return self._typed(type_, value, links, at)
        except BadValueError as error:
            raise FieldError(f"{describe(at)}: {error}") from None

    def _typed(self, type_: ir.Type, value: Any, links: Links, at: FieldPath) -> Any:
        match type_:
            case ir.ScalarType(scalar):
                return _number(scalar, value)
            case ir.TextType(text):
                return _json(_text(value)) if text is ir.Text.JSON else _text(value)
            case ir.PointerType(target):
                if value is None:
                    return None
                struct = self._subtype(type(value), target, value)
                return [links.path_for(value, at), struct]
            case ir.StructType(name):
                if self.struct_of(type(value)) != name:
                    raise _mismatch(f"a {name}", value)
                return self.fields(name, value, links, at)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                items = _elements(value, type_.length if isinstance(type_, ir.FixedArrayType) else None)
                return [self._checked(item, one, links, (*at, index)) for index, one in enumerate(items)]
            case ir.EnumType(name):
                return self._member(self.schema.enum[name], value)
            case ir.OptionalType(item):
                return None if value is None else self._typed(item, value, links, at)
            case ir.MapType(key, item):
                if not isinstance(value, Mapping):
                    raise _mismatch("a dict", value)
                entries = ((one, (*at, Entry(str(getattr(one, "name", one)), n))) for n, one in enumerate(value))
                return {
                    self._checked(key, one, links, place): self._checked(item, value[one], links, place)
                    for one, place in entries
                }
            case ir.VectorType(vector):
                return [_number(vector.scalar, one) for one in _elements(value, len(vector.components))]
            case ir.CurveType():
                return _curve(value)
            case ir.FileType():
                if not (value is None or isinstance(value, Resource)):
                    raise _mismatch("what context.resource or context.add_resource gives", value)
                return "" if value is None else links.name_for(value)
            case ir.SubtypeType(base):
                return self._subtype(value, base, value)
            case ir.BigIntType():
                if abs(whole := _whole(value)) >= _BIGINT_LIMIT:
                    raise BadValueError(f"this number has more than {scalars.MAX_DIGITS} digits")
                return whole
            case _:
                assert_never(type_)

    def _subtype(self, kind: object, base: str, value: object) -> str:
        if (struct := self.struct_of(kind)) is None or not self.schema.is_a(struct, base):
            raise _mismatch(f"{'the class' if kind is value else 'a'} {base} or a subtype", value)
        return struct

    def _member(self, enum: ir.EnumDef, value: object) -> int:
        if type(value) not in (int, self._enums[enum.name]):
            raise _mismatch(f"a member of {enum.name}", value)
        number = _whole(value)
        if enum.is_flags and not number & ~member_value(enum, enum.mask):
            return number - (1 << 8 * enum.scalar.size) * (number > enum.scalar.limits[1])
        if all(member.value != number for member in enum.members):
            raise BadValueError(f"{number} is no value of {enum.name}")
        return number


_BIGINT_LIMIT: int = 10**scalars.MAX_DIGITS


def _mismatch(wanted: str, value: object) -> BadValueError:
    found = value if isinstance(value, float | None) else f"a value of type {type(value).__name__}"
    return BadValueError(f"expected {wanted}, found {found}")


def _whole(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise _mismatch("an int", value) from None


def _number(scalar: ir.Scalar, value: Any) -> bool | int | float:
    """NumPy's numbers count too."""
    if scalar is ir.Scalar.FIXED:
        if not isinstance(value, Fixed | Decimal | int):
            raise _mismatch("a Fixed", value)
        return value.millionths if isinstance(value, Fixed) else scalars.number(scalar, str(value))
    if scalar is ir.Scalar.BOOL:
        if not (isinstance(value, int) or type(value).__name__ == "bool") or value not in (0, 1):
            raise _mismatch("True or False", value)
        return bool(value)
    if not scalar.is_float:
        if (whole := _whole(value)).bit_length() > 128:
            raise BadValueError(f"this number does not fit {scalar}")
        return scalars.number(scalar, whole)
    if not isinstance(value, float | numbers.Real) or (isinstance(value, int) and value.bit_length() > 1023):
        raise _mismatch("a float", value)
    real = values.to_f32(float(value)) if scalar is ir.Scalar.F32 else float(value)
    if math.isinf(real) and not math.isinf(value):
        raise BadValueError(f"{value} is too large for {scalar}")
    # Processors differ in the bits of the NaN that they compute.
    return math.nan if math.isnan(real) else real


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _mismatch("a str", value)
    try:
        return value.encode().decode()
    except UnicodeEncodeError:
        raise BadValueError("this text holds half of a surrogate pair") from None


def _json(text: str) -> str:
    try:
        return scalars.compact_json(lenient.parse(text))
    except lenient.JsonError as error:
        raise BadValueError(f"expected the text of a JSON value: {error.message}") from None


def _elements(value: object, count: int | None) -> list[Any]:
    if isinstance(value, str | Mapping | set | frozenset) or not isinstance(value, Iterable):
        raise _mismatch("a list", value)
    items = list(value)
    if count not in (None, len(items)):
        raise BadValueError(f"expected {count} elements, found {len(items)}")
    return items


def _curve(value: object) -> list[tuple[float, ...]]:
    if not isinstance(value, values.Curve):
        raise _mismatch("a Curve", value)
    keys = ([_number(ir.Scalar.F32, part) for part in _elements(key, 4)] for key in value.keys)
    return scalars.curve([[lenient.Number(repr(x)) if math.isfinite(x) else repr(x) for x in key] for key in keys])
