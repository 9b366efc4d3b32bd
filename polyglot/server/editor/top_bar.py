"""Undo, saving, and the state of the project."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from nicegui import ui

from polyglot.diagnostics import InputError
from polyglot.server.editing.errors import ConflictError, EditError
from polyglot.server.editor.dialogs import create_object
from polyglot.server.editor.widgets import button, clickable, counted, described, div, icon_button, tag
from polyglot.server.editor.window import Window


class TopBar:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._drafts = drafts = window.editor.drafts
        self._root = Path()
        self._conflicts: list[Path] = []
        commands = {
            "undo": lambda: window.act(drafts.undo),
            "redo": lambda: window.act(drafts.redo),
            "save": self._save,
        }
        ui.on("command", lambda event: commands[event.args]())
        with div("top-bar"):
            self._name = clickable("project", lambda: window.go("home"), "Polyglot")
            button("New", lambda: create_object(window))
            self._undo = icon_button("undo", "Undo", commands["undo"])
            self._redo = icon_button("redo", "Redo", commands["redo"])
            div("spacer")
            self._programs = div("status programs")
            self._problems = clickable("status problems", lambda: window.go("problems"))
            self._unsaved = clickable("status unsaved", self._review)
            self._save_button = described(button("Save", self._save, "primary"), title="Ctrl+S")
        self.show_programs()

    async def refresh(self) -> None:
        drafts, workspace = self._drafts, self._window.workspace
        with suppress(InputError):
            project = await self._window.look(lambda catalog: catalog.project)
            self._name.text, self._root = project.name, project.root
        files, self._conflicts = await workspace.run(lambda: (drafts.files, drafts.conflicts()))
        for element, verb, label in (self._undo, "Undo", drafts.next_undo), (self._redo, "Redo", drafts.next_redo):
            described(element, disabled=label is None, title=f"{verb} {label or ''}")
        described(self._save_button, disabled=not files)
        self._unsaved.text = counted(len(files), "unsaved file") if files else "All saved"
        self._unsaved.text += ", changed on disk" * bool(self._conflicts)
        described(self._unsaved, data_tone="bad" if self._conflicts else "busy" if files else "")
        found = workspace.diagnostics
        self._problems.text = counted(len(found), "problem") if found else "No problems"
        failed = any(one.severity == "error" for one in found)
        described(self._problems, data_tone="bad" if failed else "busy" if found else "")

    def show_programs(self) -> None:
        programs = self._window.workspace.programs.values()
        self._programs.text = counted(len(programs), "program") if programs else "No programs"
        lines = (f"{one.name} at {one.address}: {one.problem or one.package}" for one in programs)
        tone = "bad" if any(one.problem for one in programs) else "good" if programs else ""
        described(self._programs, data_tone=tone, title="\n".join(lines) or "Running programs get each edit")

    async def _save(self) -> None:
        try:
            await self._window.attempt(self._drafts.save)
        except ConflictError as error:
            self._resolve(error.files)
        except EditError as error:
            self._window.tell(error)

    def _resolve(self, files: tuple[Path, ...]) -> None:
        window = self._window

        async def choose(*, keep: bool) -> None:
            card.close()
            await window.act(self._drafts.keep if keep else lambda: self._drafts.drop(files))

        with window.dialog("Changed on disk") as card:
            div("", "Something else changed these files after you edited them, so nothing was saved.")
            with div("users"):
                for file in files:
                    div("mono", os.path.relpath(file, self._root))
            div("muted", "Keeping joins your edits with the new content, if they are on other lines. Then save again.")
            with div("actions"):
                button("Cancel", card.close)
                button("Drop my edits", lambda: choose(keep=False), "danger")
                button("Keep my edits", lambda: choose(keep=True), "primary")

    def _review(self) -> None:
        async def drop(file: Path) -> None:
            card.close()
            await self._window.act(lambda: self._drafts.drop([file]))

        if self._conflicts:
            self._resolve(tuple(self._conflicts))
            return
        with self._window.dialog("Unsaved files" if self._drafts.files else "Everything is saved") as card:
            for file in self._drafts.files:
                with div("line"):
                    tag("span", "mono spacer", os.path.relpath(file, self._root))
                    button("Drop edits", partial(drop, file))
            with div("actions"):
                button("Close", card.close)
