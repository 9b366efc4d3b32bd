"""Reads CSV and TSV as Excel, LibreOffice and Google Sheets save them, in any locale."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal
lazy from _csv import Reader

from msgspec import Struct

from polyglot.diagnostics import Location, fail
from polyglot.runtime.columns import Items
from polyglot.sources.locating import not_utf8
from polyglot.sources.tables.bare import bare_columns
from polyglot.sources.tables.grid import MAX_CELLS, TOP_ROWS, Dialect, Grid, HeaderFinder, columns_of

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_HOW_TO_SAVE = 'in Excel, save it as "CSV UTF-8"; in LibreOffice, choose the character set "Unicode (UTF-8)"'
_SAMPLE_SIZE = 2**18
_GUARD = "\N{WORD JOINER}"
"""No one types it, so taking it off changes no one's text. An apostrophe would be lost from `'-and then'`."""
_FORMULA = re.compile(rf"{_GUARD}*\s*[=+@-]")


def read_delimited(path: Path, data: bytes, find_header: HeaderFinder) -> Grid:
    """The separator is the one that a `sep=` line gives, or else the one that brings out the best header."""
    file = str(path)
    if data.startswith(b"PK\x03\x04"):
        fail("this is a workbook, not text; give it the extension .xlsx or .ods", Location(file))
    text = decoded(data, file, _HOW_TO_SAVE)
    if "\r" in text and text.count("\r\n") == text.count("\n"):
        # A checkout on Windows also changes the line ends inside cells, and must build the same bytes.
        text = text.replace("\r\n", "\n")
    csv.field_size_limit(2**31 - 1)
    if declared := _SEPARATOR_LINE.match(text):
        text, candidates = "\n" + text[declared.end() :], declared[1].strip('"') or ","
    else:
        candidates = "\t" + _SEPARATORS if path.suffix.lower() == ".tsv" else _SEPARATORS
    # Those that the text does not hold all give one column, so one of them is enough to try.
    absent = [separator for separator in candidates if separator not in text]
    candidates = "".join(separator for separator in candidates if separator not in absent[1:])
    source = max((_tried(file, text, separator, find_header) for separator in candidates), key=lambda pair: pair[0])[1]
    try:
        return source.grid()
    except csv.Error:
        if source.separator != "\t":
            source.fail_at_broken_quote()
    # Google Sheets writes TSV with no quoting, so there a cell may start with a quote that is just text.
    return _Source(file, text, source.separator, source.padded, quoted=False).grid()


def guarded(text: str) -> str:
    """With an invisible guard before what a spreadsheet would run as a formula. Reading takes it off again."""
    return _GUARD + text if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == _GUARD and _FORMULA.match(cell) else cell


def decoded(data: bytes, file: str, advice: str) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        fail(f"this file is not UTF-8; {advice}", not_utf8(file, error).location)
    if "\0" in text[:2]:
        fail(f"this file is not UTF-8; {advice}", Location(file, 1, 1))
    return text


def _tried(file: str, text: str, separator: str, find_header: HeaderFinder) -> tuple[float, _Source]:
    top: list[list[str]] = []
    with suppress(csv.Error):
        top.extend(islice(csv.reader(io.StringIO(text[:_SAMPLE_SIZE], newline=""), delimiter=separator), TOP_ROWS))
    position, score = find_header(top)
    later_names = [name for name in top[position][1:] if name] if top else []
    padded = bool(later_names) and not top[position][0].startswith(" ") and all(name[0] == " " for name in later_names)
    return score, _Source(file, text, separator, padded and separator != " ")


class _Source(Struct, frozen=True, dict=True):
    file: str
    text: str
    separator: str
    padded: bool
    """Whether the header has a space after each separator, as in a file that was typed by hand."""
    quoted: bool = True

    def grid(self) -> Grid:
        is_large = len(self.text) > _SAMPLE_SIZE and not self.padded
        columns = bare_columns(self.text, self.separator, MAX_CELLS) if is_large else None
        columns = columns or columns_of(self._rows(self._stream()), self.file)
        if _GUARD in self.text:
            columns = [Items(list(map(_unguarded, column.distinct)), column.codes) for column in columns]
        return Grid(self.file, columns, self._locate, None, self.separator, self._dialect)

    @property
    def _dialect(self) -> Dialect:
        return Dialect(self.separator, self.padded, self.quoted)

    def fail_at_broken_quote(self) -> None:
        line = self._first_lines[-1]
        fail(
            "a quoted cell in this row is not closed, or has text after its closing quote; "
            'inside quotes, write a quote as ""',
            Location(self.file, line + 1, self._lines[line].find('"') + 1),
        )

    def _stream(self) -> Iterator[str]:
        return io.StringIO(self.text, newline="")

    def _rows(self, lines: Iterator[str]) -> Reader:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.padded, strict=True)

    @cached_property
    def _lines(self) -> list[str]:
        return list(self._stream())

    @cached_property
    def _first_lines(self) -> list[int]:
        """The line that each row starts on, from 0, then the line at which reading stopped."""
        rows = self._rows(iter(self._lines))
        firsts = [0]
        with suppress(csv.Error):
            firsts.extend(rows.line_num for _ in rows)
        return firsts

    def _locate(self, row: int, column: int) -> tuple[Location, str]:
        first, end = self._first_lines[row : row + 2]
        record = "".join(self._lines[first:end]).rstrip("\r\n")
        spans = self._dialect.spans(record)
        start, stop = spans[column] if column < len(spans) else (len(record), len(record))
        length = max(1, stop - start)
        while first + 1 < end and start >= len(self._lines[first]):
            start -= len(self._lines[first])
            first += 1
        return Location(self.file, first + 1, start + 1, length), self._lines[first].rstrip("\r\n")
