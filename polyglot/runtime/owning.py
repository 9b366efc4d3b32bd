"""Makes objects from views, or from other objects, with no recursion through structs or pointers."""

from typing import Any, Protocol

from polyglot.runtime.objects import Object, blank
from polyglot.runtime.sequences import ArrayView, MapView
from polyglot.runtime.values import Curve
from polyglot.runtime.views import View
lazy from polyglot.runtime.model import converting

_PLAIN = frozenset({int, float, bool, str, type(None)})


class _Convertible[T](Protocol):
    def to_object(self) -> T: ...


class Converter:
    """Turns views into objects. A target that it has met before, in any call, gives the same object again."""

    def __init__(self) -> None:
        self._made: dict[Any, Any] = {}
        self._unfilled: list[tuple[View | Object, Object]] = []

    def convert[T](self, view: _Convertible[T]) -> T:
        converted: T = self._complete(view)
        return converted

    def _complete(self, root: object) -> Any:
        result, own, unfilled = self._own(root), self._own, self._unfilled
        while unfilled:
            source, target = unfilled.pop()
            for name in target.__struct_fields__:
                value = getattr(source, name)
                setattr(target, name, value if type(value) in _PLAIN else own(value))
        return result

    def _own(self, value: Any) -> Any:
        """The value as an object holds it. A struct is only allocated here, and filled later."""
        if isinstance(value, View):
            return self._once((value._memory, value._at, type(value)), value, value._object_class())
        if isinstance(value, Object):
            return self._once(id(value), value, value._unfrozen())
        if isinstance(value, (tuple, list, ArrayView)):
            return [item if type(item) in _PLAIN else self._own(item) for item in value]
        if isinstance(value, (dict, MapView)):
            return {key: self._own(item) for key, item in value.items()}
        if isinstance(value, Curve):
            return Curve(tuple(value.keys))
        if isinstance(value, memoryview):
            return bytes(value)
        if isinstance(value, type) and issubclass(value, View):
            return value._object_class()
        return value

    def _once(self, identity: object, source: Any, kind: type[Object]) -> object:
        target = self._made.get(identity)
        if target is None and kind._is_node:
            is_view = isinstance(source, View)
            target = self._made[identity] = converting.convert(source, self._made) if is_view else source.copy()
        elif target is None:
            target = self._made[identity] = blank(kind)
            self._unfilled.append((source, target))
        return target


def deep_copy[T: Object](original: T, memo: dict[Any, Any]) -> T:
    """`memo` is that of `copy.deepcopy`: the copies made so far, by the id of their originals."""
    copier = Converter()
    copier._made = memo
    copy: T = copier._complete(original)
    return copy
