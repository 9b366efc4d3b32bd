"""Checks that models form a tree: where children may be, and that nothing else in it points anywhere."""

from polyglot.analysis.scope import Scope
from polyglot.analysis.structure import in_order
from polyglot.diagnostics import Location
from polyglot.ir import Field
from polyglot.ir import types as t

MAX_STRICT_DEPTH = 64
"""Nodes on one path, the topmost included."""
MAX_STRICT_NODES = 2**16
"""Nodes that making one model makes."""


def check_models(scope: Scope) -> None:
    fields = [field for struct in scope.structs.values() if struct.model for field in struct.fields]
    if not fields:
        return
    pointers = _pointers_within(scope)
    for field in fields:
        if fault := _fault(scope, field, pointers):
            scope.error(field.location, fault)
    _check_strict(scope)


def _fault(scope: Scope, field: Field, pointers: dict[str, str]) -> str | None:
    advice = "use a link, or make it a child of the model itself"
    match field.type, t.innermost(field.type):
        case _, t.PointerType(child=False):
            return f"a model cannot hold a pointer; {advice}"
        case _, t.StructType(name) if name in pointers:
            return f"a model cannot hold '{name}', since {pointers[name]} is a pointer or a model; {advice}"
        case t.PointerType(target, nullable=False), _ if scope.structs[target].root:
            return f"'{target}' is a root, so it cannot be a child"
        case t.ArrayType(t.PointerType()) | t.MapType(_, t.PointerType()), t.PointerType(nullable=True):
            return "a child in an array or a map cannot be null"
        case t.PointerType() | t.ArrayType(t.PointerType()) | t.MapType(_, t.PointerType()), _:
            return None
        case _, t.PointerType(target):
            return f"children are held as '{target}', '{target}[]' or 'map<Key, {target}>', not as {field.type}"
        case _:
            return None


def _pointers_within(scope: Scope) -> dict[str, str]:
    """For each struct that holds a pointer, however deep: one such field."""
    found: dict[str, str] = {}
    holders: dict[str, list[str]] = {}
    for struct in scope.structs.values():
        for field in scope.declared[struct.name].fields.values():
            match t.innermost(field.type):
                case t.PointerType():
                    found.setdefault(struct.name, f"{struct.name}.{field.name}")
                case t.StructType(inner):
                    holders.setdefault(inner, []).append(struct.name)
    waiting = list(found)
    for name in waiting:
        for holder in holders.get(name, ()):
            if holder not in found:
                found[holder] = found[name]
                waiting.append(holder)
    return found


def _check_strict(scope: Scope) -> None:
    """A strict child is made with its owner, so there must be an end to them."""
    edges: dict[str, list[tuple[str, Location | None]]] = {
        name: [
            (field.type.target, field.location)
            for field in declared.fields.values()
            if isinstance(field.type, t.PointerType) and field.type.child and not field.type.nullable
        ]
        for name, declared in scope.declared.items()
        if declared.model
    }
    depths: dict[str, int] = {}
    counts: dict[str, int] = {}
    for name in in_order(scope, edges, "would make itself without end, through a cycle of strict fields"):
        depth = 1 + max((depths.get(child, 0) for child, _ in edges[name]), default=0)
        count = 1 + sum(counts.get(child, 0) for child, _ in edges[name])
        if depth > MAX_STRICT_DEPTH or count > MAX_STRICT_NODES:
            message = f"strict children go at most {MAX_STRICT_DEPTH} deep, and make at most {MAX_STRICT_NODES:,} nodes"
            scope.error(scope.structs[name].location, message)
        else:
            depths[name], counts[name] = depth, count
