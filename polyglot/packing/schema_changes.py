"""What differs between the schemas of two packages, following renames by their aliases."""

from collections.abc import Sequence

from polyglot import ir
from polyglot.packing.plain import Spelling
from polyglot.runtime.matching import Named, match


def compare_schemas(old: ir.Schema, new: ir.Schema) -> tuple[list[str], Spelling]:
    """A line for each change, and the new schema's name for everything that was renamed."""
    lines: list[str] = []
    spelling: dict[tuple[str, str], str] = {}

    def matched[T: Named](kind: str, owner: str, olds: Sequence[T], news: Sequence[T]) -> list[tuple[T, T]]:
        prefix = f"{spelling.get(('', owner), owner)}." if owner else ""
        found = match(olds, news)
        kept = {one.name for one in found.values()}
        lines.extend(f"removed {kind} {prefix}{one.name}" for one in olds if one.name not in kept)
        lines.extend(f"added {kind} {prefix}{one.name}" for one in news if one.name not in found)
        for name, before in found.items():
            if before.name != name:
                spelling[owner, before.name] = name
                lines.append(f"renamed {kind} {prefix}{before.name} to {name}")
        return [(found[one.name], one) for one in news if one.name in found]

    if old.groups != new.groups:
        lines.append(f"groups: {', '.join(old.groups) or 'none'} -> {', '.join(new.groups) or 'none'}")
    enums, structs = matched("enum", "", old.enums, new.enums), matched("type", "", old.structs, new.structs)
    for old_enum, new_enum in enums:
        for was, member in matched("member", old_enum.name, old_enum.members, new_enum.members):
            if was.value != member.value:
                lines.append(f"changed member {new_enum.name}.{member.name}: {was.value} -> {member.value}")
    for old_struct, struct in structs:
        if spelling.get(("", old_struct.base or ""), old_struct.base) != struct.base:
            lines.append(f"changed base of {struct.name}: {old_struct.base or 'none'} -> {struct.base or 'none'}")
        for old_field, field in matched("field", old_struct.name, old.fields[old_struct.name], new.fields[struct.name]):
            if old_field.type != field.type:
                lines.append(f"changed field {struct.name}.{field.name}: {old_field.type} -> {field.type}")
    return lines, spelling
