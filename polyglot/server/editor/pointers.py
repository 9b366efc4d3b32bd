"""A pointer's control, and the picker of its targets."""

from collections.abc import Callable
from functools import partial

from polyglot import ir
from polyglot.server.editing.catalog import Catalog, Summary
from polyglot.server.editing.containers import grown
from polyglot.server.editing.spelling import text_of
from polyglot.server.editing.values import Value
from polyglot.server.editor.dialogs import PICKER_SIZE, pick
from polyglot.server.editor.form import Form
from polyglot.server.editor.inputs import label_of
from polyglot.server.editor.pictures import preview
from polyglot.server.editor.widgets import Action, clickable, div, icon, icon_button, tag


def pointer(form: Form, value: Value) -> None:
    def target(now: Value) -> Summary | None:
        number = form.catalog.target(now)
        return None if number is None else form.catalog.summary(number)

    def draw(now: Value) -> None:
        one, inline = target(now), now.inline
        with div("line"):
            with clickable("reference", partial(_choose, form, now), aria_label=label_of(now), disabled=now.locked):
                if inline:
                    tag("span", "name", inline.struct)
                    tag("span", "caption", "kept here")
                elif one:
                    _thumbnail(form.catalog, one)
                    is_own = one.path.startswith(f"{now.record.path}#")
                    tag("span", "name", one.path.removeprefix(now.record.path * is_own))
                    tag("span", "caption", one.caption or one.struct)
                else:
                    tag("span", "name" if now.raw else "caption", text_of(now.type, now.raw) or "none")
                icon("arrow_drop_down")
            if one:
                icon_button("arrow_forward", f"Open {one.path}", partial(form.window.go, "object", one.path))

    form.part(value, lambda now: (now.inline.struct if now.inline else str(now.raw), target(now)), draw)


def add_pointer(form: Form, container: Value) -> None:
    """Asks for the target first, so that the array never holds a null that was not meant."""
    editor, type_ = form.window.editor, ir.innermost(container.type)
    assert isinstance(type_, ir.PointerType)

    def add(target: str) -> None:
        form.edit(container.steps, lambda now: grown(now, editor.reference(now, target)))

    def add_new(struct: str) -> None:
        form.perform(container.steps, lambda path: editor.add_part(path, container.steps, struct))

    _pick_target(form, type_, add, add_new, [])


def _choose(form: Form, value: Value) -> None:
    editor, steps, type_ = form.window.editor, value.steps, value.type
    assert isinstance(type_, ir.PointerType)
    _pick_target(
        form,
        type_,
        lambda target: form.perform(steps, lambda path: editor.point(path, steps, target)),
        lambda struct: form.perform(steps, lambda path: editor.add_part(path, steps, struct)),
        [("None", lambda: form.edit(steps, lambda _: None))] if type_.nullable else [],
    )


def _pick_target(
    form: Form,
    type_: ir.PointerType,
    chosen: Callable[[str], None],
    make: Callable[[str], None],
    more: list[tuple[str, Action]],
) -> None:
    def make_one() -> None:
        if len(kinds) == 1:
            make(kinds[0].name)
        else:
            pick(form.window, "Choose its type", find_kinds, make)

    def find_kinds(_: Catalog, query: str) -> list[Summary]:
        return [Summary(one.name, "type", one.doc) for one in kinds if query.casefold() in one.name.casefold()]

    def find(catalog: Catalog, query: str) -> list[Summary]:
        return [] if type_.child else catalog.search(query, PICKER_SIZE, type_.target)

    kinds = [one for one in form.catalog.schema.family(type_.target) if one.as_aux or type_.child]
    if form.record.source.table and not (type_.aux or type_.child):
        kinds = []
    if type_.child and not more:
        make_one()
    else:
        pick(
            form.window,
            f"Choose the {type_.target}",
            find,
            chosen,
            [*more, *[("New, kept here", make_one)] * bool(kinds)],
        )


def _thumbnail(catalog: Catalog, target: Summary) -> None:
    """A target's first resource, if that is an image."""
    fields = catalog.schema.fields.get(target.struct, ())
    if field := next((one for one in fields if isinstance(one.type, ir.FileType)), None):
        preview(catalog.project.resources, catalog.text(catalog.number(target.path), field.name))
