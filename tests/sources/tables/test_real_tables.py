"""Twelve real CSV files."""

import csv
import re
import shutil
import tomllib

import pytest
import xlsxwriter

from polyglot.packing.dumping import dump
from polyglot.pipeline.building import build
from polyglot.sources.names import Names
from tests.support.places import outside_project


@pytest.fixture(scope="module")
def pokedex():
    folder = outside_project("pokedex")
    tables = tomllib.loads((folder / "polyglot.toml").read_text())["tables"]
    for table in tables:
        with (folder / table["file"]).open(encoding="utf-8", newline="") as stream:
            table["rows"] = list(csv.reader(stream))
        table["stem"] = (folder / table["file"]).stem
    return folder, tables, build(folder, groups=["server"])


def test_every_cell_equals_its_csv(pokedex):
    _, tables, result = pokedex
    objects = dump(result.packages["main"])
    assert (len(objects), result.warnings) == (155_779, ())
    for table in tables:
        header, *rows = table["rows"]
        names = Names(result.schema.fields[table["type"]])
        fields = [(at, names.find(name)) for at, name in enumerate(header) if name not in table.get("ignore", ())]
        for number, row in enumerate(rows, 1):
            data = objects[f"{table['stem']}/{row[0] if header[0] == 'id' else number}"]["data"]
            for at, field in fields:
                value = data[field.name]
                if isinstance(value, str):
                    assert (value if str(field.type) == "string" else value.rpartition("/")[2]) == row[at]
                else:
                    assert value == (int(row[at]) if row[at] else None)


def test_one_workbook_gives_the_same_package(pokedex, tmp_path):
    folder, tables, result = pokedex
    shutil.copytree(folder / "schemas", tmp_path / "schemas", copy_function=shutil.copyfile)
    with xlsxwriter.Workbook(tmp_path / "all.xlsx", {"constant_memory": True}) as book:
        for table in tables:
            sheet = book.add_worksheet(table["stem"])
            for number, row in enumerate(table["rows"]):
                for column, cell in enumerate(row):
                    if cell.isascii() and cell.lstrip("-").isdigit():
                        sheet.write_number(number, column, int(cell))
                    elif cell:
                        sheet.write_string(number, column, cell)
    settings = re.sub(r'"data/(\w+).csv"', r'"all.xlsx"\nsheet = "\1"', (folder / "polyglot.toml").read_text())
    (tmp_path / "polyglot.toml").write_text(settings)
    assert build(tmp_path, groups=["server"]).packages == result.packages
