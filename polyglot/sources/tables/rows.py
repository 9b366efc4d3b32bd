"""Tells a table's data from its titles, comments and blank rows."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from polyglot.diagnostics import Report
from polyglot.runtime.columns import Integers
from polyglot.sources.tables.cells import SAVED_ERROR
from polyglot.sources.tables.grid import Cell, Grid, Unusable, cells_at, column_letters, is_blank, text_of

_DATA_WITH_HASH = re.compile(r"#(?:[0-9]|(?:[0-9a-fA-F]{2}){3,4}\s*(?:[,;|]|$))")
_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum|summe|summa|gesamt|totale|totaal|итого|合计|合計):?", re.IGNORECASE)
_MOST_STRAYS_IN_A_COLUMN = 100


def header_names(cells: Sequence[Cell], renames: Mapping[str, str]) -> list[str]:
    """`renames` is a table's `columns`: from a header, or from `@C` for the third column, to the name to use."""
    names = [text_of(cell).strip() for cell in cells]
    if not renames:
        return names
    return [renames.get(f"@{column_letters(column)}", renames.get(name, name)) for column, name in enumerate(names)]


def data_rows(
    grid: Grid, header: int, names: Sequence[str], read: Sequence[int], report: Report, *, text_first: bool
) -> Integers:
    """The rows that are objects. `read` are the columns that count.

    `text_first` says that a value in the first column may start with `#`, so that such a row need not be a comment.
    """
    first = next(column for column, name in enumerate(names) if name)
    _refuse_data_above(grid, header, sum(map(bool, names)), report)
    rows: Integers = np.arange(header + 1, grid.height)
    for column in range(first):
        rows = rows[~np.isin(rows, _marked(grid, column, rows, keep_data=False))]
    marked = _marked(grid, first, rows, keep_data=text_first)
    rows = rows[~np.isin(rows, marked)]
    for column in (column for column, name in enumerate(names) if not name):
        _refuse_strays(grid, column, rows, report)
    rows = grid.filled_rows(read, rows)
    if text_first and len(marked):
        _warn_of_full_comments(grid, first, read, marked, rows, report)
    return _without_repeated_header(grid, header, read, _without_footer(grid, read, rows, report), report)


def is_marked(cell: Cell) -> bool:
    return type(cell) is str and cell.lstrip().startswith("#") and not SAVED_ERROR.fullmatch(cell)


def _marked(grid: Grid, column: int, rows: Integers, *, keep_data: bool) -> Integers:
    cells = grid.columns[column]
    with_hash = [code for code, cell in enumerate(cells.distinct) if type(cell) is str and "#" in cell]
    codes = [
        code
        for code in with_hash
        if is_marked(cell := cells.distinct[code]) and not (keep_data and _DATA_WITH_HASH.match(cell.lstrip()))
    ]
    return rows[np.isin(cells.codes[rows], codes)]


def _refuse_data_above(grid: Grid, header: int, width: int, report: Report) -> None:
    """A title fills a cell or two. A fuller row may be data that sorting moved above the header."""
    for row in range(header):
        cells = [cell for cell in grid.row(row) if not is_blank(cell)]
        filled = len(cells) if grid.sheet is None else len(set(cells))  # A merged title fills many cells.
        if cells and not is_marked(cells[0]) and (filled >= width or filled > max(2, width // 2)):
            message = "this row is above the header; move it down, or start it with # if it is a note"
            grid.error(report, message, row, grid.row(row).index(cells[0]))


def _refuse_strays(grid: Grid, column: int, rows: Integers, report: Report) -> None:
    cells = cells_at(grid.columns[column], rows)
    stray = np.array([not is_blank(cell) and not is_marked(cell) for cell in cells.distinct], np.bool_)
    hint = f"; a value that holds '{grid.separator}' needs double quotes" if grid.separator not in (None, "\t") else ""
    for row in rows[stray[cells.codes]][:_MOST_STRAYS_IN_A_COLUMN].tolist():
        grid.error(
            report, f"this cell's column has no header (one that starts with # makes it notes){hint}", row, column
        )


def _warn_of_full_comments(
    grid: Grid, first: int, read: Sequence[int], marked: Integers, rows: Integers, report: Report
) -> None:
    others = [column for column in read if column != first]
    always = [column for column in others if len(rows) and grid.filled(column, rows).all()]
    for row in marked.tolist():
        cells = grid.row(row)
        text = text_of(cells[first]).strip()
        values = [cells[column] for column in others if not is_blank(cells[column]) and cells[column] != cells[first]]
        if text == "#" or text.startswith("##") or any(is_blank(cells[column]) for column in always):
            continue
        if any(isinstance(cell, Unusable) or SAVED_ERROR.fullmatch(text_of(cell)) for cell in values):
            continue
        if values or (not always and " " not in text):
            report.warning(
                "this row starts with #, so it is left out as a comment, but it looks like data; "
                "start it with ## if it is a comment, or put another column first if it is not",
                *grid.locate(row, first),
            )


def _without_footer(grid: Grid, read: Sequence[int], rows: Integers, report: Report) -> Integers:
    """The last row may close a Markdown code block that the table was copied from, or add up the others."""
    if not len(rows):
        return rows
    texts = [text_of(cell).strip() for cell in grid.row(rows[-1])]
    if "".join(texts) == "```":
        return rows[:-1]
    label = next((column for column in read if _TOTAL.fullmatch(texts[column])), None)
    if label is None or len(rows) < 3 or not any(_ends_in_sum(grid, column, rows) for column in read):
        return rows
    grid.error(report, "this row adds up the others; start it with ## so that it is no object", int(rows[-1]), label)
    return rows[:-1]


def _ends_in_sum(grid: Grid, column: int, rows: Integers) -> bool:
    try:
        *others, last = (
            float(text_of(cell).replace(",", ".") or 0) for cell in grid.columns[column].take(rows).tolist()
        )
    except ValueError:
        return False
    return sum(map(bool, others)) > 1 and math.isclose(sum(others), last)


def _without_repeated_header(grid: Grid, header: int, read: Sequence[int], rows: Integers, report: Report) -> Integers:
    repeats = rows if len(read) > 1 else rows[:0]
    for column in read:
        codes = grid.columns[column].codes
        repeats = repeats[codes[repeats] == codes[header]]
    for row in repeats.tolist():
        grid.error(report, "this row repeats the header; delete it, or start it with ##", row, read[0])
    return rows[~np.isin(rows, repeats)]
