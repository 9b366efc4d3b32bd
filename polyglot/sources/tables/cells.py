"""What one cell says, as the loose value that an object file would hold for it."""

import re
from typing import assert_never

from polyglot import ir
from polyglot.sources import lenient
from polyglot.sources.lenient import Loose
from polyglot.sources.scalars import BadValueError
from polyglot.sources.tables.grid import Cell, Date, Unusable, is_blank, text_of
from polyglot.sources.tables.numerals import TRUTHS, Numerals, refuse_lost_digits, shortened
from polyglot.sources.values import Converter

SAVED_ERROR = re.compile(
    r"#(?:N/A|NV|N/D|N/B|Н/Д|SAKNAS!|[¡¿]?(?:DIV/0|REF|VALUE|NAME|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG|ZAHL"
    r"|VALEUR|NOM|NOMBRE|VALOR|NOME|VALORE|RIF|ЗНАЧ|ССЫЛКА|ИМЯ|ДЕЛ/0)[!?])|Err:5[0-9][0-9]"
)
"""An error cell, as it is saved to CSV."""
SAVED_LONG_NUMBER = re.compile(r"[1-9](?:[.,][0-9]{1,14})?E\+0?[1-9][0-9]")

_QUOTED = r'"(?:[^"]|"")*+"'
_TOKEN = re.compile(rf"(?:(?<=[\s,;|:=\[{{(])|^){_QUOTED}|[\n;|, \[\]{{}}()]")
_PAIR = re.compile(rf"\s*({_QUOTED}|[^:=]*?)\s*[:=](.*)", re.DOTALL)
_TIGHT_COMMA = re.compile(r"[0-9],[0-9]")
_SPACED_THOUSANDS = re.compile(r"[0-9] 0[0-9]{2}(?![0-9])")
_REAL = ir.ScalarType(ir.Scalar.F32)


def without_optional(type_: ir.Type) -> ir.Type:
    return type_.item if isinstance(type_, ir.OptionalType) else type_


def is_number(type_: ir.Type) -> bool:
    return isinstance(type_, ir.BigIntType) or (isinstance(type_, ir.ScalarType) and type_.scalar is not ir.Scalar.BOOL)


def is_plain_text(type_: ir.Type) -> bool:
    return isinstance(type_, ir.TextType) and type_.text is not ir.Text.JSON


def is_empty(type_: ir.Type, cell: Cell) -> bool:
    """White space counts as a value only in text."""
    return cell == "" if is_plain_text(without_optional(type_)) else is_blank(cell)


class CellReader:
    """Raises `BadValueError`. `from_text` is for a delimited file, where an error cell looks like any other."""

    def __init__(self, converter: Converter, numerals: Numerals, *, from_text: bool) -> None:
        self._converter = converter
        self.numerals = numerals
        self.from_text = from_text

    def loose(self, type_: ir.Type, cell: Cell) -> Loose:
        """For a cell that is not empty."""
        if isinstance(cell, Unusable):
            raise BadValueError(cell.problem)
        if isinstance(cell, Date):
            raise BadValueError(
                f"the cell holds a date or time ({cell.text}); format it as text and enter the value again, "
                "or list the column under dates if it holds dates"
            )
        if self.from_text and isinstance(cell, str) and SAVED_ERROR.fullmatch(cell):
            raise BadValueError(f"the cell holds the error {cell}")
        type_ = without_optional(type_)
        if is_plain_text(type_):
            return self._text(cell)
        return self._value(type_, cell.strip() if isinstance(cell, str) else cell)

    def _text(self, cell: str | float) -> str:
        if isinstance(cell, float):
            refuse_lost_digits(cell)
        elif self.from_text and SAVED_LONG_NUMBER.fullmatch(cell):
            raise shortened(cell)
        return text_of(cell)

    def _value(self, type_: ir.Type, cell: str | float) -> Loose:
        text = text_of(cell)
        match type_:
            case ir.ScalarType(ir.Scalar.BOOL):
                return TRUTHS.get(text.casefold(), text)
            case ir.ScalarType(ir.Scalar.FIXED) if isinstance(cell, float):
                # A formula's result such as 0.1 + 0.2 is exact in the digits that the spreadsheet shows.
                refuse_lost_digits(cell)
                return text
            case ir.ScalarType(scalar):
                return self.numerals.number(cell, whole=scalar.is_integer)
            case ir.BigIntType():
                return self.numerals.number(cell, whole=True)
            case ir.TextType(kind):
                return _json(text) if kind is ir.Text.JSON else self._text(cell)
            case ir.EnumType(name):
                if text.startswith("[") and self._converter.schema.enum[name].is_flags:
                    return _json(text)
                return int(text) if re.fullmatch("-?[0-9]{1,20}", text) else re.sub(r"[;+\n]", "|", text)
            case ir.PointerType():
                return _json(text) if text.startswith("{") else self._reference(type_, cell)
            case ir.FileType() | ir.SubtypeType():
                return text
            case ir.OptionalType(item):
                return self._value(item, cell)
            case _ if text.startswith(("[", "{")) and not self._is_list_of_json(type_, text):
                return _json(text)
            case ir.VectorType(vector):
                if text.startswith("#"):
                    return text
                inside = text[1:-1] if text.startswith("(") and text.endswith(")") else text
                return self._list(ir.ScalarType(vector.scalar), inside, counted=True)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                if isinstance(cell, float):
                    return [self._value(item, cell)]
                return self._list(item, text, counted=isinstance(type_, ir.FixedArrayType))
            case ir.CurveType():
                return self._list(ir.ArrayType(_REAL), text)
            case ir.MapType() | ir.StructType():
                return self._pairs(type_, text)
            case _:
                assert_never(type_)

    def _reference(self, type_: ir.PointerType, cell: str | float) -> str:
        text = self._text(cell)
        # Tools that hold a column with gaps as floats write the key 25 as 25.0.
        is_whole = re.fullmatch(r"-?[0-9]+[.,]0{1,2}", text) and has_integer_key(self._converter.schema, type_)
        return re.split("[.,]", text)[0] if is_whole else text

    def _is_list_of_json(self, type_: ir.Type, text: str) -> bool:
        """Such as `[1, 2]; [3, 4]`, or one `{...}` for an array."""
        is_array = isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.CurveType)
        return is_array and (text.startswith("{") or len(_split(text, "\n;|,")[1]) > 1)

    def _list(self, item: ir.Type, text: str, *, counted: bool = False) -> list[Loose]:
        """`counted` says that the number of items is known, so that a wrong split cannot go unnoticed."""
        single = without_optional(item)
        separator, pieces = _split(text, self._separators(single, text))
        if separator == "," and is_number(single) and not counted and _TIGHT_COMMA.search(text):
            fractions = isinstance(single, ir.ScalarType) and not single.scalar.is_integer
            decimal = fractions and self.numerals.may_use_commas and len(pieces) == 2 and "." not in text
            if decimal or re.search(r",\s|[0-9],0[0-9]", text):
                raise BadValueError(f"in '{text}', a comma may be part of a number; put ';' between the numbers")
        if separator == " " and not counted and _SPACED_THOUSANDS.search(text):
            raise BadValueError(f"in '{text}', a space may be part of a number; put ';' between the numbers")
        return [self._item(item, piece) for piece in pieces]

    def _separators(self, item: ir.Type, text: str) -> str:
        """In order of precedence."""
        if isinstance(item, ir.EnumType) and self._converter.schema.enum[item.name].is_flags:
            return "\n;,"
        has_parts = isinstance(
            item, ir.VectorType | ir.ArrayType | ir.FixedArrayType | ir.MapType | ir.StructType | ir.CurveType
        )
        if has_parts and not text.startswith(("[", "{", "(", "#")):
            return "\n;|"
        return "\n;|, " if is_number(item) else "\n;|,"

    def _item(self, type_: ir.Type, piece: str) -> Loose:
        piece = piece.strip()
        if piece.startswith('"'):
            text = _unquoted(piece)
            return text if is_plain_text(without_optional(type_)) else self._value(type_, text)
        if piece in ("", "null") and isinstance(type_, ir.OptionalType | ir.PointerType):
            return None
        if not piece:
            raise BadValueError('an item in this cell is empty; remove the extra separator, or write "" for empty text')
        return self._value(type_, piece)

    def _pairs(self, type_: ir.MapType | ir.StructType, text: str) -> dict[str, Loose]:
        members: dict[str, Loose] = {}
        pieces = _split(text, "\n;,")[1]
        for piece in pieces:
            if not (pair := _PAIR.fullmatch(piece)):
                raise BadValueError(
                    f"expected 'key: value', found '{piece.strip()[:60]}'; "
                    "if a value has a comma, put ';' between entries"
                )
            key = _unquoted(pair[1]) if pair[1].startswith('"') else pair[1]
            if key in members:
                raise BadValueError(f"'{key}' is given twice")
            if isinstance(type_, ir.MapType):
                members[key] = self._item(type_.item, pair[2])
            else:
                field = self._converter.fields(type_.name).find(key)
                members[key] = self._item(field.type, pair[2]) if field else None
        return members


def has_integer_key(schema: ir.Schema, pointer: ir.PointerType) -> bool:
    key = schema.key_of(pointer.target)
    return key is not None and is_number(schema.field(pointer.target, key.fields[0]).type)


def _json(text: str) -> Loose:
    try:
        return lenient.parse(text)
    except lenient.JsonError as error:
        raise BadValueError(f"{error.message}, at character {error.offset + 1} of the cell") from None


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        raise BadValueError(f'the quotes in {text[:60]} do not pair up; inside quotes, write a quote as ""')
    return text[1:-1].replace('""', '"')


def _split(text: str, separators: str) -> tuple[str, list[str]]:
    """At the first of `separators` that occurs outside quotes and brackets. A last one may dangle."""
    cuts: dict[str, list[int]] = {}
    depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] in "[{(":
            depth += 1
        elif token[0] in "]})":
            depth = max(0, depth - 1)
        elif not depth:
            cuts.setdefault(token[0], []).append(token.start())
    if depth:
        raise BadValueError("a bracket in this cell is never closed; put an item that has one in double quotes")
    separator = next((one for one in separators if one in cuts), "")
    ends = [*cuts.get(separator, ()), len(text)]
    pieces = [text[start + 1 : end] for start, end in zip([-1, *ends], ends, strict=False)]
    if separator in (" ", "\n"):
        return separator, [piece.strip().rstrip(",;") for piece in pieces if piece.strip()]
    return separator, pieces[:-1] if separator and not pieces[-1].strip() else pieces
