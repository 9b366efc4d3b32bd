"""Enums and structs with every spelling settled, ready for the templates."""

from msgspec import Struct

from polyglot import ir
from polyglot.targets.csharp.literals import doc_lines, initial_value
from polyglot.targets.csharp.models import Link, Property, describe_link, describe_property
from polyglot.targets.csharp.spelling import SCALARS, Spelling


class Member(Struct, frozen=True):
    name: str
    preamble: list[str]
    """The lines before the declaration: its comment and attributes."""
    value: int


class Enum(Struct, frozen=True):
    name: str
    preamble: list[str]
    is_flags: bool
    integer: str
    members: list[Member]


class Field(Struct, frozen=True, kw_only=True):
    name: str
    preamble: list[str]
    view: str
    read: str
    owned: str
    load: str
    initial: str | None
    index: int
    property: Property | None
    """In a model."""


class Class(Struct, frozen=True, kw_only=True):
    """A struct of the schema, which becomes a view and a class."""

    name: str
    view: str
    preamble: list[str]
    base: str | None
    base_views: list[str]
    id: str
    last_id: str
    has_subtypes: bool
    size: int
    fields: list[Field]
    own_fields: list[Field]
    extends: str
    is_model: bool
    extends_model: bool
    links: list[tuple[list[str], Link]]
    """Each with its preamble."""


def describe_enum(spelling: Spelling, enum: ir.EnumDef) -> Enum:
    names = spelling.names.member[enum.name]
    members = [Member(names[one.name], _preamble(one, f"{one.name}."), one.value) for one in enum.members]
    preamble = _preamble(enum, f"The {'flags' if enum.is_flags else 'enum'} {enum.name}.")
    return Enum(spelling.names.type[enum.name], preamble, enum.is_flags, SCALARS[enum.scalar], members)


def describe_structs(spelling: Spelling) -> dict[str, Class]:
    schema, names = spelling.schema, spelling.names
    classes: dict[str, Class] = {}
    for struct in schema.structs:
        base = classes[struct.base] if struct.base else None
        own = [_field(spelling, struct, *one) for one in enumerate(struct.fields, len(base.fields) if base else 0)]
        runtime_base = "Runtime::ModelNode" if struct.name in names.nodes else "Runtime::DataObject"
        classes[struct.name] = Class(
            name=names.type[struct.name],
            view=names.view[struct.name],
            preamble=_preamble(struct, f"The struct {struct.name}."),
            base=base.name if base else None,
            base_views=[base.view, *base.base_views] if base else [],
            id=names.type_id(struct.name),
            last_id=names.type_id(schema.structs[struct.last_id].name),
            has_subtypes=struct.last_id > struct.id,
            size=struct.size,
            fields=base.fields + own if base else own,
            own_fields=own,
            extends=names.root + base.name if base else runtime_base,
            is_model=struct.model,
            extends_model=bool(base and base.is_model),
            links=[
                (_preamble(link, f"The {link.target} that {link.name} leads to."), described)
                for link in struct.links
                if (described := describe_link(spelling, struct, link))
            ],
        )
    return classes


def _field(spelling: Spelling, struct: ir.StructDef, index: int, field: ir.Field) -> Field:
    name = spelling.names.field[struct.name][field.name]
    return Field(
        name=name,
        preamble=_preamble(field, f"{field.type} {field.name}"),
        view=spelling.view(field.type),
        read=spelling.read(field.type, field.offset),
        owned=spelling.owned(field.type),
        load=spelling.load(field.type, f"view.{name}"),
        initial=initial_value(spelling, field.type, field.default),
        index=index,
        property=describe_property(spelling, struct, field, index) if struct.model else None,
    )


def _preamble(declared: ir.EnumDef | ir.Member | ir.StructDef | ir.Field | ir.Link, fallback: str) -> list[str]:
    lines = [f"/// {line}".rstrip() for line in doc_lines(declared.doc.strip() or fallback)]
    return [*lines, '[global::System.Obsolete("Deprecated in the schema.")]'] if declared.deprecated else lines
