"""Between the values that generated Python gives and the harness's readings."""

import struct
from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from types import ModuleType
from typing import Any, assert_never

import xxhash

from polyglot import ir
from polyglot.conformance.witness import Reading
from polyglot.runtime.api import Fixed, Node, struct_of
from polyglot.runtime.readers import number, stored_value
from polyglot.targets.python.names import attribute_name, class_name, node_attribute_name, view_name

type Translate = Callable[[Any], Reading]

_FLOATS = {ir.Scalar.F32: struct.Struct("<f"), ir.Scalar.F64: struct.Struct("<d")}


def float_bits(value: float, scalar: ir.Scalar = ir.Scalar.F32) -> int:
    return int.from_bytes(_FLOATS[scalar].pack(value), "little")


def bits_float(bits: int, scalar: ir.Scalar = ir.Scalar.F32) -> float:
    value: float = _FLOATS[scalar].unpack(bits.to_bytes(scalar.size, "little"))[0]
    return value


def view_pointers(package: Any) -> Translate:
    """Many pointers share few targets, so each target's path is looked up once."""
    return cache(lambda view: None if view is None else [package.path_of(view), struct_of(type(view)).name])


def object_pointers(paths: Mapping[int, str]) -> Translate:
    """`paths` is by the objects' identity."""
    unknown = "<an object that no view gave>"
    return lambda target: None if target is None else [paths.get(id(target), unknown), struct_of(type(target)).name]


class Readings:
    """Turns views or objects into readings. `pointer` gives the reading of a pointer's target."""

    def __init__(self, schema: ir.Schema, pointer: Translate) -> None:
        self.schema = schema
        self.pointer = pointer
        self._structs: dict[str, list[tuple[str, Translate]]] = {}

    def struct(self, name: str, value: object) -> Reading:
        if name not in self._structs:
            spell = node_attribute_name if isinstance(value, Node) else attribute_name
            self._structs[name] = [(spell(one.name), self.of(one.type)) for one in self.schema.fields[name]]
        return [translate(getattr(value, attribute)) for attribute, translate in self._structs[name]]

    def of(self, type_: ir.Type) -> Translate:
        match type_:
            case ir.ScalarType(ir.Scalar.FIXED):
                return attrgetter("millionths")
            case ir.ScalarType(scalar) if scalar.is_float:
                return lambda value: float_bits(value, scalar)
            case ir.ScalarType() | ir.BigIntType():
                return int
            case ir.EnumType(name):
                stored = number(self.schema.enum[name].scalar)
                return lambda member: stored_value(member, stored)
            case ir.TextType():
                return str
            case ir.VectorType(vector):
                component, components = self.of(ir.ScalarType(vector.scalar)), attrgetter(*vector.components)
                return lambda value: list(map(component, components(value)))
            case ir.CurveType():
                return lambda curve: [list(map(float_bits, key)) for key in curve.keys]
            case ir.FileType():
                return lambda file: file and [file.path, len(file.data), xxhash.xxh64_intdigest(file.data)]
            case ir.SubtypeType():
                return lambda kind: struct_of(kind).name
            case ir.PointerType():
                return self.pointer
            case ir.StructType(name):
                return lambda value: self.struct(name, value)
            case ir.OptionalType(item):
                present = self.of(item)
                return lambda value: None if value is None else present(value)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                element = self.of(item)
                return lambda values: list(map(element, values))
            case ir.MapType(key, item):
                of_key, of_item = self.of(key), self.of(item)
                return lambda entries: [[of_key(key), of_item(item)] for key, item in entries.items()]
            case _:
                assert_never(type_)


def key_of(reading: Any, type_: ir.Type, schema: ir.Schema, module: ModuleType, package: Any) -> object:
    """The key that a program would pass for a reading."""
    match type_:
        case ir.OptionalType(item):
            return key_of(reading, item, schema, module, package)
        case ir.PointerType(target):
            return package.find(getattr(module, view_name(target)), reading)
        case ir.SubtypeType():
            return getattr(module, view_name(reading))
        case ir.EnumType(name):
            enum, kind = schema.enum[name], getattr(module, class_name(name))
            if enum.is_flags:
                return kind(reading % (1 << 8 * enum.scalar.size))
            return kind(reading) if reading in kind else reading
        case ir.ScalarType(ir.Scalar.FIXED):
            return Fixed.from_millionths(reading)
        case ir.ScalarType(scalar) if scalar.is_float:
            return bits_float(reading, scalar)
        case _:
            return reading
