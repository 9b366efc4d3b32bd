"""Guesses the type of each column. A guess stands only if it keeps every value; `string` always does."""

import re
from collections.abc import Sequence
from decimal import Decimal

from polyglot.ir import Scalar
from polyglot.pipeline.drafting.naming import Namespace, identifier, singular
from polyglot.pipeline.drafting.sheets import DraftColumn, Sheet
from polyglot.sources.lenient import Number
from polyglot.sources.names import fold
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.grid import Cell, Unusable, text_of
from polyglot.sources.tables.numerals import EXACT_DIGITS, TRUTHS, Numerals

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}")
_DECIMAL = re.compile(
    r"[-−]?(?:(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?(?:[eE](?:-[0-9]{1,2}|\+?0?[0-9]))?"
    r"|[1-9][0-9]{0,2}(?:[.,\xa0\u202f][0-9]{3})+[.,][0-9]{1,2}|[1-9][0-9]{0,2}(?:[\xa0\u202f][0-9]{3})+)"
)
"""Narrower than what a number field reads: `007`, `+46` and `555 123` are more likely codes."""
_SPELLINGS = str.maketrans("−", "-", "\xa0\u202f")
_MEMBER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,40}")
_KEY = re.compile(r"\w(?:[\w .-]{0,100}\w)?")
_KEY_NAMES = ("id", "key", "identifier", "code")
_INTEGERS = (Scalar.I32, Scalar.I64, Scalar.U64)
_MOST_MEMBERS = 20
_LEAST_USES_OF_A_MEMBER = 2


def infer(sheets: Sequence[Sheet]) -> dict[str, list[str]]:
    """Sets the types and keys of the sheets and their columns, and returns the members of each enum."""
    types = Namespace()
    for sheet in sheets:
        name = sheet.file.stem if re.fullmatch(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad) ?1?", sheet.name) else sheet.name
        sheet.type = types.claim(singular(identifier(name, "Table")))
        if not sheet.is_json:
            _infer_values(sheet)
        _choose_key(sheet)
    keys = {sheet: _texts(column) for sheet in sheets for column in sheet.columns if column.is_key}
    enums: dict[str, list[str]] = {}
    for sheet in sheets:
        for column in (column for column in sheet.columns if not column.is_key and not column.is_settled):
            optional = "?" * (len(column.values) < len(column.cells.distinct))
            if target := _target(sheet, column, keys):
                column.type = f"ptr{'' if optional else '!'} {target.type}"
            elif members := _members(column):
                name = types.claim(sheet.type + column.field if column.field in types else column.field)
                enums[name], column.type = members, name + optional
            elif column.type != "string" or sheet.is_json:
                column.type += optional
    return enums


def _infer_values(sheet: Sheet) -> None:
    numeric = [column for column in sheet.columns if column.values and all(map(_looks_numeric, column.values))]
    # Which mark is the decimal one depends on the columns that are numbers, so dropping one may change the others.
    while True:
        numerals = Numerals(sheet.separator, lambda: (column.values for column in numeric))
        for column in numeric:
            column.type = number_type(column.values, numerals)
        if all(column.type != "string" for column in numeric):
            break
        numeric[:] = [column for column in numeric if column.type != "string"]
    for column in sheet.columns:
        words = {text.strip().casefold() for text in _texts(column)}
        if words and all(word in TRUTHS and word.isalpha() and len(word) > 1 for word in words):
            # Two spellings of one truth value, or a lone "on" or "no", may well be something else.
            distinct = len({TRUTHS[word] for word in words}) == len(words)
            column.type = "bool" if words <= {"true", "false"} or (distinct and len(words) == 2) else "string"


def _looks_numeric(cell: Cell) -> bool:
    return isinstance(cell, float | Unusable) or bool(_DECIMAL.fullmatch(text_of(cell).strip()))


def number_type(cells: Sequence[Cell], numerals: Numerals) -> str:
    """`string` if no type of number holds them all exactly."""
    usable = [cell.strip() if isinstance(cell, str) else cell for cell in cells if isinstance(cell, str | float)]
    texts = [text_of(cell).translate(_SPELLINGS) for cell in usable]
    if texts and all(map(_INTEGER.fullmatch, texts)):
        numbers = list(map(int, texts))
        fitting = (one for one in _INTEGERS if one.limits[0] <= min(numbers) and max(numbers) <= one.limits[1])
        return str(next(fitting, "string"))
    for cell in usable:
        try:
            number = numerals.number(cell, whole=False)
        except BadValueError:
            return "string"
        if not isinstance(number, Number):
            return "string"
        is_long_id = number.text.isdigit() and len(number.text) > EXACT_DIGITS and isinstance(cell, str)
        if is_long_id or Decimal(repr(float(number.text))) != Decimal(number.text):
            return "string"
    return "f64"


def _texts(column: DraftColumn) -> set[str]:
    return set(map(text_of, column.values))


def _choose_key(sheet: Sheet) -> None:
    named = [
        column
        for column in sheet.columns
        if fold(column.field).removeprefix(fold(sheet.type)) in _KEY_NAMES or column is sheet.columns[0]
    ]
    for column in sorted(named, key=lambda column: fold(column.field) != "id"):
        texts = [text_of(cell) for cell in column.values]
        if len({text.strip().casefold() for text in texts}) != len(column.cells) or not texts or column.is_settled:
            continue
        if column.type in _INTEGERS or (column.type == "string" and all(map(_KEY.fullmatch, texts))):
            column.is_key = True
            return


def _target(sheet: Sheet, column: DraftColumn, keys: dict[Sheet, set[str]]) -> Sheet | None:
    """Numbers are references only where the header names the target: small numbers are some table's keys anyway."""
    texts = _texts(column)
    if not texts or column.type not in ("string", *_INTEGERS):
        return None
    stem = re.sub("(?:id|key|ref)$", "", fold(column.field))
    fitting = [other for other, known in keys.items() if texts <= known]
    is_text = not all(map(str.isdigit, texts)) and column.type == "string"

    def is_named(other: Sheet) -> bool:
        name = fold(other.type)
        if stem == name or (other is sheet and stem == "parent"):
            return True
        # `damage_type_id` and `contest_type_id` look alike, but only one of them uses most keys of the types.
        is_likely = is_text or (stem != fold(column.field) and 2 * len(texts) > len(keys[other]))
        return is_likely and (stem.endswith(name) or (len(stem) > 3 and name.endswith(stem)))

    named = list(filter(is_named, fitting))
    if named:
        return max(named, key=lambda other: (fold(other.type) == stem, len(other.type)))
    # A column that repeats its own row's key is a name, and two tables with the same keys give no clue.
    others = [other for other in fitting if other is not sheet or len(texts) < len(column.cells)]
    is_copy = any(key.is_key and key.cells.tolist() == column.cells.tolist() for key in sheet.columns)
    return others[0] if is_text and len(others) == 1 and len(texts) > 1 and not is_copy else None


def _members(column: DraftColumn) -> list[str]:
    members = column.values
    if column.type != "string" or not 1 < len(members) <= _MOST_MEMBERS:
        return []
    uses = sum(cell != "" for cell in column.cells.tolist())
    is_fit = all(type(cell) is str and _MEMBER.fullmatch(cell) for cell in members)
    if not is_fit or uses < _LEAST_USES_OF_A_MEMBER * len(members) or len(set(map(fold, members))) < len(members):
        return []
    return members
