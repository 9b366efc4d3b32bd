"""Finds in a workbook's XML what calamine does not tell: formulas with no value, ODS merges, and the true size."""

import posixpath
import re
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from msgspec import Struct

from polyglot.sources.tables.grid import refuse_if_huge

_FORMULA_TAG = re.compile(rb"[<:]f[ >/]")
_WIDE_REFERENCE = re.compile(rb""" r=["'][A-Z][A-Z]""")


class Marks(Struct):
    without_value: list[tuple[int, int]] = []
    """The row and column of each formula that was never calculated."""
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = []
    """The first and the last cell of each merged range."""


def xlsx_marks(archive: ZipFile, sheet: str, file: str) -> Marks:
    """Most sheets have no formula and at most 26 columns, and two quick searches show that."""
    data = archive.read(_sheet_member(archive, sheet))
    if not _FORMULA_TAG.search(data) and not _WIDE_REFERENCE.search(data):
        return Marks()
    scan = _XlsxScan(file)
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = scan.start, scan.end
    parser.CharacterDataHandler = scan.text
    parser.Parse(data, True)
    return scan.marks


def _sheet_member(archive: ZipFile, name: str) -> str:
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    book = ElementTree.fromstring(archive.read(members["xl/workbook.xml"]))
    sheet = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}[name]
    ids = [value for key, value in sheet.items() if key.endswith("}id")]
    relations = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    target = {relation.get("Id"): relation.attrib["Target"] for relation in relations}[ids[0]]
    return members[posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").lower()]


class _XlsxScan:
    def __init__(self, file: str) -> None:
        self.marks = Marks()
        self._file = file
        self._row = self._column = self._width = -1
        self._formula = self._stored = self._in_value = self._is_text = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                letters = attributes.get("r", "").rstrip("0123456789")
                self._column = _column_number(letters) if letters else self._column + 1
                self._formula = self._stored = False
                self._is_text = attributes.get("t") == "str"
            case "v" | "is":
                self._in_value = True
                self._stored = self._is_text
            case "f":
                self._formula = True
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1

    def text(self, _: str) -> None:
        self._stored |= self._in_value

    def end(self, tag: str) -> None:
        match tag.rpartition(":")[2]:
            case "v" | "is":
                self._in_value = False
            case "c" if self._formula or self._stored:
                self._width = max(self._width, self._column + 1)
                refuse_if_huge(self._row + 1, self._width, self._file)
                if not self._stored:
                    self.marks.without_value.append((self._row, self._column))


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def ods_marks(archive: ZipFile, file: str) -> dict[str, Marks]:
    """By the name of the sheet."""
    scan = _OdsScan(file)
    parser = expat.ParserCreate()
    parser.StartElementHandler = scan.start
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    return scan.sheets


class _OdsScan:
    def __init__(self, file: str) -> None:
        self.sheets: dict[str, Marks] = {}
        self._file = file
        self._marks = Marks()
        self._row = self._next_row = self._next_column = self._width = 0
        self._bare_formula = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "text:p":
            # LibreOffice stores a formula whose result is empty text as an empty paragraph with no type.
            if self._bare_formula:
                self._marks.without_value.pop()
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes)
            return
        elif tag == "table:table-row":
            self._row, self._next_column = self._next_row, 0
            self._next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            self._marks = self.sheets[attributes.get("table:name", "")] = Marks()
            self._next_row = self._width = 0
        self._bare_formula = False

    def _cell(self, attributes: dict[str, str]) -> None:
        row, column = self._row, self._next_column
        self._next_column += int(attributes.get("table:number-columns-repeated", 1))
        has_value = "office:value-type" in attributes
        self._bare_formula = not has_value and "table:formula" in attributes
        if has_value or self._bare_formula:
            self._width = max(self._width, self._next_column)
            refuse_if_huge(self._next_row, self._width, self._file)
        if self._bare_formula:
            self._marks.without_value.append((row, column))
        if "table:number-rows-spanned" in attributes or "table:number-columns-spanned" in attributes:
            height, width = (int(attributes.get(f"table:number-{axis}-spanned", 1)) for axis in ("rows", "columns"))
            self._marks.merged.append(((row, column), (row + height - 1, column + width - 1)))
