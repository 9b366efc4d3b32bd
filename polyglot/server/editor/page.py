"""The frame of the page, which shows one screen at a time."""

from typing import assert_never

from nicegui import ui

from polyglot.diagnostics import InputError
from polyglot.server.editing.editor import Editor
from polyglot.server.editor.custom import CustomEditors
from polyglot.server.editor.grid_screen import GridScreen
from polyglot.server.editor.object_screen import ObjectScreen
from polyglot.server.editor.overview import HomeScreen, ProblemsScreen
from polyglot.server.editor.sidebar import Sidebar
from polyglot.server.editor.top_bar import TopBar
from polyglot.server.editor.widgets import div
from polyglot.server.editor.window import Route, View, Window
from polyglot.server.workspace import Workspace


class Page:
    def __init__(self, workspace: Workspace, editor: Editor, custom: CustomEditors) -> None:
        self._window = window = Window(workspace, editor, self._redraw)
        self._custom = custom
        self._shown: tuple[object, View] | None = None
        with div("frame"):
            self._top_bar = TopBar(window)
            self._sidebar = Sidebar(window)
            self._main = div("main", role="main")
        ui.on("address", lambda event: window.visit(Route.parse(event.args)))
        for unsubscribe in (
            workspace.subscribe("data", window.refresh),
            workspace.subscribe("diagnostics", window.refresh),
            workspace.subscribe("programs", self._top_bar.show_programs),
        ):
            window.client.on_delete(lambda unsubscribe=unsubscribe: unsubscribe())
        window.client.on_connect(lambda: window.refresh(at_once=True))

    async def _redraw(self) -> None:
        try:
            await self._show(self._window.route)
            await self._sidebar.refresh()
        except InputError:
            # Without a schema there is nothing to show but what is wrong with it.
            await self._show(Route("problems"))
        await self._top_bar.refresh()

    async def _show(self, route: Route) -> None:
        visit = self._window.visits, route.screen
        if self._shown is None or self._shown[0] != visit:
            with self._main.clear():
                self._shown = visit, self._screen(route)
        await self._shown[1].refresh()

    def _screen(self, route: Route) -> View:
        match route.screen:
            case "home":
                return HomeScreen(self._window)
            case "object":
                return ObjectScreen(self._window, self._custom)
            case "type":
                return GridScreen(self._window, route.name)
            case "problems":
                return ProblemsScreen(self._window)
            case _:
                assert_never(route.screen)
