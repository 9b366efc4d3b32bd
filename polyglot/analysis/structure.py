"""Checks how structs hold one another: bases, cycles, depth and size."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.diagnostics import Location
from polyglot.ir import Schema, limits
from polyglot.ir import types as t

type Edges = Mapping[str, Sequence[tuple[str, Location | None]]]
"""For each struct, those that it needs, with the place that says so."""

_TOO_DEEP = f"bases and embedded structs go at most {limits.MAX_STRUCT_DEPTH} deep"


def link_bases(scope: Scope) -> list[Declared]:
    """Sets each struct's `base` and `model`, and returns the structs, bases first. A base that is wrong is cut off."""
    structs = [declared for declared in scope.declared.values() if declared.is_struct]
    edges: dict[str, list[tuple[str, Location]]] = {declared.name: [] for declared in structs}
    for declared in structs:
        if base := declared.node.base:
            scope.enter(declared)
            with suppress(RejectedError):
                edges[declared.name].append((scope.find_struct(base, "a base").name, scope.locate(base)))
    depths: dict[str, int] = {}
    for name in in_order(scope, edges, "inherits from itself"):
        declared = scope.declared[name]
        for base_name, place in edges[name]:
            if depths.get(base_name) == limits.MAX_STRUCT_DEPTH:
                scope.error(place, _TOO_DEEP)
            elif base_name in depths:
                declared.base = scope.declared[base_name]
        depths[name] = depths[declared.base.name] + 1 if declared.base else 1
        declared.incomplete |= declared.base.incomplete if declared.base else bool(declared.node.base)
        declared.model = bool(declared.base and declared.base.model) or any(
            attribute.name.text == "model" for attribute in declared.node.attributes
        )
    return [scope.declared[name] for name in depths]


def check_nesting(scope: Scope) -> bool:
    """Whether the structs can be laid out."""
    embedded: dict[str, list[tuple[str, Location | None]]] = {}
    for struct in scope.structs.values():
        embedded[struct.name] = [(struct.base, struct.location)] if struct.base else []
        for field in struct.fields:
            type_ = field.type
            while isinstance(type_, t.FixedArrayType):
                type_ = type_.item
            if isinstance(type_, t.StructType):
                embedded[struct.name].append((type_.name, field.location))
    before = len(scope.diagnostics)
    depths: dict[str, int] = {}
    for name in in_order(scope, embedded, "contains itself", "; use 'ptr', '[]' or '?' for one of these fields"):
        depths[name] = 1 + max((depths.get(inner, 0) for inner, _ in embedded[name]), default=0)
        if depths[name] == limits.MAX_STRUCT_DEPTH + 1:
            scope.error(scope.structs[name].location, _TOO_DEEP)
    return len(scope.diagnostics) == before


def check_sizes(scope: Scope, schema: Schema) -> None:
    """Blames only the innermost thing that is too large."""
    limit = limits.MAX_STRUCT_SIZE
    too_large = {struct.name for struct in schema.structs if struct.size > limit}
    for struct in schema.structs:
        explained = struct.base in too_large
        for field in struct.fields:
            type_ = field.type
            if too_large and not too_large.isdisjoint(t.declared_names(type_)):
                explained |= schema.extent(type_).size > limit
                continue
            while isinstance(type_, (t.ArrayType, t.FixedArrayType, t.OptionalType, t.MapType)):
                if schema.extent(type_).size > limit:
                    scope.error(field.location, f"{type_} takes more than {limit:,} bytes; use '[]' for a long array")
                    explained = True
                    break
                type_ = type_.item
        if struct.name in too_large and not explained:
            scope.error(struct.location, f"'{struct.name}' takes {struct.size:,} bytes, and the limit is {limit:,}")


def in_order(scope: Scope, edges: Edges, fault: str, hint: str = "") -> Iterator[str]:
    """Each struct after those that it needs. Reports every cycle, where graphlib would stop at the first."""
    done: set[str] = set()
    for start in edges:
        trail = {} if start in done else {start: iter(edges[start])}
        while trail:
            name = next(reversed(trail))
            for needed, place in trail[name]:
                if needed in trail:
                    scope.error(place, f"'{needed}' {fault}{_route(trail, needed)}{hint}")
                elif needed not in done:
                    trail[needed] = iter(edges[needed])
                    break
            else:
                trail.popitem()
                done.add(name)
                yield name


def _route(trail: Mapping[str, object], start: str) -> str:
    names = [start]
    for name in reversed(list(trail) if len(trail) < 100 else []):
        names.append(name)
        if name == start:
            return f" ({' -> '.join(reversed(names))})"
    return ""
