"""Controls for single values."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement

from polyglot import ir
from polyglot.server.editing.catalog import Catalog, Summary
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.spelling import comparable, loose_of, text_of, typed_in
from polyglot.server.editing.values import Value
from polyglot.server.editor.dialogs import PICKER_SIZE, pick
from polyglot.server.editor.form import Form
from polyglot.server.editor.pictures import preview
from polyglot.server.editor.widgets import BOX, described, div, icon_button
from polyglot.sources.batches import Fault
from polyglot.sources.lenient import Loose
from polyglot.sources.tables.cells import is_number, without_optional

_PROSE = {ir.TextType(text) for text in (ir.Text.STRING, ir.Text.LOCTEXT, ir.Text.JSON)}


def label_of(value: Value) -> str:
    """Such as `Stats[speed]`, for screen readers."""
    return value.path.removeprefix(f"{value.record.path}#")


def text_box(form: Form, value: Value, prefix: str | None = None) -> None:
    """A number is text too, since a browser's numbers have only 53 bits."""
    single = without_optional(value.type)
    is_prose = single in _PROSE and not value.is_name
    box = (ui.textarea().props("autogrow rows=1") if is_prose else ui.input(prefix=prefix)).props(BOX)
    box.classes("number" if is_number(single) else "mono" if single == ir.TextType(ir.Text.JSON) else "")
    described(box, aria_label=label_of(value), readonly=value.locked, placeholder="none" * (single is not value.type))
    sent: list[str] = []

    def show(now: Value) -> None:
        if now.steps not in form.refused and not (sent and _means(now, sent[0])):
            sent[:] = [text_of(now.type, now.raw)]
            box.value = sent[0]

    def send() -> None:
        if box.value != sent[0]:
            sent[0] = box.value
            form.type_in(value.steps, box.value)

    form.watch(value, show)
    # References follow a key, so it changes once, when it is whole.
    if value.is_name:
        box.on("change", send, [])
    else:
        box.on_value_change(send)


def _means(value: Value, text: str) -> bool:
    faults: list[Fault] = []
    try:
        typed = value.record.converter.convert(value.type, typed_in(value.type, text), (), faults)
    except EditError:
        return False
    return not faults and not value.faults and comparable(typed) == comparable(value.typed)


def _bind[T](
    form: Form,
    value: Value,
    control: ValueElement[T],
    shown: Callable[[Value], T],
    written: Callable[[Value, T], Loose],
) -> None:
    """`shown` gives the control's state for a value, and `written` the value for a state."""
    known: list[T] = [shown(value)]

    def show(now: Value) -> None:
        known[0] = shown(now)
        control.value = known[0]

    def send() -> None:
        if (state := control.value) != known[0]:
            known[0] = state
            form.edit(value.steps, lambda now: written(now, state))

    form.watch(value, show)
    described(control.on_value_change(send), disable=value.locked)


def checkbox(
    form: Form, value: Value, shown: Callable[[Value], bool], written: Callable[[Value, bool], Loose], text: str = ""
) -> None:
    control = described(ui.checkbox(text).props("dense size=xs"), aria_label=text or label_of(value))
    _bind(form, value, control, shown, lambda now, state: written(now, bool(state)))


def presence(form: Form, value: Value, blank: Loose) -> None:
    """Whether an optional has a value. `blank` is the one that it gets."""
    control = described(ui.switch().props("dense size=xs"), aria_label=f"{label_of(value)} has a value")
    _bind(form, value, control, lambda now: now.raw is not None, lambda _, on: blank if on else None)


def choice(form: Form, value: Value, names: list[str]) -> None:
    def shown(now: Value) -> str | None:
        return None if now.faults else str(loose_of(now.schema, now.type, now.typed))

    control = described(ui.select(names).props(f"{BOX} options-dense").classes("choice"), aria_label=label_of(value))
    _bind(form, value, control, shown, lambda _, name: name)


def flags(form: Form, value: Value, enum: ir.EnumDef) -> None:
    def has(mask: int, now: Value) -> bool:
        return bool(now.typed & mask == mask)

    def written(mask: int, now: Value, on: bool) -> Loose:
        return loose_of(now.schema, now.type, now.typed | mask if on else now.typed & ~mask)

    with div("line wrap flags"):
        for member in enum.members:
            if member.value:
                checkbox(form, value, partial(has, member.value), partial(written, member.value), member.name)


def color(form: Form, value: Value) -> None:
    def written(picked: str, now: Value) -> Loose:
        alpha = now.typed[3]
        if isinstance(now.raw, str) or not now.given:
            return picked.upper() + (f"{_byte(alpha):02X}" if alpha != 1 else "")
        return loose_of(now.schema, now.type, [*(round(part / 255, 4) for part in bytes.fromhex(picked[1:7])), alpha])

    def show(now: Value) -> None:
        described(swatch, value=f"#{bytes(map(_byte, now.typed[:3])).hex()}")

    with div("line"):
        swatch = ui.element("input").classes("swatch")
        described(swatch, type="color", disabled=value.locked, aria_label=f"Pick {label_of(value)}")
        swatch.on(
            "input",
            lambda event: form.edit(value.steps, partial(written, event.args), run=value.steps),
            throttle=0.1,
            js_handler="(event) => emit(event.target.value)",
        )
        text_box(form, value)
    form.watch(value, show)


def _byte(part: float) -> int:
    return round(min(max(part, 0), 1) * 255) if part == part else 0


def resource(form: Form, value: Value) -> None:
    project = form.catalog.project
    folder = project.resources if isinstance(value.type, ir.FileType) else project.assets

    def browse() -> None:
        pick(form.window, "Choose a file", partial(_files, folder), lambda name: form.edit(value.steps, lambda _: name))

    with div("line"):
        text_box(form, value)
        if not value.locked:
            icon_button("folder_open", "Choose a file", browse)
    form.part(value, lambda now: now.typed, lambda now: preview(folder, now.typed))


def _files(folder: Path, _: Catalog, query: str) -> list[Summary]:
    names = (file.relative_to(folder).as_posix() for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    found = [name for name in names if all(word in name.casefold() for word in query.casefold().split())]
    return [Summary(name, Path(name).suffix[1:] or "file") for name in found[:PICKER_SIZE]]
