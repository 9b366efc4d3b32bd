"""What the template is given for the class of a `model` type."""

from collections.abc import Iterator

from polyglot import ir
from polyglot.targets.naming import snake_case, upper_case
from polyglot.targets.python.model import INDENT, Attribute, Class, LinkProperty, doc_of
from polyglot.targets.python.names import class_name, docstring, node_attribute_name, unreserved, view_name
from polyglot.targets.python.spelling import Speller


def node_class(struct: ir.StructDef, speller: Speller) -> Class:
    constants = [
        Attribute(f'{upper_case(field.name)}_CHANGED = "{field.event.name}"', "")
        for field in struct.fields
        if field.event
    ]
    fields = [Attribute(_declaration(field, speller), doc_of(field)) for field in struct.fields]
    bases = [class_name(struct.base)] if struct.base else []
    if not (struct.base and speller.schema.struct[struct.base].model):
        bases.insert(0, "_Node")
    return Class(
        class_name(struct.name),
        ", ".join(bases),
        doc_of(struct) or docstring(f"One `{struct.name}` in an observable tree.", INDENT),
        struct.deprecated,
        constants + fields,
        struct.id,
        links=list(_links(struct, speller)),
        property=speller.builtin["property"],
    )


def _declaration(field: ir.Field, speller: Speller) -> str:
    return f"{node_attribute_name(field.name)}: {_annotation(field, speller)} = _r.initial({_default(field, speller)})"


def _annotation(field: ir.Field, speller: Speller) -> str:
    spell = speller.object_type
    match field.type:
        case ir.ArrayType(item):
            short, held = "List", spell(item)
            read, written = f"_r.ObservedList[{held}]", f"_abc.Iterable[{held}]"
        case ir.MapType(key, item):
            # A map finds a name by any str.
            short, held = "Map", f"{spell(ir.STRING if isinstance(key, ir.TextType) else key)}, {spell(item)}"
            read, written = f"_r.ObservedMap[{held}]", f"_abc.Mapping[{held}]"
        case _:
            short = ""
            held = read = written = spell(field.type)
    if field.readonly or field.deprecated:
        kind = "DeprecatedProperty" if field.deprecated else "Property"
        return f"_r.{kind}[{read}, {'_r.Readonly' if field.readonly else written}]"
    return f"_r.{short}Property[{held}]"


def _default(field: ir.Field, speller: Speller) -> str:
    """Children, and empty collections, need none."""
    value = None if isinstance(field.type, ir.PointerType) else speller.initial(field)
    if value in (None, "None", "[]", "{}"):
        return ""
    return f"make=lambda: {value}" if speller.is_made_late(field) else str(value)


def _links(struct: ir.StructDef, speller: Speller) -> Iterator[LinkProperty]:
    schema = speller.schema
    for link in struct.links:
        family = schema.family(schema.lineage(struct.name)[0].name)
        taken = {node_attribute_name(field.name) for one in family for field in one.fields}
        keys = schema.field(struct.name, link.name).type
        returns = view_name(link.target) if link.in_package else class_name(link.target)
        returns = "_views." * link.in_package + returns
        returns += " | None" * (link.nullable or isinstance(keys, ir.OptionalType))
        where = "the tree's package" if link.in_package else f"`{'.'.join(link.path)}`" if link.path else "its map"
        yield LinkProperty(
            unreserved(f"link_by_{snake_case(link.name)}", taken),
            link.name,
            f"_abc.Sequence[{returns}]" if isinstance(keys, ir.ArrayType) else returns,
            docstring(link.doc.strip() or f"What `{link.name}` names in {where}.", INDENT * 2),
            link.deprecated,
        )
