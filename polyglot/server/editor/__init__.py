"""The editor, in the browser."""

from fastapi import FastAPI
from nicegui import ui

from polyglot.server.workspace import Workspace


def mount(app: FastAPI, workspace: Workspace) -> None:
    """Puts the editor at `/`. NiceGUI's state is global, so a process can do this once."""

    def page() -> None:
        for diagnostic in workspace.diagnostics:
            ui.label(diagnostic.render())

    ui.run_with(app, root=page, title="Polyglot", show_welcome_message=False)
