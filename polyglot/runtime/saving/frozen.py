"""Containers and structs as a node keeps them: any change would go unseen, so each is refused."""

from functools import cache
from typing import Any, NoReturn

from polyglot.runtime.objects import Object


def refuse_change(*_: object, **__: object) -> NoReturn:
    raise TypeError("a value inside a node cannot be changed in place: assign a changed copy to the node's field")


class FrozenList(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_change
    append = extend = insert = remove = pop = clear = sort = reverse = refuse_change

    def __reduce__(self) -> tuple[object, ...]:
        return list, (), None, iter(self)


class FrozenDict(dict[Any, Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = refuse_change
    pop = popitem = clear = update = setdefault = refuse_change

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (), None, None, iter(self.items())


@cache
def frozen_class(kind: type[Object]) -> type[Object]:
    """Its objects pass for, and equal, those of `kind`. A deep copy of one is an ordinary object."""
    namespace = {
        "__module__": kind.__module__,
        "__setattr__": refuse_change,
        "__delattr__": refuse_change,
        "_unfrozen": classmethod(lambda _: kind),
    }
    metaclass: Any = type(kind)
    frozen: type[Object] = metaclass(kind.__name__, (kind,), namespace)
    return frozen
