"""Numbers and truth values as spreadsheets write them, in any locale."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from polyglot.sources.lenient import Loose, Number
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.grid import Cell, text_of

EXACT_DIGITS = 15
"""How many digits of a number a spreadsheet keeps."""

_TRUE = "true 1 1.0 yes y t on x wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda igaz"
_FALSE = "false 0 0.0 no n f off falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis"
TRUTHS = dict.fromkeys(f"{_TRUE} истина doğru ja oui sí".split(), True) | dict.fromkeys(
    f"{_FALSE} ложь yanliş nein nej nee non".split(), False
)

_EXPONENT = r"(?P<exponent>[eE][-+]?[0-9]{1,9})?"
_PLAIN = re.compile(rf"(?P<sign>[-+]?)(?=[.,]?[0-9])(?P<whole>[0-9]*)(?:[.,](?P<part>[0-9]*))?{_EXPONENT}")
_GROUPED = re.compile(
    r"(?P<sign>[-+]?)(?P<whole>[1-9][0-9]{0,2}(?P<group>[.,'’ \xa0\u202f])[0-9]{3}(?:(?P=group)[0-9]{3})*)"
    rf"(?:(?!(?P=group))[.,](?P<part>[0-9]+))?{_EXPONENT}"
)
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_NOT_GROUPING = r"^ *[-+−]?(?:[0-9.,' ]*{0}(?:[0-9]{{1,2}}|[0-9]{{4,}})|(?:0?|[0-9]{{4,}}){0}[0-9]+) *$"


class Numerals:
    """Reads the numbers of one table. `1,5` and `1.5` are plain; for `1,500` and `1.500`, its other numbers decide."""

    def __init__(self, separator: str | None, number_columns: Callable[[], Iterable[Iterable[Cell]]]) -> None:
        self._separator = separator
        self._number_columns = number_columns

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the table's numbers show beyond doubt."""
        text = "\n".join([cell for cells in self._number_columns() for cell in cells if type(cell) is str])
        found = (mark for mark in ".," if mark in text)
        return {mark for mark in found if re.search(_NOT_GROUPING.format(re.escape(mark)), text, re.MULTILINE)}

    @cached_property
    def may_use_commas(self) -> bool:
        """Whether a comma between digits may be a decimal mark, and so a point a thousands separator."""
        return "," in self._marks or (self._separator == ";" and not self._marks)

    @cached_property
    def trusts_points(self) -> bool:
        """Whether `1.500` is 1.5. In a workbook it is text, so the spreadsheet itself did not take it for that."""
        return not self.may_use_commas and (self._separator is not None or "." in self._marks)

    def number(self, cell: str | float, *, whole: bool) -> Loose:
        """What is no number is returned as it is, for the converter to judge. `whole` is for an integer field."""
        if isinstance(cell, float):
            if whole:
                refuse_lost_digits(cell)
            return Number(repr(cell).removesuffix(".0"))
        text = cell.replace("\N{MINUS SIGN}", "-")
        if (doubt := _EITHER_WAY.fullmatch(text)) and not self._is_decimal_mark(doubt[1], whole):
            thousands, fraction = text.replace(doubt[1], ""), f"{text}0"
            advice = f"write {thousands} if that is meant" if whole else f"write {thousands} or {fraction}"
            raise BadValueError(f"'{cell}' is ambiguous: '{doubt[1]}' may mark thousands or decimals; {advice}")
        if not (match := _PLAIN.fullmatch(text) or _GROUPED.fullmatch(text)):
            if text.endswith("%"):
                raise BadValueError(f"'{cell}' has a percent sign; write the plain number that is meant")
            return cell
        if whole and match["exponent"]:
            raise shortened(cell)
        digits = re.sub("[^0-9]", "", match["whole"]) or "0"
        part = f".{match['part']}" if match["part"] else ""
        return Number(f"{match['sign'].strip('+')}{digits}{part}{match['exponent'] or ''}")

    def _is_decimal_mark(self, mark: str, whole: bool) -> bool:
        if mark == ".":
            return self.trusts_points and not whole
        return not whole and self.may_use_commas and "." not in self._marks and self._separator != ","


def shortened(text: str) -> BadValueError:
    return BadValueError(
        f"'{text}' has an exponent, which is how a spreadsheet saves a long number after dropping digits; "
        "format the column as text and enter the digits again"
    )


def refuse_lost_digits(number: float) -> None:
    if abs(number) >= 10**EXACT_DIGITS:
        raise BadValueError(
            f"{text_of(number)} is a number cell, and those keep only {EXACT_DIGITS} digits; "
            "format the cell as text and enter the digits again"
        )
