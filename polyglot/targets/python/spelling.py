"""Types, readers and defaults as Python source. Generated modules know the runtime as `_r`."""

import math
from functools import cache
from typing import assert_never

from polyglot import ir
from polyglot.runtime.fixed import Fixed
from polyglot.targets.naming import upper_case
from polyglot.targets.python.names import attribute_name, class_name, string_literal, view_name

_BUILTINS = ("bool", "dict", "float", "int", "list", "property", "str", "type")
_MADE_LATE = (ir.ArrayType, ir.FixedArrayType, ir.StructType, ir.PointerType, ir.SubtypeType)
"""Defaults that objects must not share, or whose class may be defined further down."""


class Speller:
    def __init__(self, schema: ir.Schema) -> None:
        self.schema = schema
        attributes = {attribute_name(field.name) for struct in schema.structs for field in struct.fields}
        # In a class body, a field named `type` would hide the builtin.
        self.builtin = {name: f"_builtins.{name}" if name in attributes else name for name in _BUILTINS}
        self.view_type = cache(lambda type_: self._annotation(type_, view=True))
        self.object_type = cache(lambda type_: self._annotation(type_, view=False))
        self.reader = cache(self._reader)
        self.zero = cache(self._zero)

    def _annotation(self, type_: ir.Type, *, view: bool) -> str:
        inner, named = (self.view_type, view_name) if view else (self.object_type, class_name)
        builtin = self.builtin
        match type_:
            case ir.ScalarType(ir.Scalar.FIXED):
                return "_r.Fixed"
            case ir.ScalarType(scalar):
                return builtin["int" if scalar.is_integer else "float" if scalar.is_float else "bool"]
            case ir.TextType(text):
                return "_r.Name" if text is ir.Text.NAME else builtin["str"]
            case ir.VectorType(vector):
                return _vector_class(vector)
            case ir.BigIntType():
                return builtin["int"]
            case ir.CurveType():
                return "_r.Curve"
            case ir.FileType():
                return f"_r.{named('Resource')} | None"
            case ir.EnumType(name):
                return f"_enums.{class_name(name)}"
            case ir.StructType(name):
                return named(name)
            case ir.SubtypeType(base):
                return f"{builtin['type']}[{named(base)}]"
            case ir.PointerType(target, nullable):
                return named(target) + " | None" * nullable
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return f"{'_abc.Sequence' if view else builtin['list']}[{inner(item)}]"
            case ir.OptionalType(item):
                return f"{inner(item)} | None"
            case ir.MapType(key, item):
                # A view finds a name by any str.
                spelt = builtin["str"] if view and isinstance(key, ir.TextType) else inner(key)
                return f"{'_abc.Mapping' if view else builtin['dict']}[{spelt}, {inner(item)}]"
            case _:
                assert_never(type_)

    def _reader(self, type_: ir.Type) -> str:
        schema, reader = self.schema, self.reader
        match type_:
            case ir.ScalarType(scalar):
                return f"_read.{scalar.name}"
            case ir.TextType(text):
                return "_read.NAME" if text is ir.Text.NAME else "_read.TEXT"
            case ir.VectorType(vector):
                return f"_read.{vector.name}"
            case ir.BigIntType():
                return "_read.BIGINT"
            case ir.CurveType():
                return "_read.CURVE"
            case ir.FileType():
                return "_r.FILE"
            case ir.EnumType(name):
                return f"_read.enum(_enums.{class_name(name)}, _read.{schema.enum[name].scalar.name})"
            case ir.StructType(name):
                return f"_read.embedded({schema.struct[name].id}, size={schema.struct[name].size})"
            case ir.SubtypeType():
                return "_read.SUBTYPE"
            case ir.PointerType(target):
                struct = schema.struct[target]
                return "_read.TAGGED_POINTER" if struct.last_id > struct.id else f"_read.pointer({struct.id})"
            case ir.ArrayType(item):
                return f"_read.array({reader(item)})"
            case ir.FixedArrayType(item, length):
                return f"_read.fixed_array({reader(item)}, length={length})"
            case ir.OptionalType(item) if type_.boxed:
                return f"_read.boxed({reader(item)})"
            case ir.OptionalType(item):
                return f"_read.optional({reader(item)}, size={schema.extent(type_).size})"
            case ir.MapType(key, item):
                entry = schema.entry_layout(type_)
                layout = f"item_offset={entry.item_offset}, entry_size={entry.size}"
                return f"_read.mapping({reader(key)}, {reader(item)}, {layout})"
            case _:
                assert_never(type_)

    def default(self, field: ir.Field) -> str | None:
        """What stands after the `=` of an object's field; None if the caller must give a value."""
        value = self.initial(field)
        if value in ("[]", "{}"):
            return f"_r.fresh({self.builtin['list' if value == '[]' else 'dict']})"
        return f"_r.fresh(lambda: {value})" if self.is_made_late(field) and value not in (None, "None") else value

    def initial(self, field: ir.Field) -> str | None:
        return self.zero(field.type) if field.default is None else self._constant(field.type, field.default)

    def is_made_late(self, field: ir.Field) -> bool:
        return isinstance(field.type.item if isinstance(field.type, ir.OptionalType) else field.type, _MADE_LATE)

    def _zero(self, type_: ir.Type) -> str | None:
        """None for a type that holds a pointer that cannot be null."""
        match type_:
            case ir.PointerType(target, nullable=False, child=True):
                return self.zero(ir.StructType(target))
            case ir.PointerType(nullable=False):
                return None
            case ir.PointerType() | ir.FileType() | ir.OptionalType():
                return "None"
            case ir.ArrayType():
                return "[]"
            case ir.MapType():
                return "{}"
            case ir.CurveType():
                return "_r.Curve()"
            case ir.FixedArrayType(item, length):
                element = self.zero(item)
                return element and f"[{element} for _ in range({length})]"
            case ir.StructType(name):
                is_complete = all(self.zero(field.type) for field in self.schema.fields[name])
                return f"{class_name(name)}()" if is_complete else None
            case _:
                zero = self.schema.zero(type_)
                assert zero is not None
                return self._constant(type_, zero)

    def _constant(self, type_: ir.Type, value: ir.Constant) -> str:
        match type_, value:
            case ir.OptionalType(item), _:
                return self._constant(item, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item), tuple(values):
                return f"[{', '.join(self._constant(item, one) for one in values)}]"
            case ir.VectorType(vector), tuple(values):
                component = ir.ScalarType(vector.scalar)
                return f"{_vector_class(vector)}({', '.join(self._constant(component, one) for one in values)})"
            case ir.TextType(kind), str(text):
                return f"_r.Name({string_literal(text)})" if kind is ir.Text.NAME else string_literal(text)
            case ir.SubtypeType(), str(name):
                return class_name(name)
            case ir.EnumType(name), int(number):
                return _member(self.schema.enum[name], number)
            case ir.ScalarType(ir.Scalar.FIXED), int(millionths):
                return f'_r.Fixed("{Fixed.from_millionths(millionths)}")'
            case ir.ScalarType(ir.Scalar.BOOL), _:
                return str(bool(value))
            case ir.ScalarType(scalar), int(number) | float(number) if scalar.is_float:
                if math.isfinite(number):
                    return repr(float(number))
                return f"{'-' * (math.copysign(1, number) < 0)}_math.{abs(number)}"
            case _, int(number):
                # Python refuses very long decimal literals.
                return hex(number) if number.bit_length() > 256 else str(number)
            case _:
                raise ValueError(f"{value!r} is no constant of {type_}")


def member_value(enum: ir.EnumDef, value: int) -> int:
    """Python's flags are never negative."""
    return value % (1 << 8 * enum.scalar.size) if enum.is_flags else value


def _member(enum: ir.EnumDef, value: int) -> str:
    kind = f"_enums.{class_name(enum.name)}"
    named = next((member for member in enum.members if member.value == value), None)
    return f"{kind}.{upper_case(named.name)}" if named else f"{kind}({member_value(enum, value)})"


def _vector_class(vector: ir.Vector) -> str:
    return f"_r.{vector.capitalize().replace('Ivec', 'IVec')}"
