"""Builds one table, and writes the workbooks that tests read."""

import openpyxl
import pytest
from odf import opendocument, table, text

from polyglot.diagnostics import InputError
from polyglot.packing.dumping import dump
from polyglot.pipeline.building import build


def table_project(folder, schema, content=None, *, file="t.csv", settings=""):
    """A project whose one table has the type T. With no `content`, the file is there already."""
    (folder / "schemas").mkdir(parents=True, exist_ok=True)
    (folder / "schemas/s.typedef").write_text(schema)
    toml = f'name = "G"\n[[tables]]\nfile = "{file}"\ntype = "T"\n{settings}'
    (folder / "polyglot.toml").write_text(toml, encoding="utf-8")
    if content is not None:
        (folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def objects_of(project, **options):
    result = build(project, **options)
    assert not result.warnings
    return dump(result.packages["main"])


def rows_of(project):
    return [one["data"] for one in objects_of(project).values()]


def errors_of(project):
    """Each error as its place, without the folder, and its message."""
    with pytest.raises(InputError) as caught:
        build(project, project / "out")
    assert not (project / "out").exists()
    return [(str(one.location).removeprefix(f"{project}/"), one.message) for one in caught.value.diagnostics]


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def write_ods(path, **sheets):
    """A cell is text, a number, None, or a dict of a cell's attributes."""
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for values in rows:
            sheet.addElement(row := table.TableRow())
            for value in values:
                if isinstance(value, str):
                    row.addElement(cell := table.TableCell(valuetype="string"))
                    cell.addElement(text.P(text=value))
                elif isinstance(value, int | float):
                    row.addElement(table.TableCell(valuetype="float", value=value))
                else:
                    row.addElement(table.TableCell(**(value or {})))
    book.save(str(path))
