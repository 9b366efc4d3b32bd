"""Finds the field in which two readings differ, and puts readings and questions into words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, assert_never

from polyglot import ir
from polyglot.conformance.formulas import fixed_text
from polyglot.conformance.readings import CURVE_KEY, float_value
from polyglot.conformance.witness import Arithmetic, Evaluate, Find, Lookup, MapGet, Question

type Part = tuple[str, ir.Type]
"""How a field's path goes on into a part of a value, and the part's type."""

_WIDTH = 200


def locate(
    schema: ir.Schema, type_: ir.Type, readings: Mapping[str, Any], field: str = ""
) -> Iterator[tuple[str, ir.Type, Mapping[str, Any]]]:
    """The innermost fields in which any reading differs from the first, with what each reader has there."""
    expected, *others = readings.values()
    if all(other == expected for other in others):
        return
    if isinstance(type_, ir.OptionalType) and None not in (expected, *others):
        type_ = type_.item
    parts = _parts(schema, type_, expected)
    # A reader that passes over a value has no list for it, but equals whatever is there.
    values = {reader: expected if value == expected else value for reader, value in readings.items()}
    if isinstance(type_, ir.MapType) and _same_keys(list(values.values())):
        values = {reader: [item for _, item in entries] for reader, entries in values.items()}
    elif isinstance(type_, ir.MapType):
        parts = []
    if not parts or not all(isinstance(value, list) and len(value) == len(parts) for value in values.values()):
        yield field.removeprefix("."), type_, readings
        return
    for position, (step, part) in enumerate(parts):
        yield from locate(schema, part, {reader: value[position] for reader, value in values.items()}, field + step)


def _same_keys(maps: Sequence[Any]) -> bool:
    try:
        return all([key for key, _ in entries] == [key for key, _ in maps[0]] for entries in maps)
    except TypeError, ValueError:
        return False


def _parts(schema: ir.Schema, type_: ir.Type, expected: Any) -> list[Part]:
    match type_:
        case ir.StructType(name):
            return [(f".{field.name}", field.type) for field in schema.fields[name]]
        case ir.VectorType(vector):
            return [(f".{component}", ir.ScalarType(vector.scalar)) for component in vector.components]
        case ir.ArrayType(item) | ir.FixedArrayType(item):
            return [(f"[{position}]", item) for position in range(len(expected))]
        case ir.CurveType():
            return [(f"[{position}]", CURVE_KEY) for position in range(len(expected))]
        case ir.MapType(key_type, item):
            return [(f"[{show(schema, key_type, key)}]", item) for key, _ in expected]
        case _:
            return []


def show(schema: ir.Schema, type_: ir.Type, reading: Any) -> str:
    """A faulty reader may give a reading of any shape, so one that does not fit its type is shown as it is."""
    match type_, reading:
        case ir.OptionalType(item), _:
            return show(schema, item, reading)
        case ir.ScalarType(scalar), int(bits) if scalar.is_float and 0 <= bits < 256**scalar.size:
            return f"{float_value(scalar, bits)!r} (bits {bits:#x})"
        case ir.ScalarType(ir.Scalar.FIXED), int(millionths):
            return fixed_text(millionths)
        case ir.EnumType(name), int(value):
            return next((member.name for member in schema.enum[name].members if member.value == value), str(value))
        case ir.PointerType(), [str(path), str(struct)]:
            return f"{brief(path)} ({struct})"
        case _:
            return brief(reading)


def brief(reading: Any) -> str:
    """As JSON in ASCII, so that no difference is invisible."""
    text = json.dumps(reading, default=str)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}... ({len(text):,} characters)"


def describe(schema: ir.Schema, question: Question) -> tuple[str, str]:
    """What stands for the object's path and the field's path when answers differ."""
    match question:
        case Find(struct, path):
            return path, f"find as {struct}"
        case Lookup(id_, key, last):
            index = schema.indexes[id_]
            types = [schema.field(index.struct, name).type for name in index.fields]
            keys = ", ".join(show(schema, type_, part) for type_, part in zip(types, key, strict=True))
            end = "" if last is None else f" to {show(schema, types[-1], last)}"
            return index.struct, f"lookup by {', '.join(index.fields)} of {keys}{end}"
        case MapGet(_, path, field, key):
            return path, f"{field}, lookup of {brief(key)}"
        case Evaluate(_, path, field, time):
            return path, f"{field}, bits of the value at {float_value(ir.Scalar.F32, time)!r}"
        case Arithmetic(a, b):
            return "fixed", f"a+b, a-b, a*b, a/b, -a and the text of a, for a={fixed_text(a)}, b={fixed_text(b)}"
        case _:
            assert_never(question)
