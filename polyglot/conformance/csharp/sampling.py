"""Reads C# views and objects attribute by attribute, as a pythonnet user does."""

import struct
from typing import Any, assert_never

import xxhash

from polyglot import ir
from polyglot.conformance.witness import Form, Reading
from polyglot.targets.csharp.names import Names
from polyglot.targets.csharp.spelling import NAME


class AttributeReader:
    def __init__(self, schema: ir.Schema, names: Names, walker: Any, form: Form) -> None:
        self.schema = schema
        self.names = names
        self.walker = walker
        self.is_view = form is Form.VIEW
        self.struct_of_class = {names.type[one.name]: one.name for one in schema.structs}

    def object(self, struct: str, path: str) -> list[Reading]:
        return self.fields(struct, self.walker.Sample(self.schema.struct[struct].id, path.encode(), not self.is_view))

    def fields(self, struct: str, value: Any) -> list[Reading]:
        spelled = self.names.field[struct]
        return [self.read(field.type, getattr(value, spelled[field.name])) for field in self.schema.fields[struct]]

    def read(self, type_: ir.Type, value: Any) -> Reading:
        if type(value).__name__.startswith("Frozen["):
            value = value.Copy()
        match type_:
            case ir.ScalarType(scalar):
                return _number(scalar, value)
            case ir.EnumType():
                return int(value.ToString("D"))
            case ir.BigIntType():
                return int.from_bytes(bytes(value.ToByteArray()), "little", signed=True)
            case ir.TextType():
                if self.is_view:
                    return bytes((value.Text if type_ == NAME else value).ToArray()).decode()
                return str(value)
            case ir.SubtypeType():
                return self.schema.structs[int(value)].name
            case ir.VectorType(vector):
                return [_number(vector.scalar, getattr(value, component)) for component in vector.components.upper()]
            case ir.CurveType():
                keys = ((key.Time, key.Value, key.TangentIn, key.TangentOut) for key in value.Keys)
                return [[_number(ir.Scalar.F32, number) for number in key] for key in keys]
            case ir.FileType():
                if value.IsNull if self.is_view else value is None:
                    return None
                content = bytes(value.ToArray() if self.is_view else value.Bytes)
                return [str(value.Path), len(content), xxhash.xxh64_intdigest(content)]
            case ir.PointerType():
                return self.pointer(value)
            case ir.StructType(name):
                return self.fields(name, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return [self.read(item, one) for one in value]
            case ir.MapType(key, item):
                return [[self.read(key, entry.Key), self.read(item, entry.Value)] for entry in value]
            case ir.OptionalType(item):
                return None if value is None else self.read(item, value)
            case _:
                assert_never(type_)

    def pointer(self, target: Any) -> Reading:
        if not self.is_view:
            return (
                target if target is None else [self.walker.PathOf(target), self.struct_of_class[target.GetType().Name]]
            )
        return None if target.IsNull else [target.Untyped().Path, self.schema.structs[int(target.TypeId)].name]


def _number(scalar: ir.Scalar, value: Any) -> int:
    if scalar.is_float:
        return int.from_bytes(struct.pack(f"<{scalar.code}", value), "little")
    return int(value.Millionths if scalar is ir.Scalar.FIXED else value)
