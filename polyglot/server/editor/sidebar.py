"""Browsing by type and by path, and searching."""

from functools import partial

from msgspec import Struct

from polyglot.server.editing.catalog import Catalog, Summary
from polyglot.server.editor.widgets import clickable, described, div, icon, object_item, search_box, tag
from polyglot.server.editor.window import Route, Window

_MOST_OBJECTS = 100


class _Listing(Struct, frozen=True):
    types: dict[str, int] = {}
    folders: dict[str, int] = {}
    objects: list[Summary] = []
    more: bool = False


def type_counts(catalog: Catalog) -> dict[str, int]:
    """The types that have objects, their subtypes' included."""
    graph = catalog.graph
    counts = {name: sum(len(one.records) for one in graph.family(name)) for name in sorted(catalog.schema.struct)}
    return {name: count for name, count in counts.items() if count}


class Sidebar:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._query = ""
        self._folder: str | None = None
        self._shown: object = None
        self._listing = _Listing()
        with div("sidebar", role="navigation"):
            search_box("Search (Ctrl+K)", self._search).on("keydown.enter", self._open_first)
            with div("tabs"):
                self._types = clickable("tab", partial(self._browse, None), "Types")
                self._paths = clickable("tab", partial(self._browse, ""), "Paths")
            self._list = div("list")

    async def refresh(self) -> None:
        query, folder, route = self._query, self._folder, self._window.route
        self._listing = listing = await self._window.look(lambda catalog: _listed(catalog, query, folder))
        if self._shown == (state := (listing, query, folder, route)):
            return
        self._shown = state
        described(self._types, aria_pressed=folder is None and not query)
        described(self._paths, aria_pressed=folder is not None and not query)
        with self._list.clear():
            if folder and not query:
                with clickable("item", partial(self._browse, folder[: folder.rfind("/", 0, -1) + 1])):
                    icon("arrow_back")
                    tag("span", "name strong", folder)
            for name, count in listing.types.items():
                with clickable(
                    "item", partial(self._window.go, "type", name), aria_current=route == Route("type", name)
                ):
                    tag("span", "name", name)
                    tag("span", "aside", f"{count:,}")
            for name, count in list(listing.folders.items())[: _MOST_OBJECTS * 3]:
                with clickable("item", partial(self._browse, f"{folder}{name}/")):
                    icon("folder")
                    tag("span", "name", name)
                    tag("span", "aside", f"{count:,}")
            for one in listing.objects:
                item = object_item(one, partial(self._window.go, "object", one.path), "" if query else folder or "")
                described(item, aria_current=route == Route("object", one.path))
            if listing.more:
                div("note", "There are more. Search to narrow them down.")
            elif listing == _Listing():
                div("note", "Nothing matches." if query else "No objects yet.")

    def _search(self, query: str) -> None:
        self._query = query.strip()
        self._window.refresh(at_once=True)

    def _browse(self, folder: str | None) -> None:
        self._folder = folder
        self._window.refresh(at_once=True)

    def _open_first(self) -> None:
        if self._query and self._listing.objects:
            self._window.go("object", self._listing.objects[0].path)


def _listed(catalog: Catalog, query: str, folder: str | None) -> _Listing:
    if query:
        types = {name: count for name, count in type_counts(catalog).items() if query.casefold() in name.casefold()}
        found = catalog.search(query, _MOST_OBJECTS + 1)
        return _Listing(types, {}, found[:_MOST_OBJECTS], len(found) > _MOST_OBJECTS)
    if folder is None:
        return _Listing(type_counts(catalog))
    folders, numbers = catalog.folder(folder)
    more = len(numbers) > _MOST_OBJECTS or len(folders) > _MOST_OBJECTS * 3
    return _Listing({}, folders, list(map(catalog.summary, numbers[:_MOST_OBJECTS])), more)
