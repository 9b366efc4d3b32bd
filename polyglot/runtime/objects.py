"""The base of generated objects, which own their data."""

from collections.abc import Buffer, Callable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self
from warnings import deprecated

import msgspec
from msgspec.structs import asdict, astuple

lazy from polyglot.runtime import describing, owning
lazy from polyglot.runtime.saving import documents, json_text, saves

if TYPE_CHECKING:
    from polyglot.runtime.bindings import Bindings


class Object(msgspec.Struct):
    """A mutable struct. `==` compares by value, through pointers; it and `copy.deepcopy` take any cycle or depth."""

    _bindings: ClassVar[Bindings]
    _id: ClassVar[int]
    _is_node: ClassVar[bool] = False

    def to_bytes(self) -> bytes:
        """A save of this object and of all that it points at."""
        return saves.to_bytes(self)

    def to_json(self, *, indent: int | None = None) -> str:
        return saves.to_json(self, indent)

    @classmethod
    def from_bytes(cls, save: Buffer) -> Self:
        """A new object of the saved type, which is this one or a subtype. Raises `ModelError`."""
        return saves.create(cls, documents.unpack(save))

    @classmethod
    def from_json(cls, save: str | bytes) -> Self:
        return saves.create(cls, json_text.from_text(save))

    def load_bytes(self, save: Buffer, *, patch: bool = False) -> None:
        """Makes this object equal to a save, or with `patch` changes the fields that it has. All or nothing."""
        saves.load(self, documents.unpack(save), patch=patch)

    def load_json(self, save: str | bytes, *, patch: bool = False) -> None:
        saves.load(self, json_text.from_text(save), patch=patch)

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
        return blank, (self._unfrozen(),), (None, asdict(self))

    def _content(self) -> tuple[Any, ...]:
        return astuple(self)

    @classmethod
    def _unfrozen(cls) -> type[Self]:
        """A struct inside a node is of a frozen subclass, which gives its ordinary class here."""
        return cls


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
            if type(a) is not type(b) and not (isinstance(b, Object) and a._unfrozen() is b._unfrozen()):
                return False
            if (first := leader(id(a))) != (second := leader(id(b))):
                leaders[first] = second
                pending += zip(a._content(), b._content(), strict=True)
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            pending += zip(a, b, strict=True)
        elif isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
            pending += ((item, b[key]) for key, item in a.items())
        elif a != b and (a == a or b == b):  # A NaN equals a NaN here.
            return False
    return True
