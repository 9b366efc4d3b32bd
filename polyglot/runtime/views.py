"""The base of generated views, which read a package in place."""

import struct
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, Never, NoReturn, Protocol, Self
from warnings import deprecated

import msgspec

from polyglot.runtime.readers import Placed
from polyglot.runtime.scanning import CLOCK, NOTHING_AHEAD
lazy from polyglot.runtime import describing, owning

if TYPE_CHECKING:
    from polyglot.runtime.bindings import Bindings
    from polyglot.runtime.memory import Memory
    from polyglot.runtime.objects import Object

_MAX_PREFETCHED = 24
"""Bounds what it costs to make a view of a wide struct."""
_MAX_AHEAD = len(NOTHING_AHEAD) - 1
"""Properties past this many share the last place, which is never filled."""


class Field[T](Protocol):
    """To a type checker, a read-only attribute of a view."""

    def __get__(self, view: View, owner: type, /) -> T: ...
    def __set__(self, view: View, value: Never, /) -> None: ...


class DeprecatedField[T](Protocol):
    @deprecated("The schema marks this field as deprecated.")
    def __get__(self, view: View, owner: type, /) -> T: ...
    def __set__(self, view: View, value: Never, /) -> None: ...


def _getter(field: Placed, place: int) -> Callable[[View], object]:
    def get(view: View) -> object:
        value = view._ahead[place]
        if value is ...:
            field.last_read = CLOCK.now
            return field.reader.read(view._memory, view._at + field.offset)
        return value

    return get


def _property(field: Placed, place: int) -> property:
    """The interpreter tunes code to the class that it meets, so each field gets a copy of the getter's.

    It only inlines a function that a `def` made, which is why the copy is put into one of `_getter`.
    """
    outer = _getter.__code__
    constants = tuple([one.replace() if type(one) is CodeType else one for one in outer.co_consts])
    return property(FunctionType(outer.replace(co_consts=constants), globals())(field, place))


class _ViewMeta(msgspec.StructMeta):
    """Turns a class's declared fields into attributes.

    One `struct` call fetches a view's plain numbers into slots when it is made, which costs far less than a property
    for each. Every other field is a property that reads the package when it is asked for.
    """

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> _ViewMeta:
        declared = {attribute: field for attribute, field in namespace.items() if type(field) is Placed}
        numbers, properties = (list(getattr(bases[0], kind, ())) for kind in ("_numbers", "_properties"))
        slots = {}
        for attribute, field in sorted(declared.items(), key=lambda item: item[1].offset):
            if field.reader.code and len(numbers) < _MAX_PREFETCHED:
                del namespace[attribute]
                slots[attribute] = object
                numbers.append(field)
            else:
                namespace[attribute] = _property(field, min(len(properties), _MAX_AHEAD))
                properties.append(field)
        namespace.pop("__annotate_func__", None)
        namespace.update(
            __annotations__=slots,
            __match_args__=(),
            _numbers=numbers,
            _properties=properties[:_MAX_AHEAD],
            _attributes=(*getattr(bases[0], "_attributes", ()), *declared),
        )
        return super().__new__(mcs, name, bases, namespace, **options)


class _Place(msgspec.Struct, frozen=True, gc=False):
    _memory: Memory
    _at: int
    _ahead: Sequence[object]


if TYPE_CHECKING:
    # Type checkers would take the annotations of a Struct's subclasses for the arguments of a constructor.
    class _Base:
        _memory: Memory
        _at: int
        _ahead: Sequence[object]

        def __init__(self, memory: Memory, at: int, ahead: Sequence[object], /, *numbers: object) -> None: ...

else:
    _Base = _ViewMeta("_Base", (_Place,), {})


class View(_Base):
    """A struct inside a package. It is immutable, keeps the package's bytes alive, and equals only itself."""

    _bindings: ClassVar[Bindings]
    _id: ClassVar[int]
    _attributes: ClassVar[tuple[str, ...]]
    _numbers: ClassVar[Sequence[Placed]]
    """The fields that are slots, in order of offset."""
    _properties: ClassVar[Sequence[Placed]]
    """The fields that have a place in `_ahead`."""

    def to_object(self) -> Object:
        """A mutable copy of this and all that it points at. Use a `Converter` to share targets among several."""
        return owning.Converter().convert(self)

    @classmethod
    def _object_class(cls) -> type[Object]:
        return cls._bindings.objects[cls._id]

    @classmethod
    def _unpacker(cls) -> Callable[..., tuple[Any, ...]]:
        layout, end = "<", 0
        for field in cls._numbers:
            layout += f"{field.offset - end}x{field.reader.code}"
            end = field.offset + field.reader.size
        return struct.Struct(layout).unpack_from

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
