"""Writes out the drafted schema and its polyglot.toml."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from polyglot.diagnostics import Location, Report, printable
from polyglot.pipeline.drafting.inference import infer
from polyglot.pipeline.drafting.json_rows import read_json_sheet
from polyglot.pipeline.drafting.sheets import Sheet, read_sheets
from polyglot.sources import json_tables
from polyglot.sources.names import fold
from polyglot.sources.tables.formats import table_bytes


def draft_project(root: Path, tables: Sequence[Path], report: Report) -> dict[Path, bytes]:
    """The files of the project. A table that lies outside `root` is copied to `data/`."""
    contents: dict[Path, bytes] = {}
    places: dict[Path, Path] = {}
    sheets: list[Sheet] = []
    for file in dict.fromkeys(tables):
        is_json = file.suffix.lower() in json_tables.SUFFIXES
        data = table_bytes(file, also=json_tables.SUFFIXES)
        if file.resolve().is_relative_to(root.resolve()):
            places[file] = file.resolve().relative_to(root.resolve())
        else:
            places[file] = Path("data", file.name)
            if contents.setdefault(root / places[file], data) is not data:
                report.error("another table has the same file name; rename one", Location(str(file)))
        if found := [read_json_sheet(file, data)] if is_json else list(read_sheets(file, data, report)):
            sheets += found
        else:
            report.error("there is no row of headers in this file", Location(str(file)))
    report.raise_if_failed()
    enums = infer(sheets)
    contents[root / "schemas/game.typedef"] = "\n".join(_declarations(sheets, enums)).encode()
    contents[root / "polyglot.toml"] = "\n".join([*_settings(sheets, places), ""]).encode()
    return contents


def _declarations(sheets: Sequence[Sheet], enums: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for name, members in enums.items():
        yield f"enum {name} {{ {', '.join(members)} }}\n"
    for sheet in sheets:
        source = f"the sheet {sheet.name} in {sheet.file.name}" if sheet.in_workbook else sheet.file.name
        yield from (f"/// A row of {printable(source)}.", sheet.type, "{")
        for column in sheet.columns:
            if column.needs_alias:
                yield f"    [alias({_quoted(column.header)})]"
            elif column.header and fold(column.header) != fold(column.field):
                yield f"    /// {printable(column.header)}"
            yield f"    {'[key] ' * column.is_key}{column.type} {column.field}"
        yield "}\n"


def _settings(sheets: Sequence[Sheet], places: Mapping[Path, Path]) -> Iterator[str]:
    yield 'name = "Game"'
    folders: set[str] = set()
    for sheet in sheets:
        yield from ("", "[[tables]]", f"file = {_quoted(places[sheet.file].as_posix())}")
        if sheet.in_workbook:
            yield f"sheet = {_quoted(sheet.name)}"
        yield f'type = "{sheet.type}"'
        folder = sheet.name
        if not re.fullmatch(r"\w(?:[\w -]*\w)?", folder) or folder.casefold() in folders:
            folder = sheet.type
            while folder.casefold() in folders:
                folder += "_"
            key = next((column.field for column in sheet.columns if column.is_key), "row")
            yield f'path = "{folder}/{{{key}}}"'
        folders.add(folder.casefold())
        if sheet.dates:
            yield f"dates = [{', '.join(map(_quoted, sheet.dates))}]"
        if sheet.renames:
            yield from ("", "[tables.columns]")
            yield from (f"{_quoted(header)} = {_quoted(field)}" for header, field in sheet.renames.items())


def _quoted(text: str) -> str:
    """A JSON string is a TOML string too, once DEL is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
