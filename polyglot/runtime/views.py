"""The base of generated views, which read a package in place."""

import struct
from collections.abc import Callable
from operator import itemgetter
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, Never, NoReturn, Protocol, Self
from warnings import deprecated

import msgspec

from polyglot.runtime.readers import Placed
lazy from polyglot.runtime import describing, owning

if TYPE_CHECKING:
    from polyglot.runtime.bindings import Bindings
    from polyglot.runtime.memory import Memory
    from polyglot.runtime.objects import Object

_MAX_PREFETCHED = 24
"""Bounds what it costs to make a view of a wide struct."""


class Field[T](Protocol):
    """To a type checker, a read-only attribute of a view."""

    def __get__(self, view: View, owner: type, /) -> T: ...
    def __set__(self, view: View, value: Never, /) -> None: ...


class DeprecatedField[T](Protocol):
    @deprecated("The schema marks this field as deprecated.")
    def __get__(self, view: View, owner: type, /) -> T: ...
    def __set__(self, view: View, value: Never, /) -> None: ...


def _property(field: Placed) -> property:
    read, offset = field.reader.read, field.offset

    def get(view: View) -> object:
        return read(view._memory, view._at + offset)

    # The interpreter specialises code for the classes that it meets, which only pays if each field has its own copy.
    return property(FunctionType(get.__code__.replace(), get.__globals__, closure=get.__closure__))


class _ViewMeta(msgspec.StructMeta):
    """Turns a class's declared fields into attributes.

    One `struct` call fetches a view's plain numbers into slots when it is made, for a fifth of what a property
    costs for each. Every other field is a property that reads the package when it is asked for.
    """

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> _ViewMeta:
        declared = {attribute: field for attribute, field in namespace.items() if type(field) is Placed}
        layout, end, count = getattr(bases[0], "_prefetch", ("<", 0, 0))
        numbers = [(field.offset, attribute) for attribute, field in declared.items() if field.reader.code]
        slots = {}
        for offset, attribute in sorted(numbers, key=itemgetter(0))[: _MAX_PREFETCHED - count]:
            reader = namespace.pop(attribute).reader
            layout += f"{offset - end}x{reader.code}"
            end = offset + reader.size
            slots[attribute] = object
        namespace |= {attribute: _property(field) for attribute, field in declared.items() if attribute not in slots}
        namespace.pop("__annotate_func__", None)
        namespace["__annotations__"] = slots
        namespace["__match_args__"] = ()
        namespace["_prefetch"] = (layout, end, count + len(slots))
        namespace["_attributes"] = (*getattr(bases[0], "_attributes", ()), *declared)
        return super().__new__(mcs, name, bases, namespace, **options)


class _Place(msgspec.Struct, frozen=True, gc=False):
    _memory: Memory
    _at: int


if TYPE_CHECKING:
    # Type checkers would take the annotations of a Struct's subclasses for the arguments of a constructor.
    class _Base:
        _memory: Memory
        _at: int

        def __init__(self, memory: Memory, at: int, /, *prefetched: object) -> None: ...

else:
    _Base = _ViewMeta("_Base", (_Place,), {})


class View(_Base):
    """A struct inside a package. It is immutable, keeps the package's bytes alive, and equals only itself."""

    _bindings: ClassVar[Bindings]
    _id: ClassVar[int]
    _attributes: ClassVar[tuple[str, ...]]
    _prefetch: ClassVar[tuple[str, int, int]]
    """The `struct` format of the numbers that it holds, where they end, and how many they are."""

    def to_object(self) -> Object:
        """A mutable copy of this and all that it points at. Use a `Converter` to share targets among several."""
        return owning.Converter().convert(self)

    @classmethod
    def _object_class(cls) -> type[Object]:
        return cls._bindings.objects[cls._id]

    @classmethod
    def _unpacker(cls) -> Callable[..., tuple[Any, ...]]:
        return struct.Struct(cls._prefetch[0]).unpack_from

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return self._at == other._at and self._memory is other._memory and type(self) is type(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((id(self._memory), self._at))

    def __repr__(self) -> str:
        return describing.describe(self)

    def __rich_repr__(self) -> None:
        """Makes `rich` use `__repr__`."""

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a view cannot be pickled: pickle its to_object(), or its path")
