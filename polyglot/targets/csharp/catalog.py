"""What the runtime needs for saves and the model beyond the embedded schema. Its Catalog reads this."""

from collections.abc import Iterator

from polyglot import ir
from polyglot.targets.csharp.models import event_name
from polyglot.targets.csharp.spelling import Spelling


def makers(spelling: Spelling) -> list[tuple[str, str]]:
    """For each enum and container that a field uses: its spelling in the runtime, and the call that can make one."""
    found: dict[str, str] = {}
    waiting = list({field.type for struct in spelling.schema.structs for field in struct.fields})
    for type_ in waiting:
        match type_:
            case ir.EnumType():
                found[_label(type_)] = f"Plain<{spelling.owned(type_)}>"
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                kind = "List" if isinstance(type_, ir.ArrayType) else "Array"
                found[_label(type_)] = f"{kind}<{spelling.owned(item)}>"
                waiting.append(item)
            case ir.MapType(key, item):
                found[_label(type_)] = f"Map<{spelling.owned(key)}, {spelling.owned(item)}>"
                waiting += (key, item)
            case ir.OptionalType(item):
                waiting.append(item)
    return sorted(found.items())


def attribute_lines(spelling: Spelling) -> Iterator[str]:
    """A line for each type, field and link that has any attribute. A field or link belongs to the type before it."""
    schema = spelling.schema
    needs: dict[str | None, set[str | None]] = {None: set()} | {enum.name: {enum.group} for enum in schema.enums}
    for struct in schema.structs:
        needs[struct.name] = needs[struct.base] | {struct.group}
    for struct in schema.structs:
        members = []
        for field in struct.fields:
            words = _model_words(field, spelling.names.field[struct.name][field.name]) if struct.model else []
            if schema.groups:
                words += _needs({field.group}.union(*(needs[name] for name in ir.declared_names(field.type))))
            if words := words + _flags(deprecated=field.deprecated):
                members.append(["  field", field.name, *words])
        members += (["  link", link.name, *_link_words(link)] for link in struct.links)
        words = _flags(model=struct.model, root=struct.root) + _needs(needs[struct.name])
        if words or members:
            yield from map(" ".join, [["type", struct.name, *words], *members])


def _label(type_: ir.Type) -> str:
    """A pointer and an embedded struct are the same to C#."""
    leaf = ir.innermost(type_)
    if not isinstance(leaf, ir.PointerType):
        return str(type_)
    return leaf.target.join(str(type_).rsplit(str(leaf), 1))


def _flags(**given: bool) -> list[str]:
    return [name for name, is_set in given.items() if is_set]


def _needs(groups: set[str | None]) -> list[str]:
    named = sorted(group for group in groups if group)
    return [f"needs={','.join(named)}"] if named else []


def _model_words(field: ir.Field, spelled: str) -> list[str]:
    words = _flags(readonly=field.readonly, transient=field.transient)
    if field.event:
        words += [f"event={event_name(field)}", *_flags(bubbles=field.event.bubbles, storage=field.event.storage)]
    if field.const_owner:
        words.append(f"const={field.const_owner}")
    return words if spelled == field.name else [*words, f"property={spelled}"]


def _link_words(link: ir.Link) -> list[str]:
    path = [f"from={link.root}", f"path={','.join(link.path)}"] if link.path else []
    return [f"to={link.target}", *path, *_flags(package=link.in_package, nullable=link.nullable)]
