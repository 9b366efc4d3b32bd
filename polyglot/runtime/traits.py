"""What generated Python knows beyond the embedded schema: groups, and the model's attributes and links."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from polyglot import ir

type Traits = Mapping[str, Mapping[str, Any]]
"""For `Type` or `Type.Field`, the attributes in the IR that are set, as plain values."""

_OF_STRUCTS = ("group", "model", "root", "links")
_OF_FIELDS = ("group", "event", "readonly", "const_owner", "transient")


def traits_of(schema: ir.Schema) -> Traits:
    def declarations() -> Iterator[tuple[str, object, tuple[str, ...]]]:
        yield from ((enum.name, enum, ("group",)) for enum in schema.enums)
        for struct in schema.structs:
            yield struct.name, struct, _OF_STRUCTS
            names = _OF_FIELDS if struct.model else ("group",)
            yield from ((f"{struct.name}.{field.name}", field, names) for field in struct.fields)

    return {
        place: traits
        for place, declared, names in declarations()
        if (traits := {name: _plain(value) for name in names if (value := getattr(declared, name))})
    }


def with_traits(schema: ir.Schema, traits: Traits) -> ir.Schema:
    def field(owner: str, declared: ir.Field) -> ir.Field:
        found = dict(traits.get(f"{owner}.{declared.name}", {}))
        if "event" in found:
            found["event"] = ir.Event(**found["event"])
        if "model" in traits.get(owner, {}):
            found["type"] = _owning(declared.type)
        return replace(declared, **found)

    def struct(declared: ir.StructDef) -> ir.StructDef:
        found = dict(traits.get(declared.name, {}))
        found["links"] = tuple(ir.Link(**link) for link in found.get("links", ()))
        return replace(declared, fields=tuple(field(declared.name, one) for one in declared.fields), **found)

    enums = tuple(replace(enum, **traits.get(enum.name, {})) for enum in schema.enums)
    return replace(schema, enums=enums, structs=tuple(map(struct, schema.structs)))


def _plain(value: object) -> object:
    if isinstance(value, ir.Event | ir.Link):
        entries = msgspec.structs.asdict(value).items()
        return {name: one for name, one in entries if one and name not in ("doc", "location")}
    return [_plain(one) for one in value] if isinstance(value, tuple) else value


def _owning(type_: ir.Type) -> ir.Type:
    """Every pointer in a model is a child."""
    if isinstance(type_, ir.ArrayType | ir.MapType):
        return replace(type_, item=_owning(type_.item))
    return replace(type_, child=True) if isinstance(type_, ir.PointerType) else type_
