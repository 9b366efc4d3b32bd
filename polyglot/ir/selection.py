"""Cuts a project's whole schema down to what one audience gets at run time."""

from collections.abc import Collection

from msgspec.structs import replace

from polyglot.ir.declarations import Field, StructDef
from polyglot.ir.layout import lay_out
from polyglot.ir.schema import Schema
from polyglot.ir.types import declared_names


def select(schema: Schema, groups: Collection[str] = ()) -> Schema:
    """Leaves out what is `no-out` or in another group, and every subtype, field, index and link that needs it."""
    wanted = {None, *groups}
    gone = {enum.name for enum in schema.enums if enum.group not in wanted}
    for struct in schema.structs:
        if struct.no_out or struct.group not in wanted or struct.base in gone:
            gone.add(struct.name)

    def stays(field: Field) -> bool:
        return not field.no_out and field.group in wanted and gone.isdisjoint(declared_names(field.type))

    def leads_somewhere(root: str, path: tuple[str, ...]) -> bool:
        for step in path:
            if root in gone or not stays(field := schema.field(root, step)):
                return False
            root = declared_names(field.type)[-1]
        return True

    def cut(struct: StructDef) -> StructDef:
        names = {field.name for field in schema.fields[struct.name] if stays(field)}
        return replace(
            struct,
            fields=tuple(
                replace(field, const_owner=None) if field.const_owner in gone else field
                for field in struct.fields
                if field.name in names
            ),
            indexes=tuple(index for index in struct.indexes if names.issuperset(index.fields)),
            links=tuple(
                link
                for link in struct.links
                if link.name in names and link.target not in gone and leads_somewhere(link.root or "", link.path or ())
            ),
        )

    return lay_out(
        (enum for enum in schema.enums if enum.name not in gone),
        (cut(struct) for struct in schema.structs if struct.name not in gone),
        set(groups),
    )
