"""`repr` for views and objects: every field of the one asked for, and little of what it leads to."""

import reprlib
from collections.abc import Mapping
from itertools import islice
from typing import Any

from polyglot.runtime import paths
from polyglot.runtime.bindings import attributes_of
from polyglot.runtime.objects import Object
from polyglot.runtime.sequences import ArrayView, MapView
from polyglot.runtime.views import View
lazy from polyglot.runtime.model.collections import Observed


class _Describer(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, View | Object):
            return self._struct(x, level)
        if isinstance(x, ArrayView):
            return self.repr_tuple(tuple(x[: self.maxtuple + 1]), level)
        if isinstance(x, MapView):
            return self.repr_dict(dict(islice(x.items(), self.maxdict + 1)), level)
        if isinstance(x, Observed):
            return self.repr1(dict(x) if isinstance(x, Mapping) else x._ordered(), level)
        if isinstance(x, memoryview):
            return f"<{len(x)} bytes>"
        return super().repr1(x, level)

    def _struct(self, value: View | Object, level: int) -> str:
        name = type(value).__name__
        path = paths.path_of(value) if isinstance(value, View) else None
        if path is not None and level < self.maxlevel:
            return f"<{name} {path!r}>"
        if level <= 0:
            return f"{name}(...)"
        attributes = attributes_of(type(value))
        parts = [f"{attribute}={self.repr1(getattr(value, attribute), level - 1)}" for attribute in attributes]
        return f"{name}({', '.join(parts if path is None else [repr(path), *parts])})"


describe = _Describer(maxlevel=3, maxstring=120, maxother=160, maxlong=80).repr
