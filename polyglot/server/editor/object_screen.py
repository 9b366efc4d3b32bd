"""One file or row: its form, and its place among other objects."""

import os
from functools import partial

from msgspec import Struct
from nicegui import ui

from polyglot.diagnostics import Diagnostic
from polyglot.pipeline.plugins import Registration
from polyglot.server.editing.catalog import Catalog, References, Summary
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.problems import problems_in
from polyglot.server.editing.values import Record, Steps
from polyglot.server.editor.custom import CustomEditors
from polyglot.server.editor.dialogs import ask_text, free_path
from polyglot.server.editor.fields import draw_record
from polyglot.server.editor.form import Form
from polyglot.server.editor.pictures import reference_picture, short_name
from polyglot.server.editor.widgets import BOX, button, clickable, described, div, object_item, tag
from polyglot.server.editor.window import Window, sentence

_FIRST_REFERENCES = 8


class _Opened(Struct, frozen=True):
    catalog: Catalog
    summary: Summary
    place: str
    record: Record | None
    """None if its file cannot be read."""
    problems: list[tuple[Steps, Diagnostic]]
    users: References
    targets: References
    editors: dict[str, Registration]


class ObjectScreen:
    def __init__(self, window: Window, custom: CustomEditors) -> None:
        self._window = window
        self._as_text = False
        self._limit = _FIRST_REFERENCES
        self._custom = custom
        self._form: Form | None = None
        self._text_problems: ui.element | None = None
        self._shown: dict[str, object] = {}
        with div("object-screen"):
            with div("sheet"):
                self._heading = div("object-heading")
                self._body = div()
            self._aside = div("aside-panel")

    async def refresh(self) -> None:
        window, path = self._window, self._window.route.name
        try:
            opened = await window.look(partial(self._open, path))
        except EditError as error:
            await self._show_absence(path, error)
            return
        if window.busy:
            return
        window.follow(path, opened.summary.path)
        if self._is_new("heading", (opened.summary, opened.place, self._as_text)):
            with self._heading.clear():
                self._draw_heading(opened)
        if self._is_new("aside", (opened.summary, opened.users, opened.targets)):
            with self._aside.clear():
                self._draw_references(opened)
        if opened.record is None or self._as_text:
            self._show_text(opened)
            return
        if self._form is None:
            self._text_problems = None
            self._form = Form(window, self._body.clear(), draw_record, opened.catalog, opened.record, path)
        self._form.show(opened.catalog, opened.record, opened.problems, opened.editors)

    def _open(self, asked: str, catalog: Catalog) -> _Opened:
        path = catalog.owner(catalog.number(asked))
        summary, place = catalog.summary(catalog.number(path)), catalog.location(path)
        record = catalog.record(path) if summary.struct else None
        found = self._window.workspace.diagnostics
        if record:
            problems = problems_in(record, found)
        else:
            problems = [((), one) for one in found if one.location and one.location.file == place.file]
        within = f", {place.cell}" if place.cell else f", line {place.line}" if record and record.source.table else ""
        return _Opened(
            catalog,
            summary,
            os.path.relpath(place.file, catalog.project.root) + within,
            record,
            problems,
            catalog.references(path, self._limit, inward=True),
            catalog.references(path, self._limit, inward=False),
            self._custom.by_struct(catalog),
        )

    def _is_new(self, part: str, state: object) -> bool:
        is_new = self._shown.get(part) != state
        self._shown[part] = state
        return is_new

    async def _show_absence(self, path: str, error: EditError) -> None:
        window, other = self._window, self._window.other_names.get(path, path)
        if await window.look(lambda catalog: catalog.find(path) is None and catalog.find(other) is not None):
            window.follow(path, other)
            return
        self._form, self._text_problems, self._shown = None, None, {}
        self._heading.clear()
        self._aside.clear()
        with self._body.clear():
            div("note", sentence(error))

    def _draw_heading(self, opened: _Opened) -> None:
        one, record = opened.summary, opened.record
        with div("heading"):
            tag("h1", "", one.path)
            div("muted spacer name", one.caption)
            if record and record.source.read_only:
                div("badge", "Read-only workbook")
            elif record:
                button("Duplicate", partial(self._duplicate, opened.catalog, record))
                button("Rename", partial(self._rename, record))
            if not (record and record.source.read_only):
                button("Delete", partial(self._delete, one), "danger")
        with div("line"):
            if one.struct:
                clickable("badge link", partial(self._window.go, "type", one.struct), one.struct)
            div("mono muted name spacer", opened.place)
            if record and not record.source.table:
                clickable("link", self._switch, "Edit as a form" if self._as_text else "Edit as text")

    def _switch(self) -> None:
        self._as_text = not self._as_text
        self._window.refresh(at_once=True)

    def _draw_references(self, opened: _Opened) -> None:
        open_ = partial(self._window.go, "object")
        if opened.users.some or opened.targets.some:
            reference_picture(short_name(opened.summary), opened.users, opened.targets, open_)
        for title, references in ("Used by", opened.users), ("Points at", opened.targets):
            with div(role="region", aria_label=title):
                tag("h2", "", f"{title} ({references.counts.total():,})")
                for one in references.some:
                    object_item(one, partial(open_, one.path))
                if rest := references.counts.total() - len(references.some):
                    clickable("link note", self._show_more, f"{rest:,} more")
                elif not references.some:
                    div("note", "Nothing")

    def _show_more(self) -> None:
        self._limit *= 5
        self._window.refresh(at_once=True)

    def _show_text(self, opened: _Opened) -> None:
        path, window = opened.summary.path, self._window
        text = opened.catalog.object_file(path).content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if self._text_problems is None or self._is_new("text", text):
            self._form, self._shown["text"] = None, text

            async def change(new: str) -> None:
                self._shown["text"], self._as_text = new, True
                await window.act(lambda: window.editor.set_text(path, new))

            with self._body.clear():
                if opened.record is None:
                    div("muted", "This file cannot be read as an object. Its text can be mended here.")
                self._text_problems = div()
                box = ui.textarea(value=text, on_change=lambda event: change(event.value))
                described(box.props(f"{BOX} autogrow debounce=400").classes("mono source"), aria_label="Text")
        with self._text_problems.clear():
            for _, one in opened.problems:
                div("error-text", f"Line {one.location.line if one.location else 1}: {one.message}")

    async def _duplicate(self, catalog: Catalog, record: Record) -> None:
        window, copy = self._window, partial(self._window.editor.duplicate, record.path)
        if not record.source.table:
            path = free_path(catalog, f"{record.path}_copy")
            ask_text(window, f"Duplicate {record.path}", "Path", path, "Duplicate", copy, partial(window.go, "object"))
            return
        try:
            window.go("object", await window.attempt(copy))
        except EditError as error:
            window.tell(error)

    def _rename(self, record: Record) -> None:
        window, title = self._window, f"Rename {record.path}"
        follow = partial(window.follow, record.path)
        if not record.source.table:
            ask_text(window, title, "Path", record.path, "Rename", partial(window.editor.rename, record.path), follow)
        elif name := next((value for value in record.root.children() if value.is_name), None):
            work = partial(window.editor.type_in, record.path, name.steps)
            ask_text(window, title, str(name.step), str(name.raw), "Rename", work, follow)
        else:
            window.tell(EditError("this row's path is its number in the table, so it has no name to change"))

    async def _delete(self, one: Summary) -> None:
        window = self._window
        if await window.act(lambda: window.editor.delete(one.path)):
            window.go("type" if one.struct else "home", one.struct)
            with window.client:
                ui.notify(f"Deleted {one.path}. Ctrl+Z brings it back.")
