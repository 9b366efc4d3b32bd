"""The editor, in the browser."""

from importlib.resources import files

from fastapi import FastAPI
from nicegui import ui

from polyglot.server.editing.editor import Editor
from polyglot.server.editor.custom import CustomEditors
from polyglot.server.editor.page import Page
from polyglot.server.workspace import Workspace

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#4657c8"/>'
    '<path d="M6 12.5V4h2.5a2.2 2.2 0 0 1 0 5H6" fill="none" stroke="#fff" stroke-width="1.7"/></svg>'
)


def mount(app: FastAPI, workspace: Workspace) -> None:
    """Puts the editor at `/`. NiceGUI's state is global, so a process can do this once. All tabs share the edits."""
    editor, custom = Editor(workspace.session), CustomEditors()
    style, script = (files(__name__).joinpath(name).read_text("utf-8") for name in ("style.css", "browser.js"))

    def page() -> None:
        ui.add_head_html(f"<style>{style}</style><script>{script}</script>")
        ui.colors(primary="#4657c8", negative="#c2352b")
        Page(workspace, editor, custom)

    ui.run_with(
        app,
        root=page,
        title="Polyglot",
        favicon=_ICON,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
