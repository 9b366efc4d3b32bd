"""Finds the header and the data of a table that has no schema yet."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from polyglot.diagnostics import Location, Report
from polyglot.pipeline.drafting.naming import Namespace, identifier
from polyglot.runtime.columns import Items
from polyglot.sources.names import fold
from polyglot.sources.tables.delimited import read_delimited
from polyglot.sources.tables.formats import is_workbook
from polyglot.sources.tables.grid import Cell, Date, Grid, cells_at, column_letters, is_blank, text_of
from polyglot.sources.tables.rows import data_rows, header_names, is_marked
lazy from polyglot.sources.tables.workbook import Workbook


class DraftColumn(Struct, eq=False):
    header: str
    field: str
    cells: Items
    """One for each row of data."""
    type: str = "string"
    is_key: bool = False
    is_settled: bool = False
    """Whether `type` is final, so that the column becomes no key, pointer or enum."""
    needs_alias: bool = False

    @property
    def values(self) -> list[Any]:
        """The distinct cells that are not blank."""
        return [cell for cell in self.cells.distinct if not is_blank(cell)]


class Sheet(Struct, eq=False):
    file: Path
    name: str
    """The sheet's, or the file's stem."""
    columns: list[DraftColumn]
    in_workbook: bool = False
    is_json: bool = False
    separator: str | None = None
    renames: dict[str, str] = {}
    dates: list[str] = []
    type: str = ""


def read_sheets(file: Path, data: bytes, report: Report) -> Iterator[Sheet]:
    """Each visible sheet that is not empty."""
    if is_workbook(file):
        book = Workbook(file, data)
        grids = list(map(book.sheet, book.visible_names))
    else:
        grids = [read_delimited(file, data, find_header)]
    for grid in grids:
        header, score = find_header(grid.top())
        if score:
            yield _sheet(file, grid, header, report)
        elif grid.columns and grid.sheet:
            report.warning(f"the sheet '{grid.sheet}' has no row of headers, so it is left out", Location(str(file)))


def find_header(rows: Sequence[Sequence[Cell]]) -> tuple[int, float]:
    """The first row that is no title or comment. The score is higher where more rows are as long as it."""
    filled = {position: [cell for cell in row if not is_blank(cell)] for position, row in enumerate(rows)}
    filled = {position: cells for position, cells in filled.items() if cells}
    width = max((len(cells) for cells in filled.values() if not is_marked(cells[0])), default=0)
    for position, cells in filled.items():
        is_title = 2 * len(set(cells)) <= width or len(set(cells)) == 1 < width
        # Headers such as `#` and `#id` start no comment.
        is_comment = is_marked(cells[0]) and not re.fullmatch(r"#\w*", text_of(cells[0]))
        is_title = is_title or (is_marked(cells[0]) and len(cells) == 1)
        if not is_title and not is_comment:
            lengths = [len(rows[other]) for other, own in filled.items() if not is_marked(own[0]) or other == position]
            evenness = lengths.count(len(rows[position])) / len(lengths)
            has_names = any(type(cell) is str for cell in cells)
            return position, has_names * evenness * (1 + width / 1000 if width > 1 else 0.4)
    return 0, 0


def _sheet(file: Path, grid: Grid, header: int, report: Report) -> Sheet:
    headers = header_names(grid.row(header), {})
    read = [
        column
        for column, (name, cells) in enumerate(zip(headers, grid.columns, strict=True))
        if (name == "#" or not column or not name.startswith("#"))
        and (name or any(not is_blank(cell) and not is_marked(cell) for cell in cells.distinct[1:]))
    ]
    if numbers := [column for column in read if re.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?", headers[column])]:
        message = "this row is taken as the headers, but holds a number; if it is data, put headers above it"
        report.warning(message, *grid.locate(header, numbers[0]))
    names = [name or "?" * (column in read) for column, name in enumerate(headers)]
    rows = data_rows(grid, header, names, read, report, text_first=True)
    sheet, fields = (
        Sheet(file, grid.sheet or file.stem, [], grid.sheet is not None, separator=grid.separator),
        Namespace(),
    )
    for column in read:
        name, letters = headers[column], column_letters(column)
        cells = cells_at(grid.with_dates_as_text([column]).columns[column], rows)
        field = identifier(name, "Column")
        field = fields.claim(f"Column{letters}" if field == "Column" != name else field)
        if not name or headers.count(name) > 1:
            sheet.renames[f"@{letters}"] = field
        elif fold(name) != fold(field):
            sheet.renames[name] = field
        if any(isinstance(cell, Date) for cell in cells_at(grid.columns[column], rows).distinct):
            sheet.dates.append(field)
        sheet.columns.append(DraftColumn(name, field, cells))
    return sheet
