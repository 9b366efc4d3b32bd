"""The base of generated objects, which own their data."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self
from warnings import deprecated

import msgspec
from msgspec.structs import asdict, astuple

lazy from polyglot.runtime import describing, owning

if TYPE_CHECKING:
    from polyglot.runtime.bindings import Bindings


class Object(msgspec.Struct):
    """A mutable struct. `==` compares by value, through pointers; it and `copy.deepcopy` take any cycle or depth."""

    _bindings: ClassVar[Bindings]
    _id: ClassVar[int]

    def __eq__(self, other: object) -> bool:
        return _equal(self, other) if isinstance(other, Object) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return describing.describe(self)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        return owning.deep_copy(self, memo)

    def __reduce__(self) -> tuple[object, ...]:
        # Filled in after it is made, so that a cycle can lead back to it.
        return blank, (type(self),), (None, asdict(self))


def blank[T: Object](kind: type[T]) -> T:
    """An object whose fields are all None, for the caller to fill."""
    return kind(**dict.fromkeys(kind.__struct_fields__))


def fresh[T](make: Callable[[], T]) -> T:
    """In the body of an object class, a default that is made anew for each object."""
    return msgspec.field(default_factory=make)


class DeprecatedAttribute[T](Protocol):
    """To a type checker, an attribute of an object that it warns of reading. (mypy allows no warning on setting.)"""

    @deprecated("The schema marks this field as deprecated.")
    def __get__(self, instance: Object, owner: type, /) -> T: ...
    def __set__(self, instance: Object, value: T, /) -> None: ...


def deprecated_default(default: object = msgspec.NODEFAULT) -> Any:
    """The default of a `DeprecatedAttribute`."""
    return default


def _equal(left: Object, right: Object) -> bool:
    """Joins the objects that must be equal into classes, so that each is compared about once however pointers run."""
    leaders: dict[int, int] = {}

    def leader(node: int) -> int:
        while (above := leaders.get(node)) is not None:
            leaders[node] = node = leaders.get(above, above)
        return node

    pending: list[tuple[Any, Any]] = [(left, right)]
    while pending:
        a, b = pending.pop()
        if a is b:
            continue
        if isinstance(a, Object):
            if type(a) is not type(b):
                return False
            if (first := leader(id(a))) != (second := leader(id(b))):
                leaders[first] = second
                pending += zip(astuple(a), astuple(b), strict=True)
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            pending += zip(a, b, strict=True)
        elif isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
            pending += ((item, b[key]) for key, item in a.items())
        elif a != b and (a == a or b == b):  # A NaN equals a NaN here.
            return False
    return True
