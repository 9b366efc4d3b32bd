"""What every part of one browser tab shares: where it is, and its way to the builder's thread."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any, Literal, Protocol, cast
from urllib.parse import parse_qsl, urlencode

from msgspec import Struct
from nicegui import background_tasks, ui

from polyglot.diagnostics import InputError
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.editor import Editor
from polyglot.server.editing.errors import EditError
from polyglot.server.editor.widgets import button, described, div
from polyglot.server.workspace import Workspace

type Screen = Literal["home", "object", "type", "problems"]

_PROGRAMS_FIRST_SECONDS = 0.04
_MOST_USERS_SHOWN = 30


class Route(Struct, frozen=True):
    screen: Screen = "home"
    name: str = ""

    @classmethod
    def parse(cls, query: str) -> Route:
        pairs = parse_qsl(query.removeprefix("?"), keep_blank_values=True)
        known = (cls(cast(Screen, key), name) for key, name in pairs if key in ("object", "type", "problems"))
        return next(known, cls())

    @property
    def address(self) -> str:
        return "." if self.screen == "home" else f"?{urlencode([(self.screen, self.name)], safe='/')}"


class View(Protocol):
    async def refresh(self) -> None: ...


class Window:
    def __init__(self, workspace: Workspace, editor: Editor, redraw: Callable[[], Awaitable[None]]) -> None:
        self.workspace = workspace
        self.editor = editor
        self.client = ui.context.client
        self.route = Route.parse(self.client.request.url.query)
        self._progress = div("progress")
        self.visits = 0
        self.other_names: dict[str, str] = {}
        """Both ways between an object's old and new path, so that the page can follow an undo."""
        self.grids: dict[str, tuple[str, dict[str, Any]]] = {}
        """The filter and page at which each type's grid was left."""
        self.busy = 0
        """Edits that are not made yet. What the builder holds is older than the page until they are."""
        self._turn = asyncio.Lock()
        self._redraw = redraw
        self._stale = self._drawing = False

    async def look[T](self, question: Callable[[Catalog], T]) -> T:
        return await self.workspace.run(lambda: question(self.editor.catalog()))

    async def attempt[T](self, work: Callable[[], T]) -> T:
        """Edits take turns, in the order of their events. Raises `EditError`."""
        self.busy += 1
        described(self._progress, data_busy=True)
        try:
            async with self._turn:
                return await self.workspace.run(work)
        except InputError as error:
            raise EditError(error.diagnostics[0].message) from None
        finally:
            self.busy -= 1
            self.refresh()

    async def act(self, work: Callable[[], object]) -> bool:
        """As `attempt`, but it tells the user of a refusal."""
        try:
            await self.attempt(work)
        except EditError as error:
            self.tell(error)
            return False
        return True

    def start(self, task: Awaitable[object]) -> None:
        background_tasks.create(task, context=self.client)

    def tell(self, error: EditError) -> None:
        with self.client:
            if not error.users:
                ui.notify(sentence(error), type="negative")
                return
            with self.dialog(sentence(error)) as card:
                self.list_users(error)
                with div("actions"):
                    button("Close", card.close)

    def list_users(self, error: EditError) -> None:
        with div("users"):
            for user in error.users[:_MOST_USERS_SHOWN]:
                div("mono", user)
            if (more := len(error.users) - _MOST_USERS_SHOWN) > 0:
                div("muted", f"and {more:,} more")

    def dialog(self, title: str) -> Card:
        with self.client.content:
            return Card(title)

    def go(self, screen: Screen, name: str = "") -> None:
        self._address(Route(screen, name), "pushState")
        self.visit(self.route)

    def visit(self, route: Route) -> None:
        self.route = route
        self.visits += 1
        self.refresh(at_once=True)

    def follow(self, old: str, new: str) -> None:
        """An object has another path now. If it is on the screen, it stays there."""
        if new != old and self.route == Route("object", old):
            self.other_names |= {old: new, new: old}
            self._address(Route("object", new), "replaceState")
            self.refresh()

    def _address(self, route: Route, method: str) -> None:
        self.route = route
        self.client.run_javascript(f"history.{method}(null, '', {json.dumps(route.address)})")

    def refresh(self, *, at_once: bool = False) -> None:
        self._stale = True
        if not self._drawing:
            self._drawing = True
            self.start(self._draw(0 if at_once else _PROGRAMS_FIRST_SECONDS))

    async def _draw(self, delay: float) -> None:
        try:
            await asyncio.sleep(delay)
            while self._stale and not self.busy:
                self._stale = False
                await self._redraw()
        finally:
            self._drawing = False
            described(self._progress, data_busy=bool(self.busy))


class Card(ui.element):
    """A dialog's content. It opens at once, and is deleted when it closes."""

    def __init__(self, title: str) -> None:
        with ui.dialog(value=True).props("transition-duration=80") as self._dialog:
            super().__init__()
        self._dialog.on("hide", self._dialog.delete)
        with self.classes("dialog"):
            div("dialog-title", title)

    def close(self) -> None:
        self._dialog.close()


def sentence(error: EditError) -> str:
    text = str(error)
    return text if "." in text.partition(" ")[0] else text[:1].upper() + text[1:]
