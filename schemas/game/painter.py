"""The editor for tile maps: choose a terrain, then click or drag."""

from functools import partial

lazy from nicegui import ui

import polyglot

COLORS = {"Grass": "#8cc269", "Path": "#e2cd9b", "Water": "#6aaee6", "Wall": "#77798a"}


def resized(wider: int, taller: int, rows: list[list[str]]) -> list[list[str]]:
    width = max(1, (len(rows[0]) if rows else 0) + wider)
    return [(row + ["Grass"] * width)[:width] for row in [*rows, []][: max(1, len(rows) + taller)]]


@polyglot.editor("TileMap")
def paint(context: polyglot.EditorContext) -> None:
    tiles: list[list[ui.element]] = []

    def dab(x: int, y: int) -> None:
        tiles[y][x].style(f"background: {COLORS[brush.value]}")
        context.set("Rows", y, x, value=brush.value)

    def resize(wider: int, taller: int) -> None:
        context.update("Rows", change=partial(resized, wider, taller))

    def tile(x: int, y: int) -> ui.element:
        element = ui.element().props(f"data-tile={x},{y}").style("width: 30px; height: 30px; cursor: crosshair")
        for event in "mousedown", "mouseenter":
            element.on(event, partial(dab, x, y), js_handler="(event) => event.buttons === 1 && emit()")
        return element

    def show() -> None:
        rows = context.get("Rows")
        if list(map(len, rows)) != list(map(len, tiles)):
            tiles.clear()
            with board.clear():
                for y, row in enumerate(rows):
                    with ui.row(wrap=False).style("gap: 1px"):
                        tiles.append([tile(x, y) for x in range(len(row))])
        for row, elements in zip(rows, tiles, strict=True):
            for terrain, element in zip(row, elements, strict=True):
                element.style(f"background: {COLORS.get(terrain, 'magenta')}")

    brush = ui.toggle(list(COLORS), value="Path").props("dense no-caps unelevated padding='2px 10px'")
    board = ui.column().style("gap: 1px; margin: 8px 0 4px; user-select: none")
    for label, change in {"Wider": (1, 0), "Narrower": (-1, 0), "Taller": (0, 1), "Shorter": (0, -1)}.items():
        ui.button(label, on_click=partial(resize, *change)).props("dense flat no-caps padding='2px 10px'")
    context.on_change(show)
