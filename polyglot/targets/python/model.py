"""What the templates are given: every name, type and literal already spelt."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from polyglot import ir
from polyglot.targets.naming import upper_case
from polyglot.targets.python.names import attribute_name, class_name, docstring, lookup_name, unreserved, view_name
from polyglot.targets.python.spelling import Speller, member_value

INDENT = "    "
_VIEW_CLASS = re.compile(r"(?<![\w.])\w+View\b")


class Attribute(Struct, frozen=True, gc=False):
    """A line of a class body, and its docstring or nothing."""

    line: str
    doc: str


class LinkProperty(Struct, frozen=True):
    name: str
    field: str
    returns: str
    doc: str
    deprecated: bool


class Class(Struct, frozen=True):
    name: str
    base: str
    doc: str
    deprecated: bool
    attributes: Sequence[Attribute]
    id: int = 0
    object_class: str = ""
    links: Sequence[LinkProperty] = ()
    property: str = ""
    """How the class's body names the decorator."""


class Lookup(Struct, frozen=True):
    name: str
    parameters: str
    returns: str
    doc: str
    call: str


def enum_class(enum: ir.EnumDef) -> Class:
    members = [
        Attribute(f"{upper_case(member.name)} = {member_value(enum, member.value)}", doc_of(member, note=True))
        for member in enum.members
    ]
    base = "_enum.IntFlag" if enum.is_flags else "_enum.IntEnum"
    return Class(class_name(enum.name), base, doc_of(enum), enum.deprecated, members)


def view_class(struct: ir.StructDef, speller: Speller) -> Class:
    fields = [
        Attribute(
            f"{attribute_name(field.name)}: _r.{'DeprecatedField' if field.deprecated else 'Field'}"
            f"[{speller.view_type(field.type)}] = {speller.reader(field.type)}.at({field.offset})",
            doc_of(field),
        )
        for field in struct.fields
    ]
    base = view_name(struct.base) if struct.base else "_View"
    doc = doc_of(struct) or docstring(f"Reads `{struct.name}` in place.", INDENT)
    return Class(view_name(struct.name), base, doc, struct.deprecated, fields, struct.id, class_name(struct.name))


def object_class(struct: ir.StructDef, speller: Speller) -> Class:
    fields = []
    for field in struct.fields:
        annotation, default = speller.object_type(field.type), speller.default(field)
        if field.deprecated:
            annotation, default = f"_r.DeprecatedAttribute[{annotation}]", f"_r.deprecated_default({default or ''})"
        declaration = f"{attribute_name(field.name)}: {annotation}"
        fields.append(Attribute(f"{declaration} = {default}" if default else declaration, doc_of(field)))
    base = class_name(struct.base) if struct.base else "_Object"
    doc = doc_of(struct) or docstring(f"Owns the data of one `{struct.name}`.", INDENT)
    return Class(class_name(struct.name), base, doc, struct.deprecated, fields, struct.id)


def lookups(speller: Speller) -> Iterator[Lookup]:
    schema = speller.schema
    for id_, index in enumerate(schema.indexes):
        name = lookup_name(index)
        keys = [attribute_name(field) for field in index.fields]
        types = [_key_type(schema.field(index.struct, field).type, speller) for field in index.fields]
        parameters = [f"{key}: {type_}" for key, type_ in zip(keys, types, strict=True)]
        view, these = f"_views.{view_name(index.struct)}", " and ".join(f"`{field}`" for field in index.fields)
        many = f"_abc.Sequence[{view}]"
        if index.kind is ir.IndexKind.INDEX:
            doc, call = f"Every `{index.struct}` with this {these}.", f"_many({id_}, [{', '.join(keys)}])"
            yield Lookup(name, ", ".join(parameters), many, doc, call)
        else:
            doc, call = f"The `{index.struct}` with this {these}, if any.", f"_one({view}, {id_}, {', '.join(keys)})"
            yield Lookup(name, ", ".join(parameters), f"{view} | None", doc, call)
        if not schema.is_hashed(index):
            low, high = (unreserved(bound, keys[:-1]) for bound in ("low", "high"))
            yield Lookup(
                lookup_name(index, is_range=True),
                ", ".join([*parameters[:-1], f"{low}: {types[-1]}", f"{high}: {types[-1]}"]),
                many,
                f"As `{name}`, with `{index.fields[-1]}` from `{low}` to `{high}`, both included.",
                f"_many({id_}, [{', '.join([*keys[:-1], low])}], [{', '.join([*keys[:-1], high])}])",
            )


def _key_type(type_: ir.Type, speller: Speller) -> str:
    if isinstance(type_, ir.OptionalType):
        type_ = type_.item
    if isinstance(type_, ir.TextType):
        return "str"
    return _VIEW_CLASS.sub(r"_views.\g<0>", speller.view_type(type_).removesuffix(" | None"))


def doc_of(declared: ir.EnumDef | ir.Member | ir.StructDef | ir.Field, *, note: bool = False) -> str:
    """`note` is for what no type checker can warn of."""
    text = f"Deprecated. {declared.doc}" if note and declared.deprecated else declared.doc
    return docstring(text, INDENT) if text and not text.isspace() else ""
