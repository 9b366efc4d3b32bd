"""Drafts the columns of a JSON table. Its values carry their own types, so nothing is read into text."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from polyglot.diagnostics import Location, fail
from polyglot.pipeline.drafting.inference import number_type
from polyglot.pipeline.drafting.naming import Namespace, identifier
from polyglot.pipeline.drafting.sheets import DraftColumn, Sheet
from polyglot.runtime.columns import Items
from polyglot.sources import lenient
from polyglot.sources.lenient import Loose, Number
from polyglot.sources.names import fold
from polyglot.sources.tables.delimited import decoded
from polyglot.sources.tables.numerals import Numerals
from polyglot.sources.values import is_passed_over


def read_json_sheet(file: Path, data: bytes) -> Sheet:
    rows = _rows(file, decoded(data, str(file), "save it as UTF-8"))
    sheet, fields = Sheet(file, file.stem, [], is_json=True), Namespace()
    for key in dict.fromkeys(key for row in rows for key in row if not is_passed_over(key)):
        field = fields.claim(identifier(key, "Field"))
        needs_alias = fold(key) != fold(field)
        if needs_alias and not (key.isascii() and key.isprintable() and any(map(str.isalnum, key))):
            sheet.renames[key], needs_alias = field, False
        values = [row.get(key) for row in rows]
        type_ = _type_of(values)
        codes: dict[str, int] = {}
        rows_codes = [codes.setdefault("" if value is None else str(value), len(codes)) for value in values]
        is_word = type_.startswith("string") and all(value is None or str(value).strip() for value in values)
        column = DraftColumn(key, field, Items(list(codes), np.array(rows_codes)), needs_alias=needs_alias)
        column.is_settled = "[" in type_ or not (is_word or type_.startswith(("i", "u")))
        column.type = type_ if column.is_settled else type_.removesuffix("?")
        sheet.columns.append(column)
    return sheet


def _rows(file: Path, text: str) -> list[dict[str, Any]]:
    is_lines = file.suffix.lower() != ".json"
    values: list[Any] = []
    for line, part in enumerate(text.split("\n"), 1) if is_lines else [(1, text)]:
        try:
            values += [lenient.parse(part)] if part.strip() else []
        except lenient.JsonError as error:
            start = part.rfind("\n", 0, error.offset)
            fail(error.message, Location(str(file), line + part.count("\n", 0, error.offset), error.offset - start))
    rows = values if is_lines or not values else values[0]
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        fail("a table holds an array of objects, or in .jsonl an object on each line", Location(str(file)))
    return rows


def _type_of(values: Sequence[Loose], *, nested: bool = False) -> str:
    given = [value for value in values if value is not None]
    kinds = set(map(type, given))
    if kinds <= {str}:
        type_ = "string"
    elif kinds == {bool}:
        type_ = "bool"
    elif kinds <= {int, Number}:
        texts = [value.text if isinstance(value, Number) else str(value) for value in given]
        type_ = number_type(texts, Numerals(",", tuple)).replace("string", "json")
    elif kinds == {list} and not nested and len(given) == len(values):
        type_ = _type_of(list(chain.from_iterable(value for value in given if isinstance(value, list))), nested=True)
        type_ = "json" if type_ == "json" else f"{type_}[]"
    else:
        type_ = "json"
    return type_ + "?" * (type_ != "json" and len(given) < len(values))
