"""Goes through every field and every pointer of views or objects, with no recursion through structs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, overload

from polyglot.ir import types as t
from polyglot.ir.declarations import Field
from polyglot.runtime.bindings import fields_of
from polyglot.runtime.objects import Object
from polyglot.runtime.views import View


def visit(root: View | Object, visitor: Callable[[Any, Field, Any], object]) -> None:
    """Calls `visitor(owner, field, value)` for each field, and for those of embedded structs. It follows no pointer."""
    for owner, field, value in _fields(root, _Layouts()):
        visitor(owner, field, value)


@overload
def walk(*roots: View) -> Iterator[View]: ...
@overload
def walk(*roots: Object) -> Iterator[Object]: ...
def walk(*roots: View | Object) -> Iterator[View | Object]:
    """The roots and all that pointers lead to from them, each once, nearest first."""
    seen: set[object] = set()
    found: list[View | Object] = []

    def add(targets: Iterable[View | Object]) -> None:
        for target in targets:
            if (identity := target if isinstance(target, View) else id(target)) not in seen:
                seen.add(identity)
                found.append(target)

    add(roots)
    layouts = _Layouts((t.PointerType, t.StructType))
    for node in found:
        yield node
        for _, field, value in _fields(node, layouts):
            if isinstance(field.type, t.PointerType):
                add(() if value is None else (value,))
            elif isinstance(t.innermost(field.type), t.PointerType):
                add(_innermost_values(field.type, value))


class _Layouts(dict[type[View | Object], list[tuple[str, Field, bool]]]):
    """For each class, the attributes that hold a wanted type, and whether they embed structs."""

    def __init__(self, wanted: type | tuple[type, ...] = object) -> None:
        self.wanted = wanted

    def __missing__(self, kind: type[View | Object]) -> list[tuple[str, Field, bool]]:
        self[kind] = [
            (attribute, field, isinstance(held, t.StructType))
            for attribute, field in fields_of(kind).items()
            if isinstance(held := t.innermost(field.type), self.wanted)
        ]
        return self[kind]


def _fields(root: View | Object, layouts: _Layouts) -> Iterator[tuple[Any, Field, Any]]:
    """Each field comes before those of the structs that it embeds."""
    stack = [(root, iter(layouts[type(root)]))]
    while stack:
        owner, remaining = stack[-1]
        for attribute, field, embeds in remaining:
            value = getattr(owner, attribute)
            yield owner, field, value
            if embeds:
                parts = list(_innermost_values(field.type, value))
                stack += ((part, iter(layouts[type(part)])) for part in reversed(parts))
                break
        else:
            stack.pop()


def _innermost_values(type_: t.Type, value: Any) -> Iterator[Any]:
    """What the containers of a field hold, nulls left out."""
    if value is None:
        return
    if isinstance(type_, t.OptionalType):
        yield from _innermost_values(type_.item, value)
    elif isinstance(type_, t.ArrayType | t.FixedArrayType | t.MapType):
        for item in value.values() if isinstance(type_, t.MapType) else value:
            yield from _innermost_values(type_.item, item)
    else:
        yield value
