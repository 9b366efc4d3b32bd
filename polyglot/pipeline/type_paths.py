"""Describes one type: its fields, its links, and where in a tree it can be."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import fail, suggest
from polyglot.project.loading import load_project, load_schema, select_groups
from polyglot.project.settings import Project

MOST_PATHS = 1000
_MOST_STEPS = 100_000


class TypeReport(Struct, frozen=True):
    heading: str
    fields: list[str]
    """Or an enum's members."""
    links: list[str]
    paths: list[str]
    """Shortest first. Each starts with its root's type, and goes through no field twice."""
    is_complete: bool

    def __str__(self) -> str:
        paths = self.paths if self.is_complete else [*self.paths, "... and perhaps more"]
        lines = [self.heading]
        for title, items in (("fields", self.fields), ("links", self.links), ("paths", paths)):
            lines += [f"{title}:", *(f"  {item}" for item in items)] if items else [f"{title}: none"]
        return "\n".join(lines)


def describe_type(project: Project | Path | str, name: str, *, groups: Collection[str] = ()) -> TypeReport:
    whole = load_schema(project if isinstance(project, Project) else load_project(Path(project)))
    schema = select_groups(whole, groups)
    if name in schema.enum:
        enum = schema.enum[name]
        members = [f"{member.name} = {member.value}" for member in enum.members]
        return TypeReport(f"{'flags' if enum.is_flags else 'enum'} {name}", members, [], *_paths(schema, {name}))
    if name not in schema.struct:
        if name in whole.struct or name in whole.enum:
            fail(f"'{name}' is left out of programs: it is no-out, or needs its group to be given with --group")
        fail(f"there is no type '{name}'{suggest(name, [*schema.struct, *schema.enum])}")
    struct, lineage = schema.struct[name], schema.lineage(name)
    heading = name + f" : {struct.base}" * bool(struct.base) + " model" * struct.model + " root" * struct.root
    links = {link.name: _link(link) for one in lineage for link in one.links}
    fields = [_field(field) for field in schema.fields[name]]
    return TypeReport(heading, fields, list(links.values()), *_paths(schema, {one.name for one in schema.family(name)}))


def _field(field: ir.Field) -> str:
    event, type_ = field.event, field.type
    attributes = {
        f"event({event and event.name})": event,
        "bubbles": event and event.bubbles,
        "event-storage": event and event.storage,
        "strict": isinstance(type_, ir.PointerType) and type_.child and not type_.nullable,
        f"const({field.const_owner})" if field.const_owner else "readonly": field.readonly,
        "transient": field.transient,
        f"group({field.group})": field.group,
        "deprecated": field.deprecated,
    }
    listed = ", ".join(text for text, applies in attributes.items() if applies)
    return f"[{listed}] " * bool(listed) + f"{type_} {field.name}"


def _link(link: ir.Link) -> str:
    where = "the package" if link.in_package else ".".join(link.path or ["a map that a subtype gives"])
    return "[nullable] " * link.nullable + f"link {link.target} {link.name} -> {where}"


def _steps(schema: ir.Schema, name: str) -> Iterator[tuple[ir.Field, str, list[str]]]:
    """For what a place of this type may hold: each field, its spelling in a path, and the types that it may hold."""
    struct = schema.struct[name]
    for holder in schema.family(name) if struct.model else [struct]:
        for field in schema.fields[name] if holder is struct else holder.fields:
            text, type_ = field.name if holder is struct else f"({holder.name}){field.name}", field.type
            while isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.MapType | ir.OptionalType):
                text += (
                    ".<key>" if isinstance(type_, ir.MapType) else ".<index>" * (not isinstance(type_, ir.OptionalType))
                )
                type_ = type_.item
            if isinstance(type_, ir.PointerType):
                is_strict = type_ is field.type and not type_.nullable
                yield field, text, [type_.target] if is_strict else [one.name for one in schema.family(type_.target)]
            elif isinstance(type_, ir.StructType | ir.EnumType):
                yield field, text, [type_.name]


def _paths(schema: ir.Schema, wanted: set[str]) -> tuple[list[str], bool]:
    steps = {struct.name: list(_steps(schema, struct.name)) for struct in schema.structs}
    holders = defaultdict(set)
    for name, own in steps.items():
        for held in (one for _, _, types in own for one in types):
            holders[held].add(name)
    useful = list(wanted)
    leading = set(useful)
    for name in useful:
        useful += holders[name] - leading
        leading |= holders[name]

    roots = [one.name for one in schema.structs if one.root and not (one.base and schema.struct[one.base].root)]
    paths = [root for root in roots if wanted.intersection(one.name for one in schema.family(root))]
    waiting = deque[tuple[str, str, tuple[ir.Field, ...]]]((root, root, ()) for root in roots)
    work = 0
    while waiting and len(paths) < MOST_PATHS and work < _MOST_STEPS:
        name, path, used = waiting.popleft()
        for field, text, types in steps.get(name, ()):
            work += 1
            if not leading.isdisjoint(types) and not any(field is one for one in used):
                paths += [f"{path}.{text}"] * (not wanted.isdisjoint(types))
                waiting.append((types[0], f"{path}.{text}", (*used, field)))
    return paths, not waiting
