"""The first screen, and the list of problems."""

import os
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from polyglot.diagnostics import Diagnostic, InputError, Location
from polyglot.server.editor.sidebar import type_counts
from polyglot.server.editor.widgets import clickable, counted, div, icon, tag
from polyglot.server.editor.window import Window

_MOST_PROBLEMS = 300


class HomeScreen:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._body = div("sheet")
        self._shown: object = None

    async def refresh(self) -> None:
        catalog, counts = await self._window.look(lambda catalog: (catalog, type_counts(catalog)))
        if self._shown == counts:
            return
        self._shown = counts
        with self._body.clear():
            tag("h1", "", catalog.project.name)
            div("muted", f"{counted(len(catalog.graph), 'object')}. Edits reach running programs before you save them.")
            with div("cards"):
                for name, count in counts.items():
                    with clickable("type-card", partial(self._window.go, "type", name)):
                        with div("line"):
                            tag("span", "strong name spacer", name)
                            tag("span", "muted", f"{count:,}")
                        fields = ", ".join(field.name for field in catalog.schema.fields[name] if not field.hidden)
                        div("muted excerpt", catalog.schema.struct[name].doc or fields)


class ProblemsScreen:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._body = div("sheet")
        self._shown: tuple[Diagnostic, ...] | None = None

    async def refresh(self) -> None:
        workspace = self._window.workspace
        if self._shown == workspace.diagnostics:
            return
        self._shown = found = workspace.diagnostics
        root = os.curdir
        with suppress(InputError):
            root = str((await workspace.run(workspace.session.project)).root)
        with self._body.clear():
            tag("h1", "", counted(len(found), "problem") if found else "No problems")
            div("muted", "While a package has errors, its programs keep the last good data.")
            with div("problem-list"):
                for one in found[:_MOST_PROBLEMS]:
                    place = one.location and replace(one.location, file=os.path.relpath(one.location.file, root))
                    with clickable(f"problem {one.severity}", partial(self._open, one.location)):
                        icon("error" if one.severity == "error" else "warning")
                        with div():
                            div("", one.message)
                            div("mono muted", str(place or ""))
            if len(found) > _MOST_PROBLEMS:
                div("note", f"These are the first {_MOST_PROBLEMS}. `polyglot check` prints all.")

    async def _open(self, location: Location | None) -> None:
        with suppress(InputError):
            if location and (path := await self._window.look(lambda catalog: catalog.path_at(location))):
                self._window.go("object", path)
