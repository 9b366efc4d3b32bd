"""A JSON Schema for object files, so that any editor completes and checks them.

It knows names as the schema spells them, and aliases. The builder also matches them loosely.
"""

import json
import math
import re
from typing import assert_never

from polyglot import ir
from polyglot.ir.rounding import to_f32
from polyglot.targets.rendering import GENERATED_MARK, Job

type Node = dict[str, object]

FILE_NAME = "objects.schema.json"

_PASSED_OVER: Node = {r"^(#|_rtti_type$|\$schema$)": True}
_DECIMAL = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_NOT_FINITE = "^(nan|NaN|[-+]?(inf|Infinity))$"
_PYTHON_ONLY = re.compile(r"\(\?[^:=!]|\\[ANUZaz]|[*+?}]\+|\{,|\[\^?\]")
"""Finds what an editor, with JavaScript's regular expressions, would read otherwise."""


def generate(job: Job) -> dict[str, str]:
    """`job.schema` is the whole schema, since object files hold every field."""
    describer = _Describer(job.schema)
    structs = job.schema.structs
    aux = {"type": "array", "items": _envelope(structs, {"ref": {"type": "string", "pattern": "^#"}})}
    group = {"enum": list(job.schema.groups)} if job.schema.groups else {"type": "string"}
    definitions = {enum.name: _enum(enum) for enum in job.schema.enums}
    definitions |= {struct.name: describer.struct(struct) for struct in structs}
    definitions |= {f"{name}.inline": _envelope(job.schema.family(name), {}) for name in sorted(describer.targets)}
    document = {
        "$comment": GENERATED_MARK,
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"An object file of {job.name}",
        "allowComments": True,
        "allowTrailingCommas": True,
        **_envelope(structs, {"aux": aux, "group": group}),
        "definitions": definitions,
    }
    return {FILE_NAME: json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"}


class _Describer:
    def __init__(self, schema: ir.Schema) -> None:
        self.schema = schema
        self.targets: set[str] = set()
        """The structs that a pointer was seen to lead to."""

    def struct(self, struct: ir.StructDef) -> Node:
        fields = [field for field in self.schema.fields[struct.name] if not field.no_in]
        properties: Node = {}
        for field in fields:
            node = self._field(field)
            properties[field.name] = node
            properties |= dict.fromkeys(field.aliases, node | {"doNotSuggest": True})
            if field.config:
                # Putki's editor leaves an empty `F` beside `FDefault`.
                properties[field.config[0]] = {"enum": ["", None, 0, False, [], {}], "doNotSuggest": True}
        if struct.base:
            own = properties.get("parent")
            properties["parent"] = {"anyOf": [_reference(struct.base), own]} if own else _reference(struct.base)
        required = [field.name for field in fields if field.checks.required and field.default is None]
        # A field may be given by an alias or under `parent`, so it is demanded only where neither can be.
        demand: Node = {"required": [name for name in required if not self.schema.field(struct.name, name).aliases]}
        if struct.base:
            demand = {"if": {"required": ["parent"]}, "else": demand}
        return _described(struct) | _object(properties) | (demand if required else {})

    def _field(self, field: ir.Field) -> Node:
        node = self._value(field.type, field.checks, field.checks.length)
        node = _described(field) | ({"allOf": [node]} if "$ref" in node else node)
        default = self._default(field.type, field.default)
        return node if default is None else node | {"default": default}

    def _default(self, type_: ir.Type, value: ir.Constant | None) -> object:
        """As data would write it, for the types where that is one word."""
        match type_, value:
            case ir.ScalarType(scalar), int() | float() as number if math.isfinite(number):
                return _number(scalar, number)
            case ir.EnumType(name), int():
                return next((member.name for member in self.schema.enum[name].members if member.value == value), None)
            case ir.TextType(text), str() if text is not ir.Text.JSON:
                return value
            case _:
                return None

    def _value(self, type_: ir.Type, checks: ir.Checks, length: tuple[int, int] | None = None) -> Node:
        match type_:
            case ir.ScalarType(scalar):
                return _scalar(scalar, checks)
            case ir.TextType(text):
                return (
                    {} if text is ir.Text.JSON else {"type": "string", **_sized("Length", length), **_pattern(checks)}
                )
            case ir.VectorType(vector):
                return _vector(vector)
            case ir.BigIntType():
                return {"type": ["integer", "string"], "pattern": _DECIMAL}
            case ir.CurveType():
                return _curve()
            case ir.FileType():
                return {"type": ["string", "null", "object"], "required": ["path"]}
            case ir.EnumType(name) | ir.StructType(name):
                return _reference(name)
            case ir.SubtypeType(base):
                return {"enum": [name for struct in self.schema.family(base) for name in _spellings(struct)]}
            case ir.PointerType():
                return self._pointer(type_)
            case ir.ArrayType(item):
                return _array(item, self._value(item, checks), length)
            case ir.FixedArrayType(item, count):
                return _array(item, self._value(item, checks), (count, count))
            case ir.OptionalType(item):
                return {"anyOf": [{"type": "null"}, self._value(item, checks, length)]}
            case ir.MapType(key, item):
                entries = {"propertyNames": self._key(key), "additionalProperties": self._value(item, checks)}
                return {"type": "object", **entries, **_sized("Properties", length)}
            case _:
                assert_never(type_)

    def _key(self, type_: ir.Type) -> Node:
        digits: Node = {"pattern": "^-?[0-9]+$"}
        if isinstance(type_, ir.EnumType):
            return {"anyOf": [_reference(type_.name), digits]}
        return digits if isinstance(type_, ir.ScalarType) else {}

    def _pointer(self, type_: ir.PointerType) -> Node:
        self.targets.add(type_.target)
        inline = _reference(f"{type_.target}.inline")
        return {
            "type": ["string", "number", "object", *["null"] * type_.nullable],
            **({} if type_.nullable else {"minLength": 1}),
            "if": {"type": "object"},
            "then": {"anyOf": [inline, _reference(type_.target)]} if type_.child else inline,
        }


def _envelope(structs: tuple[ir.StructDef, ...], others: Node) -> Node:
    """`{"type", "data"}`, where the first picks the schema of the second."""
    cases = [
        {
            "if": {"properties": {"type": {"enum": _spellings(struct)}}, "required": ["type"]},
            "then": {"properties": {"data": _reference(struct.name)}},
        }
        for struct in structs
    ]
    type_ = {"enum": [name for struct in structs for name in _spellings(struct)]} if structs else False
    node = _object({"type": type_, "data": {"type": "object"}, **others}) | {"required": ["type"]}
    return node | {"allOf": cases} if cases else node


def _enum(enum: ir.EnumDef) -> Node:
    names = [name for member in enum.members for name in _spellings(member)]
    docs = [member.doc for member in enum.members for _ in _spellings(member)]
    member: Node = {"enum": names, **({"enumDescriptions": docs} if any(docs) else {})}
    if not enum.is_flags:
        numbers = {"enum": sorted({member.value for member in enum.members}), "doNotSuggest": True}
        return _described(enum) | {"if": {"type": "number"}, "then": numbers, "else": member}
    word = f" *({'|'.join(re.sub(r'[][\\^$.*+?(){}|]', r'\\\g<0>', name) for name in names)})? *"
    joined = {"type": "string", "pattern": f"^{word}([|,]{word})*$"}
    number = {"type": "integer", "minimum": 0, "maximum": enum.mask}
    return _described(enum) | {"anyOf": [member, joined, {"type": "array", "items": member}, number]}


def _scalar(scalar: ir.Scalar, checks: ir.Checks) -> Node:
    if scalar is ir.Scalar.BOOL:
        return {"anyOf": [{"type": "boolean"}, {"type": "integer", "minimum": 0, "maximum": 1}]}
    bounds = {
        word: _number(scalar, bound)
        for word, bound in zip(("minimum", "maximum"), checks.range or (), strict=False)
        if isinstance(bound, int | float) and math.isfinite(bound)
    }
    if scalar.is_integer:
        return {"type": "integer", "minimum": scalar.limits[0], "maximum": scalar.limits[1], **bounds}
    return {"type": ["number", "string"], "pattern": _NOT_FINITE if scalar.is_float else _DECIMAL, **bounds}


def _number(scalar: ir.Scalar, stored: float) -> float:
    """What a person would write for a stored value."""
    if scalar is ir.Scalar.F32:
        return next(short for digits in range(1, 10) if to_f32(short := float(f"{stored:.{digits}g}")) == stored)
    return stored / ir.FIXED_SCALE if scalar is ir.Scalar.FIXED else stored


def _vector(vector: ir.Vector) -> Node:
    component = _scalar(vector.scalar, ir.Checks())
    color = vector is ir.Vector.COLOR
    size = len(vector.components)
    return {
        **_object(dict.fromkeys(vector.components, component)),
        "type": ["array", "object", *["string"] * color],
        "required": list(vector.components[: size - color]),
        "items": component,
        **_sized("Items", (size - color, size)),
        **({"pattern": "^#([0-9a-fA-F]{2}){3,4}$"} if color else {}),
    }


def _curve() -> Node:
    number = _scalar(ir.Scalar.F32, ir.Checks())
    named = _object(dict.fromkeys(("time", "value", "in", "out", "tangent_in", "tangent_out"), number))
    listed = [{"type": "array", "items": number, **_sized("Items", (size, size))} for size in (2, 4)]
    return {"type": "array", "items": {"anyOf": [*listed, named | {"required": ["time", "value"]}]}}


def _array(item: ir.Type, node: Node, length: tuple[int, int] | None) -> Node:
    lettered = {"type": ["array", "string"], "pattern": "^(([a-p]{2})*|<empty>)$"} if item == ir.BYTE else {}
    return {"type": "array", "items": node, **_sized("Items", length), **lettered}


def _object(properties: Node) -> Node:
    return {
        "type": "object",
        "properties": properties,
        "patternProperties": _PASSED_OVER,
        "additionalProperties": False,
    }


def _sized(unit: str, length: tuple[int, int] | None) -> Node:
    return {f"min{unit}": length[0], f"max{unit}": length[1]} if length else {}


def _pattern(checks: ir.Checks) -> Node:
    usable = checks.pattern is not None and not _PYTHON_ONLY.search(checks.pattern)
    return {"pattern": f"^(?:{checks.pattern})$"} if usable else {}


def _described(declared: ir.EnumDef | ir.StructDef | ir.Field) -> Node:
    node: Node = {"description": declared.doc} if declared.doc else {}
    return node | {"deprecationMessage": f"{declared.name} is deprecated."} if declared.deprecated else node


def _spellings(declared: ir.StructDef | ir.Member) -> list[str]:
    return [declared.name, *declared.aliases]


def _reference(name: str) -> Node:
    return {"$ref": f"#/definitions/{name}"}
