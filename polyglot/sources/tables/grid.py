"""A sheet or a delimited file as columns of cells, before any schema gives them a meaning."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, count, zip_longest

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from polyglot.diagnostics import Location, Report, fail
from polyglot.runtime.columns import Integers, Items

MAX_CELLS = 50_000_000
"""Rows times columns of one table."""

TOP_ROWS = 100
"""How far down the header may be."""

_BLOCK_ROWS = 512


class Unusable(Struct, frozen=True, gc=False):
    """A cell that no field accepts, such as `#N/A`."""

    problem: str


class Date(Struct, frozen=True, gc=False):
    """A workbook's date, time or duration."""

    text: str


type Cell = str | float | Date | Unusable
"""A float is a workbook's number cell. An empty cell is ""."""

type HeaderFinder = Callable[[Sequence[Sequence[Cell]]], tuple[int, float]]
"""Given the first rows, gives the likeliest header's position and a score that is higher for a likelier one."""


class Dialect(Struct, frozen=True):
    """How a delimited file writes its cells."""

    separator: str
    padded: bool
    quoted: bool

    def spans(self, text: str, start: int = 0) -> list[tuple[int, int]]:
        """Of each cell in the row that begins at `start`, quotes included."""
        separator = re.escape(self.separator)
        quoted = rf'{" *" * self.padded}"(?:[^"]|"")*+"|' if self.quoted else ""
        spans = []
        for cell in re.compile(rf"({quoted}[^{separator}\r\n]*)({separator})?").finditer(text, start):
            spans.append(cell.span(1))
            if not cell[2]:
                break
        return spans


class Grid(Struct, frozen=True, eq=False):
    """Rows and columns count from 0, from the top left of the file. In each column, code 0 is the empty cell."""

    file: str
    columns: Sequence[Items]
    locate: Callable[[int, int], tuple[Location, str]]
    """The place of the cell at a row and a column, and the line of text that it is on, if any. It can be pickled."""
    sheet: str | None = None
    separator: str | None = None
    dialect: Dialect | None = None
    """For a delimited file."""

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def cell(self, row: int, column: int) -> Cell:
        cell: Cell = self.columns[column].distinct[self.columns[column].codes[row]]
        return cell

    def row(self, row: int) -> list[Cell]:
        return [self.cell(row, column) for column in range(len(self.columns))]

    def filled(self, column: int, rows: Integers) -> NDArray[np.bool_]:
        """Which of these rows hold more than white space in a column."""
        cells = cells_at(self.columns[column], rows)
        return np.array([not is_blank(cell) for cell in cells.distinct], np.bool_)[cells.codes]

    def filled_rows(self, columns: Iterable[int], rows: Integers) -> Integers:
        """Those of these rows that hold something in one of these columns."""
        blank = rows
        for column in sorted(columns, key=lambda column: len(self.columns[column].distinct)):
            if len(blank):
                blank = blank[~self.filled(column, blank)]
        return rows[~np.isin(rows, blank)]

    def with_dates_as_text(self, chosen: Iterable[int]) -> Grid:
        columns = list(self.columns)
        for column in chosen:
            cells = [cell.text if isinstance(cell, Date) else cell for cell in columns[column].distinct]
            columns[column] = Items(cells, columns[column].codes)
        return replace(self, columns=columns)

    def top(self) -> list[list[Cell]]:
        """The rows among which the header is."""
        return [self.row(row) for row in range(min(self.height, TOP_ROWS))]

    def error(self, report: Report, message: str, row: int, column: int) -> None:
        report.error(message, *self.locate(row, column))


def is_blank(cell: Cell) -> bool:
    return cell == "" or (type(cell) is str and cell.isspace())


def text_of(cell: Cell) -> str:
    """A cell as a spreadsheet shows it with no formatting."""
    match cell:
        case str():
            return cell
        case float():
            return np.format_float_positional(cell, precision=15, fractional=False, trim="-")
        case Date():
            return cell.text
        case _:
            return "#N/A"


def columns_of(rows: Iterable[Sequence[object]], file: str) -> list[Items]:
    """Turns rows of any lengths into columns, a block at a time, so that only distinct cells stay in memory."""
    codes: list[defaultdict[object, int]] = []
    parts: list[list[Integers]] = []
    height = 0
    for block in batched(rows, _BLOCK_ROWS, strict=False):
        width = max(map(len, block))
        refuse_if_huge(height + len(block), max(width, len(codes)), file)
        while len(codes) < width:
            codes.append(defaultdict(count(1).__next__, {"": 0}))
            parts.append([np.zeros(height, np.int32)])
        for known, part, cells in zip(codes, parts, _transposed(block, len(codes)), strict=True):
            part.append(np.fromiter(map(known.__getitem__, cells), np.int32, len(block)))
        height += len(block)
    while codes and len(codes[-1]) == 1:
        del codes[-1], parts[-1]
    return [Items(list(known), np.concatenate(part)) for known, part in zip(codes, parts, strict=True)]


def _transposed(block: Sequence[Sequence[object]], width: int) -> Iterator[Sequence[object]]:
    columns = list(zip_longest(*block, fillvalue=""))
    return iter(columns + [("",) * len(block)] * (width - len(columns)))


def refuse_if_huge(height: int, width: int, file: str) -> None:
    if height * width > MAX_CELLS:
        fail(
            f"the table spans {height:,} rows and {width:,} columns, and the limit is {MAX_CELLS:,} cells; "
            "split it, or delete stray cells far from the data",
            Location(file),
        )


def cells_at(cells: Items, rows: Integers) -> Items:
    """These rows of a column, with only the distinct cells that they use."""
    codes = cells.codes[rows]
    used = np.zeros(len(cells.distinct), np.bool_)
    used[codes] = True
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    return Items(list(map(cells.distinct.__getitem__, np.flatnonzero(used).tolist())), renumbered[codes])


def column_letters(column: int) -> str:
    """0 is A, 26 is AA."""
    rest, letter = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)
