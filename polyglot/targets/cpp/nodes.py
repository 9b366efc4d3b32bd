"""What a header says of its model: the node classes, and the attributes that the embedded schema does not hold."""

from collections.abc import Iterable

from msgspec import Struct

from polyglot import ir
from polyglot.ir.types import declared_names
from polyglot.targets.cpp import literals
from polyglot.targets.cpp.names import Names, Scope
from polyglot.targets.cpp.types import key_type, owned_type
from polyglot.targets.naming import snake_case

_MODEL = "::polyglot::model"


class Member(Struct, frozen=True):
    doc: list[str]
    attribute: str
    type: str
    name: str
    arguments: str


class EventName(Struct, frozen=True):
    property: str
    name: str
    text: str


class LinkMethod(Struct, frozen=True):
    doc: list[str]
    attribute: str
    result: str
    name: str
    field: str
    position: int


class Node(Struct, frozen=True):
    bases: str
    events_name: str
    events_base: str
    events: list[EventName]
    members: list[Member]
    links: list[LinkMethod]


def build_nodes(names: Names, schema: ir.Schema) -> dict[str, Node]:
    """By the struct's name."""
    return {struct.name: _node(names, schema, struct) for struct in schema.structs if struct.model}


def build_marks(names: Names, schema: ir.Schema) -> list[str]:
    """Calls on the runtime's `registry`. Any struct may have groups, since a model may embed it."""
    marks = []
    for struct in schema.structs:
        is_root, groups = any(one.root for one in schema.lineage(struct.name)), _groups(schema, None, [struct.name])
        if is_root or groups:
            marks.append(f'mark_struct({struct.id}, {str(is_root).lower()}, "{groups}")')
        for position, field in _own_fields(schema, struct):
            if attributes := _attributes(schema, struct, field):
                marks.append(f"mark_field({struct.id}, {position}, {attributes})")
        marks += (f"mark_link({struct.id}, {_link_info(names, schema, link)})" for link in struct.links)
    return marks


def _own_fields(schema: ir.Schema, struct: ir.StructDef) -> Iterable[tuple[int, ir.Field]]:
    return enumerate(struct.fields, len(schema.fields[struct.name]) - len(struct.fields))


def _node(names: Names, schema: ir.Schema, struct: ir.StructDef) -> Node:
    model_base = struct.base if struct.base and schema.struct[struct.base].model else None
    first = names.owned(struct.base) if struct.base else "::polyglot::owned::polymorphic" if struct.tagged else None
    spelling, events_name = names.fields[struct.name], _events_name(names, struct.name)
    members, events, constants = [], [], Scope(taken=[events_name])
    for position, field in _own_fields(schema, struct):
        type_ = "const " * field.readonly + (plain := _property_type(names, field))
        initial = literals.initializer(names, schema, field).removeprefix(" = ")
        arguments = f"this, {position}" + (f", {initial}" if initial not in ("", "{}") else "")
        doc = literals.comment_lines(field.doc)
        members.append(Member(doc, literals.deprecation(field), type_, spelling[field.name], arguments))
        if field.event:
            events.append(EventName(plain, constants.claim(snake_case(field.event.name)), field.event.name))
    return Node(
        bases=", ".join(filter(None, (first, None if model_base else f"{_MODEL}::node"))),
        events_name=events_name,
        events_base=f"{first}::{_events_name(names, model_base)}" if model_base else f"{_MODEL}::events",
        events=events,
        members=members,
        links=[_link_method(names, schema, struct, link) for link in struct.links],
    )


def _events_name(names: Names, struct: str) -> str:
    return Scope(taken=[names.types[struct]]).claim("events")


def _property_type(names: Names, field: ir.Field) -> str:
    stored = ", true" if field.event and field.event.storage else ""
    match field.type:
        case ir.PointerType(target, nullable):
            kind, arguments = "child" if nullable else "strict_child", names.owned(target)
        case ir.ArrayType(ir.PointerType(target)):
            kind, arguments = "child_array", names.owned(target)
        case ir.MapType(key, ir.PointerType(target)):
            kind, arguments = "child_map", f"{owned_type(names, key)}, {names.owned(target)}"
        case ir.ArrayType(item):
            kind, arguments = "value_array", owned_type(names, item)
        case ir.MapType(key, item):
            kind, arguments = "value_map", f"{owned_type(names, key)}, {owned_type(names, item)}"
        case single:
            kind, arguments = "value", owned_type(names, single)
    return f"{_MODEL}::{kind}<{arguments}{stored}>"


def _link_method(names: Names, schema: ir.Schema, struct: ir.StructDef, link: ir.Link) -> LinkMethod:
    target = names.view(link.target) if link.in_package else names.owned(link.target)
    pointer = f"{'' if schema.struct[link.target].model else 'const '}{target}*"
    field = schema.field(struct.name, link.name)
    result = f"::std::vector<{pointer}>" if isinstance(field.type, ir.ArrayType) else pointer
    taken = {*names.fields[struct.name].values(), names.types[struct.name]}
    name = f"link_by_{snake_case(link.name)}"
    while name in taken or f"try_{name}" in taken:
        name += "_"
    doc, position = literals.comment_lines(link.doc), schema.fields[struct.name].index(field)
    return LinkMethod(doc, literals.deprecation(link), result, name, link.name, position)


def _groups(schema: ir.Schema, own: str | None, types: Iterable[str]) -> str:
    """Those that code must be generated for to have something that names these types."""
    needed = {own}
    for name in types:
        needed |= {schema.enum[name].group} if name in schema.enum else {one.group for one in schema.lineage(name)}
    return "".join(f"{group} " for group in sorted(filter(None, needed)))


def _designated(**values: str | bool | None) -> str:
    """The members that are set, which must be given in the order of their declaration."""
    return ", ".join(
        f".{name} = true" if value is True else f'.{name} = "{value}"' for name, value in values.items() if value
    )


def _attributes(schema: ir.Schema, struct: ir.StructDef, field: ir.Field) -> str | None:
    event = field.event or ir.Event(name="")
    given = _designated(
        event=event.name,
        bubbles=event.bubbles,
        event_storage=event.storage,
        readonly=field.readonly and struct.model,
        transient=field.transient,
        const_owner=field.const_owner,
        groups=_groups(schema, field.group, declared_names(field.type)),
    )
    return f"{{{given}}}" if given else None


def _link_info(names: Names, schema: ir.Schema, link: ir.Link) -> str:
    path = ".".join(link.path or ())
    given = _designated(field=link.name, target=link.target, root=link.root, path=path, nullable=link.nullable)
    if link.in_package and (key := schema.key_of(link.target)):
        held = schema.field(key.struct, key.fields[0]).type
        lookup = f"as<::{names.namespace}::package>(package).{names.lookups[schema.indexes.index(key)]}"
        found = f"{lookup}({key_type(names, held)}(as<{owned_type(names, held)}>(key)))"
        given += (
            f', ._key_field = "{key.fields[0]}", ._find = [](const void* package, const void* key) -> const void* {{\n'
            f"    return ::polyglot::cast<{names.view(link.target)}>({found});\n}}"
        )
    return f"{{{given}}}"
