"""Lays out a record's values, each by its type."""

from functools import partial
from typing import assert_never

from nicegui import ui

from polyglot import ir
from polyglot.pipeline.plugins import failure
from polyglot.server.editing import containers
from polyglot.server.editing.json_text import dumps
from polyglot.server.editing.plugins import EditorContext
from polyglot.server.editing.sheets import SheetTable
from polyglot.server.editing.spelling import COLOR, default_of
from polyglot.server.editing.values import INSIDE, Value
from polyglot.server.editor import inputs
from polyglot.server.editor.dialogs import ask_text
from polyglot.server.editor.form import Form
from polyglot.server.editor.pictures import plot
from polyglot.server.editor.pointers import add_pointer, pointer
from polyglot.server.editor.widgets import BOX, button, clickable, counted, described, div, icon, icon_button, tag
from polyglot.sources.tables.cells import is_number

_PAGE_SIZE = 20
_FEW = 4
"""So many aux objects, or elements with parts, start unfolded."""
_SHORT_NAME = 6
_KEY_PARTS = ("time", "value", "in", "out")


def draw_record(form: Form) -> None:
    record = form.record
    form.depends(record.root, lambda now: (now.struct, *((aux.path, aux.struct) for aux in now.record.aux)))
    if doc := record.converter.schema.struct[record.struct].doc:
        div("muted", doc)
    with div("card") as card:
        form.problem_label(record.root, card)
        _control(form, record.root)
    if record.aux:
        tag("h2", "", f"Aux objects ({len(record.aux)})")
    for aux in record.aux:
        _aux(form, aux, is_open=len(record.aux) <= _FEW or form.focus == aux.path)


def _aux(form: Form, aux: Value, *, is_open: bool) -> None:
    window, owner = form.window, form.record.path

    def rename() -> None:
        def work(name: str) -> str:
            return window.editor.rename(aux.path, f"{owner}#{name.removeprefix('#')}")

        ask_text(window, f"Rename {aux.step}", "Name", str(aux.step)[1:], "Rename", work, lambda _: None)

    with div("card", role="group", aria_label=aux.step) as card:
        with div("line"):
            is_open = _fold(form, aux, str(aux.step), is_open)
            div("badge", aux.struct)
            div("spacer")
            icon_button("edit", f"Rename {aux.step}", rename)
            icon_button("delete", f"Delete {aux.step}", lambda: window.act(lambda: window.editor.delete(aux.path)))
        form.problem_label(aux, card)
        if is_open:
            _control(form, aux)
    if form.focus == aux.path:
        form.focus = owner
        card.client.run_javascript(f"setTimeout(() => getHtmlElement({card.id})?.scrollIntoView(), 50)")


def _fold(form: Form, value: Value, label: str, by_default: bool) -> bool:
    def toggle() -> None:
        form.opened[value.steps] = not is_open
        form.redraw()

    is_open = form.opened.setdefault(value.steps, by_default)
    with clickable("fold", toggle, aria_expanded=is_open):
        icon("expand_more" if is_open else "chevron_right")
        tag("span", "name", label)
    return is_open


def _control(form: Form, value: Value) -> None:
    match type_ := value.type:
        case ir.ScalarType(ir.Scalar.BOOL):
            inputs.checkbox(form, value, lambda now: now.typed, lambda _, state: state)
        case ir.FileType() | ir.TextType(ir.Text.ASSET):
            inputs.resource(form, value)
        case ir.ScalarType() | ir.BigIntType() | ir.TextType():
            inputs.text_box(form, value)
        case ir.EnumType(name) if value.schema.enum[name].is_flags:
            inputs.flags(form, value, value.schema.enum[name])
        case ir.EnumType(name):
            inputs.choice(form, value, [member.name for member in value.schema.enum[name].members])
        case ir.SubtypeType(base):
            inputs.choice(form, value, [struct.name for struct in value.schema.family(base)])
        case ir.VectorType() if type_ == COLOR:
            inputs.color(form, value)
        case ir.OptionalType(item) if is_number(item):
            inputs.text_box(form, value)
        case ir.OptionalType(item):
            form.depends(value, lambda now: now.raw is None)
            with div("optional"):
                inputs.presence(form, value, default_of(value.schema, item))
                with div("stack"):
                    if value.raw is None:
                        div("muted", "none")
                    else:
                        _control(form, value.child(INSIDE))
        case ir.PointerType():
            form.depends(value, lambda now: now.inline and now.inline.struct)
            pointer(form, value)
            if value.inline:
                _control(form, value.child(INSIDE))
        case ir.StructType() | ir.VectorType() | ir.ArrayType() | ir.FixedArrayType() | ir.MapType() | ir.CurveType():
            _parts(form, value)
        case _:
            assert_never(type_)


def _parts(form: Form, value: Value) -> None:
    form.depends(value, lambda now: None if now.parts is None else tuple(now.child_steps()))
    type_, in_curve = value.type, value.parent and isinstance(value.parent.type, ir.CurveType)
    if value.parts is None:
        # It is written as something else, and can only be mended as text.
        inputs.text_box(form, value)
    elif isinstance(type_, ir.StructType):
        _struct(form, value)
    elif isinstance(type_, ir.VectorType) or in_curve or _is_short_row(value):
        names = type_.vector.components if isinstance(type_, ir.VectorType) else _KEY_PARTS if in_curve else [""] * _FEW
        with div("line components"):
            for name, child in zip(names, value.children(), strict=False):
                inputs.text_box(form, child, child.step if isinstance(child.step, str) else name or None)
    else:
        if isinstance(type_, ir.CurveType):
            form.part(value, lambda now: repr(now.typed), lambda now: plot(now.typed))
        _elements(form, value)


def _is_short_row(value: Value) -> bool:
    return (
        isinstance(value.type, ir.FixedArrayType)
        and len(value.parts) == value.type.length <= _FEW
        and is_number(value.type.item)
    )


def _struct(form: Form, value: Value) -> None:
    if custom := form.editors.get(value.struct):
        with div("custom"):
            try:
                custom.function(EditorContext(form, value.steps))
            except Exception as error:
                div("error-text", failure("this editor failed", error, custom.location).render())
    shown = [(child, child.field) for child in value.children() if child.field and not child.field.hidden]
    if value.parent and len(shown) <= _FEW and all(_is_component(field) for _, field in shown):
        with div("line components"):
            for child, field in shown:
                inputs.text_box(form, child, field.name)
        return
    with div("fields nested" if value.parent else "fields"):
        for child, field in shown:
            _field(form, child, field)


def _is_component(field: ir.Field) -> bool:
    """Whether it needs no row of its own, like the `x` of a rectangle."""
    return is_number(field.type) and len(field.name) <= _SHORT_NAME and not field.doc


def _field(form: Form, value: Value, field: ir.Field) -> None:
    source, steps = form.record.source, value.steps
    with div("field", data_field=inputs.label_of(value)) as row:
        with div("label", title=f"{field.type} {field.name}"):
            tag("span", "name", field.name)
            if value.is_key or field.readonly:
                described(icon("lock" if field.readonly else "key"), title="Read-only" if field.readonly else "The key")
            if field.group or field.deprecated:
                div("badge", "deprecated" if field.deprecated else str(field.group))
        with div("stack"):
            _control(form, value)
            form.problem_label(value, row)
            if field.doc:
                div("help", field.doc)
        with div("tools"):
            if isinstance(source, SheetTable) and source.read_only and len(steps) == 1:
                div("mono muted", source.cell_of(form.record.row, form.record.struct, field.name))
            elif not value.locked and not value.is_name:
                reset = partial(form.perform, steps, lambda path: form.window.editor.reset(path, steps))
                icon_button("restart_alt", f"Reset {field.name} to its default", reset, "reset")
    form.watch(value, lambda now: row.props.get("data-given") == now.given or described(row, data_given=now.given))


def _elements(form: Form, value: Value) -> None:
    steps, type_ = value.child_steps(), value.type
    can_resize = not value.locked and not isinstance(type_, ir.FixedArrayType)
    last_page = max(0, len(steps) - 1) // _PAGE_SIZE
    page = min(form.pages.get(value.steps, 0), last_page)
    shown = steps[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE]

    def turn(to: int) -> None:
        form.pages[value.steps] = to
        form.redraw()

    def add() -> None:
        form.pages[value.steps] = len(steps) // _PAGE_SIZE
        form.opened[(*value.steps, len(steps))] = True
        if isinstance(type_, ir.ArrayType | ir.MapType) and isinstance(type_.item, ir.PointerType):
            add_pointer(form, value)
        else:
            form.edit(value.steps, containers.grown)

    for step in shown:
        _element(form, value, value.child(step), can_resize=can_resize)
    with div("line"):
        if can_resize:
            described(button("Add", add, "quiet"), aria_label=f"Add to {inputs.label_of(value)}")
        elif not steps:
            div("muted", "empty")
        if last_page:
            first = page * _PAGE_SIZE
            div("muted", f"{first:,} to {first + len(shown) - 1:,} of {counted(len(steps), 'element')}")
            for name, label, to in (
                ("first_page", "First page", 0),
                ("chevron_left", "Previous page", max(page - 1, 0)),
                ("chevron_right", "Next page", min(page + 1, last_page)),
                ("last_page", "Last page", last_page),
            ):
                described(icon_button(name, label, partial(turn, to)), disabled=to == page)


def _element(form: Form, container: Value, value: Value, *, can_resize: bool) -> None:
    step, count, label = value.steps[-1], len(container.parts), inputs.label_of(value)
    is_curve = isinstance(container.type, ir.CurveType)
    has_parts = isinstance(value.type, ir.StructType | ir.ArrayType | ir.MapType | ir.CurveType) and not is_curve
    with div("element", data_field=label) as row:
        if isinstance(step, str):
            _key(form, container, step)
        else:
            div("position", str(step))
        with div("stack"):
            if not (has_parts or value.inline) or _fold_element(form, value, count):
                _control(form, value)
            form.problem_label(value, row)
        with div("tools"):
            if isinstance(step, int) and not container.locked and not is_curve:
                for name, verb, to in ("arrow_upward", "up", step - 1), ("arrow_downward", "down", step + 1):
                    move = partial(form.edit, container.steps, partial(containers.moved, position=step, to=to))
                    described(icon_button(name, f"Move {label} {verb}", move), disabled=not 0 <= to < count)
            if can_resize:
                remove = partial(form.edit, container.steps, partial(containers.without, step=step))
                icon_button("close", f"Remove {label}", remove)


def _fold_element(form: Form, value: Value, count: int) -> bool:
    is_open = form.opened.get(value.steps, count <= _FEW and len(value.steps) < 2 * _FEW)
    form.depends(value, lambda now: is_open or _excerpt(now))
    kind = value.inline.struct if value.inline else str(value.type)
    return _fold(form, value, kind if is_open else _excerpt(value), is_open)


def _excerpt(value: Value) -> str:
    return dumps(value.raw)[1:-1].replace('"', "")[:120] or "empty"


def _key(form: Form, container: Value, key: str) -> None:
    def send() -> None:
        if box.value != key:
            form.edit(container.steps, partial(containers.rekeyed, old=key, new=box.value))

    assert isinstance(container.type, ir.MapType)
    type_ = container.type.key
    box: ui.select | ui.input
    if isinstance(type_, ir.EnumType) and not container.schema.enum[type_.name].is_flags:
        names = dict.fromkeys([*(member.name for member in container.schema.enum[type_.name].members), key])
        box = ui.select(list(names), value=key, on_change=send).props("options-dense")
    else:
        box = ui.input(value=key).on("change", send, [])
    described(box.props(BOX).classes("key"), aria_label=f"Key {key}", readonly=container.locked)
