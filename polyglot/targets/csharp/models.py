"""The properties and links of a model's class. Their behaviour is the runtime's ModelNode."""

from msgspec import Struct

from polyglot import ir
from polyglot.targets.csharp.literals import initial_value
from polyglot.targets.csharp.spelling import Spelling


class Property(Struct, frozen=True, kw_only=True):
    type: str
    get: str
    set: str | None
    """The whole accessor. A collection or a strict child has none."""
    backing: str | None
    """The field that holds a value, unless the runtime holds it."""
    initial: str | None
    event: str
    event_constant: str


class Link(Struct, frozen=True):
    name: str
    type: str
    get: str
    hides: bool
    """Whether a base has it, with a wider type."""


def is_frozen(type_: ir.Type) -> bool:
    """Whether a plain object's value of this type could be changed in place."""
    if isinstance(type_, ir.OptionalType):
        return is_frozen(type_.item)
    return isinstance(type_, ir.StructType | ir.ArrayType | ir.FixedArrayType | ir.MapType | ir.CurveType | ir.FileType)


def event_name(field: ir.Field) -> str:
    return field.event.name if field.event else f"{field.name}Changed"


def describe_property(spelling: Spelling, struct: ir.StructDef, field: ir.Field, index: int) -> Property:
    type_, backing, write = field.type, None, None
    exposed, initial = _exposed(spelling, type_), initial_value(spelling, type_, field.default)
    match type_:
        case ir.ArrayType(item):
            arguments = _exposed(spelling, item)
            exposed, get = f"Runtime::ModelList<{arguments}>", f"ListIn<{arguments}>({index})"
        case ir.MapType(key, item):
            arguments = f"{spelling.owned(key)}, {_exposed(spelling, item)}"
            exposed, get = f"Runtime::ModelMap<{arguments}>", f"MapIn<{arguments}>({index})"
        case ir.PointerType(nullable=nullable):
            get, write = f"ChildIn<{exposed}>({index})", f"WriteSlot({index}, value)" if nullable else None
        case _ if is_frozen(type_):
            get, write = f"FrozenIn<{spelling.owned(type_)}>({index})", f"WriteSlot({index}, value)"
        case _:
            get = backing = f"_{spelling.names.field[struct.name][field.name]}"
            stores = field.event and field.event.storage and isinstance(type_, ir.ScalarType | ir.VectorType)
            write = f"WriteValue({index}, ref {backing}, value{', stores: true' if stores else ''})"
    if initial == "new()":
        initial = f"new {spelling.owned(type_)}()" if write else None
    return Property(
        type=exposed,
        get=get,
        set=write and f"{'protected ' * field.readonly}set => {write};",
        backing=backing,
        initial=initial,
        event=event_name(field),
        event_constant=spelling.names.event[struct.name][field.name],
    )


def describe_link(spelling: Spelling, struct: ir.StructDef, link: ir.Link) -> Link | None:
    """None if the base's property serves, since the runtime knows each type's path."""
    schema, names = spelling.schema, spelling.names
    name = names.link[struct.name][link.name]
    inherited = [one for base in schema.lineage(struct.name)[:-1] for one in base.links if one.name == link.name]
    if inherited and (inherited[-1].target == link.target or name == names.type[struct.name]):
        return None
    index, field = next(one for one in enumerate(schema.fields[struct.name]) if one[1].name == link.name)
    if link.in_package:
        target, method = spelling.view(ir.StructType(link.target)), "LinkView"
    else:
        held = ir.PointerType(link.target) if schema.struct[link.target].model else ir.StructType(link.target)
        target, method = _exposed(spelling, held), "LinkTarget"
    if isinstance(field.type, ir.ArrayType):
        return Link(name, f"Generic::IReadOnlyList<{target}>", f"{method}s<{target}>({index})", bool(inherited))
    return Link(name, target, f"{method}<{target}>({index})", bool(inherited))


def _exposed(spelling: Spelling, type_: ir.Type) -> str:
    return f"Runtime::Frozen<{spelling.owned(type_)}>" if is_frozen(type_) else spelling.owned(type_)
