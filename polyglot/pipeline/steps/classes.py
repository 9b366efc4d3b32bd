"""The generated classes that steps work on: the object form of the whole schema."""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from polyglot import ir
from polyglot.runtime.objects import Object, blank
from polyglot.targets.python import generate, load
from polyglot.targets.rendering import Job

UNFILLED: dict[int, Callable[[], None]] = {}
"""By an object's id, what gives it its fields. A pointer's target gets them only when it is first looked at."""


def class_sources(name: str, schema: ir.Schema) -> dict[str, str]:
    """The package's files, for editors and type checkers."""
    return generate(_job(name, schema))


def load_classes(name: str, schema: ir.Schema) -> ModuleType:
    """The schema keeps the answer."""
    known: dict[str, ModuleType] = schema.__dict__.setdefault("_step_classes", {})
    if name not in known:
        known[name] = load(_job(name, schema))
        _fill_on_use(known[name].objects._Object)
    return known[name]


def _job(name: str, schema: ir.Schema) -> Job:
    """A step makes data and runs no game, so models are plain objects here, with no events or guards."""
    structs = tuple(
        replace(
            struct,
            model=False,
            root=False,
            links=(),
            fields=tuple(replace(one, event=None, readonly=False, const_owner=None) for one in struct.fields),
        )
        for struct in schema.structs
    )
    return Job(name=name, schema=ir.Schema(enums=schema.enums, structs=structs, groups=schema.groups))


def empty[T: Object](kind: type[T]) -> T:
    """With no field set."""
    made = blank(kind)
    for name in kind.__struct_fields__:
        delattr(made, name)
    return made


def fill(target: object) -> bool:
    """Whether it was still empty."""
    if filler := UNFILLED.get(id(target)):
        filler()
        UNFILLED.pop(id(target), None)
    return filler is not None


def missing_attribute(target: Any, name: str) -> Any:
    """A `__getattr__`, which Python calls for a field that is not set."""
    if not name.startswith("__"):
        fill(target)
    return object.__getattribute__(target, name)


@cache
def _fill_on_use(base: Any) -> None:
    def filling(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(self: object, /, **changes: object) -> Any:
            fill(self)
            return method(self, **changes)

        return call

    base.__getattr__ = missing_attribute
    for name in ("__copy__", "__replace__", "__reduce__", "_content"):
        setattr(base, name, filling(getattr(base, name)))
