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
    for owner, field, value in _fields(root):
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
    for node in found:
        yield node
        for _, field, value in _fields(node):
            if isinstance(t.innermost(field.type), t.PointerType):
                add(_innermost_values(field.type, value))


def _fields(root: View | Object) -> Iterator[tuple[Any, Field, Any]]:
    """Each field comes before those of the structs that it embeds."""

    def own_fields(owners: Iterable[Any]) -> Iterator[tuple[Any, Field, Any]]:
        for owner in owners:
            for attribute, field in fields_of(type(owner)).items():
                yield owner, field, getattr(owner, attribute)

    stack = [own_fields([root])]
    while stack:
        for owner, field, value in stack[-1]:
            yield owner, field, value
            if isinstance(t.innermost(field.type), t.StructType):
                stack.append(own_fields(_innermost_values(field.type, value)))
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
