"""A project's own editors. This module needs no browser library, since `build` loads plugins too."""

import json
from collections.abc import Callable
from typing import Any, Protocol

from polyglot import ir
from polyglot.pipeline.plugins import registrar
lazy from polyglot.server.editing.json_text import dumps
lazy from polyglot.server.editing.spelling import loose_of
lazy from polyglot.server.editing.values import INSIDE, Step, Steps, Value
lazy from polyglot.sources.lenient import Loose, parse


def editor[F: Callable[[EditorContext], None]](struct: str) -> Callable[[F], F]:
    """Makes a function `(context)` draw, with NiceGUI, above the form of every object of a type and its subtypes."""
    return registrar("editor", struct)


class Host(Protocol):
    """The form that an editor is drawn in."""

    def value(self, steps: Steps) -> Value: ...

    def edit(self, steps: Steps, make: Callable[[Value], Loose], *, run: object = None) -> None: ...

    def watch(self, value: Value, show: Callable[[Value], object]) -> None: ...


class EditorContext:
    """One object. Steps are fields' names as the schema spells them, positions in arrays, and maps' keys."""

    def __init__(self, host: Host, steps: Steps) -> None:
        self._host = host
        self._steps = steps

    @property
    def path(self) -> str:
        return self._host.value(self._steps).path

    @property
    def read_only(self) -> bool:
        return self._host.value(self._steps).locked

    def get(self, *steps: Step) -> Any:
        """A value as JSON would give it, with defaults filled in."""
        return _plain(self._host.value((*self._steps, *steps)))

    def set(self, *steps: Step, value: Any) -> None:
        """An edit like any other: it reaches running programs, and can be undone and saved."""
        self.update(*steps, change=lambda _: value)

    def update(self, *steps: Step, change: Callable[[Any], Any]) -> None:
        """As `set`, with what `change` makes of the value once all earlier edits are in it."""
        self._host.edit((*self._steps, *steps), lambda now: parse(json.dumps(change(_plain(now)))), run=self)

    def on_change(self, show: Callable[[], object]) -> None:
        """Calls `show` now, and whenever the object may have changed."""
        self._host.watch(self._host.value(self._steps), lambda _: show())


def _plain(value: Value) -> Any:
    match value.type:
        case ir.StructType() | ir.MapType():
            return {child.step: _plain(child) for child in value.children()}
        case ir.ArrayType() | ir.FixedArrayType() | ir.VectorType() | ir.CurveType():
            return list(map(_plain, value.children()))
        case ir.OptionalType() | ir.PointerType():
            return _plain(value.child(INSIDE)) if value.child_steps() else value.typed
        case ir.FileType():
            return value.typed
    return json.loads(dumps(loose_of(value.schema, value.type, value.typed)))
