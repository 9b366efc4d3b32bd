"""Numbers the structs and places their fields. Nothing else in the tool decides an offset."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from operator import attrgetter

from msgspec.structs import replace

from polyglot.ir import types as t
from polyglot.ir.declarations import EnumDef, StructDef
from polyglot.ir.schema import Schema, align_up

TAG_SIZE = 2


def lay_out(enums: Iterable[EnumDef], structs: Iterable[StructDef], groups: Iterable[str] = ()) -> Schema:
    """The result does not depend on the order of the declarations.

    Every name must be declared, and no struct may inherit from or embed itself.
    """
    draft = Schema(
        enums=tuple(sorted(enums, key=attrgetter("name"))), structs=_numbered(structs), groups=tuple(sorted(groups))
    )
    placed = draft.struct
    for name in TopologicalSorter({struct.name: embedded_structs(struct) for struct in draft.structs}).static_order():
        placed[name] = _placed(placed[name], draft)
    return replace(draft, structs=tuple(placed.values()))


def embedded_structs(struct: StructDef) -> list[str]:
    """The structs whose bytes lie directly within this one's: its base, and fields held by value."""
    names = [struct.base] if struct.base else []
    for field in struct.fields:
        type_ = field.type
        while isinstance(type_, t.FixedArrayType):
            type_ = type_.item
        if isinstance(type_, t.StructType):
            names.append(type_.name)
    return names


def _numbered(structs: Iterable[StructDef]) -> tuple[StructDef, ...]:
    """Each struct before its subtypes, and siblings by name, so that a family is a range of ids."""
    children: dict[str | None, list[StructDef]] = {}
    for struct in sorted(structs, key=attrgetter("name")):
        children.setdefault(struct.base, []).append(struct)

    def family(struct: StructDef, id_: int) -> list[StructDef]:
        subtypes: list[StructDef] = []
        for child in children.get(struct.name, ()):
            subtypes += family(child, id_ + 1 + len(subtypes))
        tagged = struct.rtti or struct.base is not None or bool(subtypes)
        return [replace(struct, id=id_, last_id=id_ + len(subtypes), tagged=tagged), *subtypes]

    ordered: list[StructDef] = []
    for root in children.get(None, ()):
        ordered += family(root, len(ordered))
    return tuple(ordered)


def _placed(struct: StructDef, schema: Schema) -> StructDef:
    """Widest alignment first, each field in the first place that fits, so that only the head can leave a gap."""
    if struct.base:
        end, align = schema.struct[struct.base].size, schema.struct[struct.base].align
    else:
        end, align = (TAG_SIZE, TAG_SIZE) if struct.tagged else (0, 1)
    extents = [schema.extent(field.type) for field in struct.fields]
    order = sorted(range(len(extents)), key=lambda position: -extents[position].align)
    gap_start = end
    gap_end = end = align_up(end, extents[order[0]].align) if order else end
    offsets = [0] * len(extents)
    for position in order:
        extent = extents[position]
        align = max(align, extent.align)
        if gap_end - extent.size >= gap_start:
            offsets[position] = gap_end = gap_end - extent.size
        else:
            offsets[position] = end
            end += extent.size
    fields = tuple(replace(field, offset=offset) for field, offset in zip(struct.fields, offsets, strict=True))
    return replace(struct, fields=fields, size=max(1, align_up(end, align)), align=align)
