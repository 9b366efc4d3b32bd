"""Keeps a form in step with its object. Only a change of shape draws it anew, so typing is not disturbed."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from nicegui import ui

from polyglot.diagnostics import Diagnostic
from polyglot.pipeline.plugins import Registration
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.spelling import typed_in
from polyglot.server.editing.values import Record, Steps, Value
from polyglot.server.editor.widgets import described, div
from polyglot.server.editor.window import Window
from polyglot.sources.lenient import Loose


class Form:
    def __init__(
        self,
        window: Window,
        body: ui.element,
        draw: Callable[[Form], None],
        catalog: Catalog,
        record: Record,
        focus: str,
    ) -> None:
        self.window = window
        self.catalog = catalog
        self.record = record
        self.focus = focus
        """The path that was asked for, which may be that of an aux object."""
        self.editors: Mapping[str, Registration] = {}
        self.opened: dict[Steps, bool] = {}
        self.pages: dict[Steps, int] = {}
        self.refused: dict[Steps, str] = {}
        """What is in a box, and not in the file, and why."""
        self.problems: Sequence[tuple[Steps, Diagnostic]] = ()
        self._path = record.path
        """As of the last edit, which the record may not show yet."""
        self._body = body
        self._draw = draw
        self._shapes: list[tuple[Steps, Callable[[Value], Hashable], Hashable]] = []
        self._watchers: list[tuple[Steps, Callable[[Value], object]]] = []
        self._rows: dict[Steps, tuple[ui.element, ui.label]] = {}
        self._latest: dict[Steps, object] = {}

    def show(
        self,
        catalog: Catalog,
        record: Record,
        problems: Sequence[tuple[Steps, Diagnostic]],
        editors: Mapping[str, Registration],
    ) -> None:
        is_same_kind = record.converter is self.record.converter and editors == self.editors and self._shapes
        if record.tree != self.record.tree:
            self.refused = {steps: why for steps, why in self.refused.items() if self._is_unchanged(record, steps)}
        self._path = record.path
        self.catalog, self.record, self.problems, self.editors = catalog, record, problems, editors
        try:
            fits = is_same_kind and all(shape(self.value(steps)) == old for steps, shape, old in self._shapes)
        except EditError:
            fits = False
        if not fits:
            self.redraw()
            return
        for steps, show in self._watchers:
            show(self.value(steps))
        self._show_problems()

    def redraw(self) -> None:
        self._shapes, self._watchers, self._rows, self.refused = [], [], {}, {}
        with self._body.clear():
            self._draw(self)
        self._show_problems()

    def value(self, steps: Steps) -> Value:
        return self.record.at(steps)

    def watch(self, value: Value, show: Callable[[Value], object]) -> None:
        """Calls `show` now, and after each change."""
        self._watchers.append((value.steps, show))
        show(value)

    def part(self, value: Value, state: Callable[[Value], object], draw: Callable[[Value], object]) -> None:
        """A piece of the form that is drawn anew, alone, when `state` gives something else."""
        holder, shown = div("part"), list[object]()

        def show(now: Value) -> None:
            if shown != [new := state(now)]:
                shown[:] = [new]
                with holder.clear():
                    draw(now)

        self.watch(value, show)

    def depends(self, value: Value, shape: Callable[[Value], Hashable]) -> None:
        """The form is drawn anew when `shape` gives something else."""
        self._shapes.append((value.steps, shape, shape(value)))

    def problem_label(self, value: Value, row: ui.element) -> None:
        """The place for problems with this value, and with any in it that have no place of their own."""
        self._rows[value.steps] = row, ui.label().classes("error-text").props("role=alert")

    def type_in(self, steps: Steps, text: str) -> None:
        """Of several texts that wait for the builder, only the last is used."""
        self._latest[steps] = token = object()
        self.edit(
            steps, lambda value: typed_in(value.type, text) if self._latest[steps] is token else value.raw, run=steps
        )

    def edit(self, steps: Steps, make: Callable[[Value], Loose], *, run: object = None) -> None:
        self.perform(steps, lambda path: self.window.editor.edit(path, steps, make, run and (path, run)))

    def perform(self, steps: Steps, work: Callable[[str], str]) -> None:
        """`work` gets the object's path on the builder's thread, and returns the one that it has afterwards."""
        self.window.busy += 1
        self.window.start(self._perform(steps, work))

    async def _perform(self, steps: Steps, work: Callable[[str], str]) -> None:
        def step() -> tuple[str, str]:
            old, self._path = self._path, work(self._path)
            return old, self._path

        self.window.busy -= 1
        try:
            self.window.follow(*await self.window.attempt(step))
            self.refused.pop(steps, None)
        except EditError as error:
            self.refused[steps] = ": ".join([str(error), *filter(None, [", ".join(error.users[:5])])])
        if not self._body.is_deleted:
            self._show_problems()

    def _is_unchanged(self, record: Record, steps: Steps) -> bool:
        try:
            return record.at(steps).raw == self.value(steps).raw
        except EditError:
            return False

    def _show_problems(self) -> None:
        texts: dict[Steps, list[str]] = {}
        errors = set()
        found = [(steps, one.message, one.severity) for steps, one in self.problems if steps not in self.refused]
        for steps, message, severity in [*found, *((steps, why, "error") for steps, why in self.refused.items())]:
            while steps and steps not in self._rows:
                steps = steps[:-1]
            texts.setdefault(steps, []).append(message)
            errors |= {steps} if severity == "error" else set()
        for steps, (row, label) in self._rows.items():
            tone = "error" if steps in errors else "warning" if steps in texts else ""
            if label.text != (text := "\n".join(texts.get(steps, ()))) or row.props.get("data-problem", "") != tone:
                label.text = text
                described(row, data_problem=tone)
