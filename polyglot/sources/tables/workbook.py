"""Reads the sheets of XLSX and ODS workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from xml.parsers.expat import ExpatError

import python_calamine as calamine

from polyglot.diagnostics import Location, fail, suggest
from polyglot.sources.tables.grid import Cell, Date, Grid, Unusable, column_letters, columns_of, refuse_if_huge
from polyglot.sources.tables.markup import Marks, ods_marks, xlsx_marks

MAX_UNPACKED_SIZE = 2**30

_NO_VALUE = Unusable("this formula has no stored value; open the workbook in a spreadsheet program and save it")
_DAMAGE = (
    *(calamine.CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, SyntaxError),
    *(LookupError, ValueError, OverflowError, EOFError, RuntimeError, OSError),
)
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


class Workbook:
    def __init__(self, path: Path, data: bytes) -> None:
        self.data = data
        self._file = str(path)
        if data.startswith(_OLD_OR_ENCRYPTED):
            fail("this workbook has a password or the old .xls format; save it as plain .xlsx", Location(self._file))
        with self._reading():
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            size = sum(member.file_size for member in self._archive.infolist())
            if size > MAX_UNPACKED_SIZE:
                limit = f"{MAX_UNPACKED_SIZE:,}"
                fail(f"this workbook unpacks to {size:,} bytes, and the limit is {limit}", Location(self._file))
            self._is_ods = "content.xml" in self._archive.namelist()
            # Calamine reads every sheet of an ODS file at once, so their sizes are checked first.
            self._ods_marks = ods_marks(self._archive, self._file) if self._is_ods else {}
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible_names = [
            sheet.name
            for sheet in sheets
            if sheet.visible == calamine.SheetVisibleEnum.Visible and not sheet.name.startswith("#")
        ]
        """Those that are neither hidden nor named as comments."""

    def sheet(self, wanted: str, named_at: Location | None = None) -> Grid:
        """A merged range gives its value to each of its cells."""
        name = self._name(wanted, named_at)
        with self._reading():
            marks = self._ods_marks.get(name, Marks()) if self._is_ods else xlsx_marks(self._archive, name, self._file)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
            merged = marks.merged if self._is_ods else sheet.merged_cell_ranges
            if sheet.end:
                refuse_if_huge(sheet.end[0] + 1, sheet.end[1] + 1, self._file)
            rows: list[list[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)  # type: ignore[assignment]
        for cells in rows:
            if not {str, float}.issuperset(map(type, cells)):
                cells[:] = map(_cell, cells)
        for row, column in marks.without_value:
            rows.extend([] for _ in range(row + 1 - len(rows)))
            rows[row].extend([""] * (column + 1 - len(rows[row])))
            rows[row][column] = _NO_VALUE
        for (top, left), (bottom, right) in merged:
            if top < len(rows) and left < len(rows[top]):
                for cells in rows[top : bottom + 1]:
                    cells[left : right + 1] = [rows[top][left]] * len(cells[left : right + 1])
        return Grid(self._file, columns_of(rows, self._file), partial(_locate, self._file, name), name)

    def _name(self, wanted: str, named_at: Location | None) -> str:
        alike = [name for name in self.names if name.strip().casefold() == wanted.strip().casefold()]
        if wanted not in self.names and len(alike) != 1:
            hint = suggest(wanted, self.names) or f"; its sheets are {', '.join(self.names)}"
            fail(f"{self._file} has no sheet '{wanted}'{hint}", named_at or Location(self._file))
        return wanted if wanted in self.names else alike[0]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A panic in calamine is no Exception, and its class cannot be imported.
            if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
                fail(f"this file is damaged, or is no .xlsx or .ods workbook: {error}", Location(self._file))
            raise


def _locate(file: str, sheet: str, row: int, column: int) -> tuple[Location, str]:
    return Location(file, row + 1, column + 1, cell=f"{sheet}!{column_letters(column)}{row + 1}"), ""


def _cell(value: object) -> Cell:
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case str() | float():
            return value
        case int():
            return float(value)
        case calamine.CellError():
            return Unusable(f"the cell holds the error {value.value}")
        case _:
            return Date(str(value))
