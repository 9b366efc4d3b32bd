"""A second, plain reading of a project's object files and text tables, so that a fault in the builder cannot hide.

It uses the standard library's parsers and goes object by object. Whatever is not written the plain way, such as a
workbook or an array in a cell, it leaves alone, and it tells how much it covered.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

from polyglot import ir
from polyglot.conformance.plain_values import NotPlainError, PlainValues, by_loose_name, is_plain_key, loose
from polyglot.conformance.readings import Readings
from polyglot.conformance.witness import Reading
from polyglot.project.settings import Project, Table

type Row = dict[str, Reading]
"""The readings of those fields that are spelt the plain way."""

_FORMULA_GUARD = re.compile(r"^\N{WORD JOINER}(?=\N{WORD JOINER}*\s*[=+@-])")
_LENIENCY = re.compile(r'("(?:[^"\\]|\\.)*+")|//.*|/\*(?s:.*?)\*/|,(?=\s*[]}])|([A-Za-z_]\w*+)(?=\s*:)')
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_SINGLE = ir.ScalarType | ir.TextType | ir.EnumType | ir.PointerType | ir.FileType | ir.BigIntType | ir.SubtypeType


class PlainSources:
    """What the source files say of the objects of one package.

    `whole` is the schema before groups were selected. With `is_everything`, an object that is missing is a fault.
    `stepped` are the paths of those that build steps have changed, of which the files say nothing certain.
    """

    def __init__(
        self,
        project: Project,
        whole: ir.Schema,
        schema: ir.Schema,
        built: Readings,
        *,
        is_everything: bool,
        stepped: Container[str] = (),
    ) -> None:
        self.objects: dict[str, tuple[str, Reading]] = {}
        """A field that is not plain has its built value here."""
        self.fields = 0
        """How many fields were read."""
        self._whole = whole
        self._schema = schema
        self._built: Mapping[str, tuple[str, Any]] = built
        self._is_everything = is_everything
        self._stepped = stepped
        self._values = PlainValues(project, schema, built)
        self._structs = by_loose_name(whole.structs)
        for file in project.objects.rglob("*.json"):
            path = file.relative_to(project.objects).as_posix().removesuffix(".json")
            if path in built or (is_everything and re.fullmatch(r"\w[\w-]*(/\w[\w-]*)*", path, re.ASCII)):
                with suppress(NotPlainError):
                    self._read_object_file(path, file)
        for table in project.tables:
            with suppress(NotPlainError, csv.Error):
                self._read_table(table)

    def _add(self, path: str, struct: str, row: Row, group: object) -> None:
        if path in self._stepped:
            return
        built_struct, built = self._built.get(path, (None, ()))
        if built_struct == struct:
            fields = zip(self._schema.fields[struct], built, strict=True)
            self.objects[path] = struct, [row.get(field.name, value) for field, value in fields]
            self.fields += len(row)
        elif built_struct or (self._is_everything and group in (None, *self._schema.groups)):
            self.objects[path] = struct, None

    def _struct(self, name: object) -> str | None:
        """None for one that the package's audience does not get."""
        if not isinstance(name, str) or loose(name) not in self._structs:
            raise NotPlainError
        struct = self._structs[loose(name)]
        return struct if struct in self._schema.struct else None

    def _json_row(self, struct: str, data: object) -> Row:
        given, row = self._values.given(struct, data), {}
        for field in self._schema.fields[struct]:
            with suppress(NotPlainError):
                row[field.name] = self._values.field(field, given)
        return row

    def _read_object_file(self, path: str, file: Path) -> None:
        content = _parse(_text(file))
        if not isinstance(content, dict) or "data" not in content:
            raise NotPlainError
        aux = content.get("aux") or ()
        for suffix, one in (("", content), *((one.get("ref"), one) for one in aux if isinstance(one, dict))):
            # An aux object that nothing points at need not be in a package.
            if (not suffix or f"{path}{suffix}" in self._built) and (struct := self._struct(one.get("type"))):
                self._add(f"{path}{suffix}", struct, self._json_row(struct, one.get("data", {})), content.get("group"))

    def _read_table(self, table: Table) -> None:
        if (struct := self._struct(table.type)) is None or table.type_column or table.columns:
            return
        key = self._whole.key_of(struct)
        if key and len(key.fields) > 1 and not table.path:
            return
        pattern = table.path or f"{table.file.stem}/{{{key.fields[0] if key else 'row'}}}"
        pieces = _PLACEHOLDER.split(pattern)
        names = {field.name for field in self._schema.fields[struct] if is_plain_key(field.type)}
        if "row" in names or not (names | {"row"}).issuperset(pieces[1::2]):
            return
        for number, row in enumerate(self._rows(table, struct, is_numbered="row" in pieces[1::2]), 1):
            parts = [number if name == "row" else row.get(name) for name in pieces[1::2]]
            if None not in parts:
                path = "".join(f"{text}{part}" for text, part in zip(pieces[::2], (*parts, ""), strict=True))
                self._add(path, struct, row, table.group)

    def _rows(self, table: Table, struct: str, *, is_numbered: bool) -> Iterator[Row]:
        ignored = set(map(loose, table.ignore))
        match table.file.suffix.lower():
            case ".csv" | ".tsv" as suffix:
                text = io.StringIO(_text(table.file).replace("\r\n", "\n"), newline="")
                rows = csv.reader(text, delimiter="," if suffix == ".csv" else "\t", strict=True)
                yield from self._cell_rows(struct, rows, ignored, is_numbered=is_numbered)
            case ".json" | ".jsonl" as suffix:
                whole = _text(table.file)
                for data in _parse(whole) if suffix == ".json" else map(_parse, whole.rstrip().split("\n")):
                    if not isinstance(data, dict):
                        raise NotPlainError
                    yield self._json_row(struct, {key: one for key, one in data.items() if loose(key) not in ignored})

    def _cell_rows(
        self, struct: str, rows: Iterator[list[str]], ignored: set[str], *, is_numbered: bool
    ) -> Iterator[Row]:
        header = next(rows, [])
        readers = self._cell_readers(struct, header, ignored)
        used = [column for column, _ in readers.values() if column < len(header)]
        for cells in rows:
            is_odd = len(cells) != len(header) or cells[0].lstrip().startswith("#")
            if is_odd or not any(cells[column].strip() for column in used):
                # Whether it counts as a row is the builder's business, so later numbers are not known here.
                if is_numbered:
                    return
                continue
            cells.append("")
            readings = ((name, read(cells[column])) for name, (column, read) in readers.items())
            yield {name: reading[0] for name, reading in readings if reading}

    def _cell_readers(
        self, struct: str, header: list[str], ignored: set[str]
    ) -> dict[str, tuple[int, Callable[[str], list[Reading]]]]:
        """By field: its column, or one past the last if it has none, and what reads its cells."""
        known = by_loose_name(self._whole.fields[struct])
        columns: dict[str, int] = {}
        nested: set[str] = set()
        for column, name in enumerate(header):
            outer = re.split(r"[.\[]", name)[0]
            if name.startswith("#") or loose(name) in ignored:
                continue
            if name != name.strip() or loose(outer) not in known:
                raise NotPlainError
            columns[known[loose(outer)]] = column
            if outer != name:
                nested.add(known[loose(outer)])
        if not columns:
            raise NotPlainError
        fields = (field for field in self._schema.fields[struct] if field.name not in nested)
        return {
            field.name: (columns.get(field.name, len(header)), cache(partial(self._cell, field))) for field in fields
        }

    def _cell(self, field: ir.Field, text: str) -> list[Reading]:
        """The reading, or nothing if the cell is not plain."""
        single = field.type.item if isinstance(field.type, ir.OptionalType) else field.type
        with suppress(NotPlainError):
            if not text and single is field.type:
                return [self._values.field(field, {})]
            if not text:
                # An empty cell is null, but a column that is left out gives the default.
                return [None] if field.default is None else []
            if isinstance(single, _SINGLE) and single != ir.TextType(ir.Text.JSON):
                return [self._values.read(single, _FORMULA_GUARD.sub("", text))]
        return []


def _text(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except OSError, UnicodeDecodeError:
        raise NotPlainError from None


def _parse(text: str) -> Any:
    """JSON, with comments, bare keys and trailing commas."""
    for attempt in (str, partial(_LENIENCY.sub, lambda match: match[1] or (f'"{match[2]}"' if match[2] else " "))):
        with suppress(ValueError, ArithmeticError, RecursionError):
            return json.loads(attempt(text), parse_float=Decimal, parse_int=_integer)
    raise NotPlainError


def _integer(digits: str) -> int | Decimal:
    """An int would hide that `-0` was written."""
    return Decimal(digits) if digits == "-0" else int(digits)
