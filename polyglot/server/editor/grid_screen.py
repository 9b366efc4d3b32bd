"""All objects of a type, a page at a time."""

from typing import Any

from nicegui import ui

from polyglot import ir
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.grid import PATH, ObjectGrid
from polyglot.server.editor.dialogs import create_object
from polyglot.server.editor.widgets import button, counted, div, search_box, tag
from polyglot.server.editor.window import Window
from polyglot.sources.tables.cells import is_number, without_optional

_MOST_ROWS = 200
_MOST_CHARACTERS = 200


class GridScreen:
    def __init__(self, window: Window, struct: str) -> None:
        self._window = window
        self._struct = struct
        self._grid: ObjectGrid | None = None
        self._query, self._paging = window.grids.get(struct, ("", {"page": 1, "rowsPerPage": 50}))
        with div("grid-screen"):
            with div("heading"):
                tag("h1", "", struct)
                self._count = div("muted spacer")
                search_box("Filter: word, Field:word, Field>=5", self._filter, self._query).classes("filter")
                button(f"New {struct}", lambda: create_object(window, struct))
            self._doc = div("muted")
            self._table = ui.table(rows=[], columns=[], row_key="path", pagination=self._paging | {"rowsNumber": 0})
        self._table.props("dense flat bordered binary-state-sort no-data-label='No objects'")
        self._table.props["rows-per-page-options"] = [25, 50, 100, _MOST_ROWS]
        self._table.on("request", lambda event: self._turn_to(event.args["pagination"]), ["pagination"])
        self._table.on(
            "rowClick", lambda event: window.go("object", event.args), js_handler="(_, row) => emit(row.path)"
        )

    async def refresh(self) -> None:
        if (found := await self._window.look(self._page)) is None:
            self._doc.text = "The schema has no such type."
            return
        grid, count, rows = found
        schema = grid.catalog.schema
        self._doc.text = schema.struct[self._struct].doc
        self._count.text = f"{count:,} of " * (count != grid.count) + counted(grid.count, "object")
        columns = [_column(0, "Path", PATH), *[_column(1, "Type", None)] * (len(schema.family(self._struct)) > 1)]
        columns += (_column(at, name, name, field.type) for at, (name, field) in enumerate(grid.fields.items(), 2))
        self._table.columns = columns
        self._table.rows = [
            {"path": row[0]} | {f"c{at}": text[:_MOST_CHARACTERS] for at, text in enumerate(row)} for row in rows
        ]
        self._table.pagination = self._paging | {"rowsNumber": count}

    def _page(self, catalog: Catalog) -> tuple[ObjectGrid, int, list[list[str]]] | None:
        if self._struct not in catalog.schema.struct:
            return None
        if self._grid is None or self._grid.catalog is not catalog:
            self._grid = ObjectGrid(catalog, self._struct)
        paging = self._paging
        sort = paging["sortBy"].removeprefix("by ") if paging.get("sortBy") else None
        rows = self._grid.select(self._query, sort, bool(paging.get("descending")))
        size = min(paging["rowsPerPage"] or _MOST_ROWS, _MOST_ROWS)
        paging["page"] = max(1, min(paging["page"], -(-len(rows) // size)))
        start = (paging["page"] - 1) * size
        return self._grid, len(rows), self._grid.page(rows[start : start + size])

    def _filter(self, query: str) -> None:
        self._query = query
        self._turn_to(self._paging | {"page": 1})

    def _turn_to(self, paging: dict[str, Any]) -> None:
        self._paging = paging
        self._window.grids[self._struct] = self._query, paging
        self._window.refresh(at_once=True)


def _column(position: int, label: str, sort: str | None, type_: ir.Type = ir.STRING) -> dict[str, object]:
    single = without_optional(type_)
    return {
        "name": label if sort is None else f"by {sort}",
        "label": label,
        "field": f"c{position}",
        "sortable": sort is not None,
        "align": "right" if is_number(single) else "left",
        "classes": "path" if position == 0 else "pointer" if isinstance(single, ir.PointerType) else "",
    }
