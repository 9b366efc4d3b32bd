"""XLSX and ODS."""

import datetime
import pickle
import re
import zipfile

import pytest
import xlsxwriter

from polyglot.project.loading import load_project, load_schema
from polyglot.sources.reading import read_table
from polyglot.sources.tables import workbook
from polyglot.sources.values import Converter
from tests.support.tables import errors_of, objects_of, rows_of, table_project, write_ods, write_xlsx

SCHEMA = "T { string Name; i64 Count }"
HEADER = ["Name", "Count"]
WRITERS = {"t.xlsx": write_xlsx, "t.ods": write_ods}


def book(folder, file="t.xlsx", schema=SCHEMA, settings="", **sheets):
    if sheets:
        WRITERS[file](folder / file, **sheets)
    return table_project(folder, schema, file=file, settings=settings)


def edit_member(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    edited = change(members[member].decode()).encode()
    assert edited != members[member]
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {member: edited}).items():
            archive.writestr(name, data)


@pytest.mark.parametrize("file", WRITERS)
def test_titles_blank_rows_numbers_and_long_ids(tmp_path, file):
    rows = [["Stock"], [None], HEADER, ["a", 3.0], [None], [7, "123456789012345678"], ["1.50", None]]
    assert objects_of(book(tmp_path, file, Notes=[["read me"]], Items=rows)) == {
        "Items/1": {"type": "T", "data": {"Name": "a", "Count": 3}},
        "Items/2": {"type": "T", "data": {"Name": "7", "Count": 123456789012345678}},
        "Items/3": {"type": "T", "data": {"Name": "1.50", "Count": 0}},
    }


@pytest.mark.parametrize("file", WRITERS)
def test_cells_that_lost_something(tmp_path, file):
    day = datetime.date(2027, 1, 2) if file == "t.xlsx" else {"valuetype": "date", "datevalue": "2027-01-02"}
    formula = "=1+1" if file == "t.xlsx" else {"formula": "of:=1+1"}
    long = 123456789012345678
    rows = [HEADER, ["a", long], [long, 1], ["b", 3.5], [day, 1], ["c", formula], ["# note", formula], [formula]]
    errors = errors_of(book(tmp_path, file, S=rows))
    causes = {"B2": "15 digits", "A3": "15 digits", "B4": "whole", "A5": "date", "B6": "no stored", "A8": "no stored"}
    assert [place for place, _ in errors] == [f"{file}:S!{cell}" for cell in causes]
    assert all(cause in message for cause, (_, message) in zip(causes.values(), errors, strict=True))


def test_error_cells(tmp_path):
    rows = [[*HEADER, "#notes"], ["a", "#N/A"], ["#DIV/0!", 1], ["# note", "#N/A"], ["b", 1, "#REF!"]]
    assert errors_of(book(tmp_path, S=rows)) == [
        ("t.xlsx:S!B2", "Count: the cell holds the error #N/A"),
        ("t.xlsx:S!A3", "Name: the cell holds the error #DIV/0!"),
    ]


def test_stored_formulas_rich_text_truth_and_merges(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as out:
        sheet = out.add_worksheet()
        sheet.merge_range("A1:D1", "A title across all columns")
        sheet.write_row(1, 0, ["Name", "Count", "Cost", "Rare"])
        sheet.write_rich_string("A3", "an ", out.add_format({"bold": True}), "axe")
        sheet.merge_range("B3:B4", 5)
        sheet.write_formula("C3", "=0.1+0.2", None, 0.1 + 0.2)
        sheet.write_boolean("D3", True)
        sheet.write_formula("A4", '="b"', None, "b")
    assert rows_of(book(tmp_path, schema="T { string Name; i64 Count; fixed Cost; bool Rare }")) == [
        {"Name": "an axe", "Count": 5, "Cost": "0.3", "Rare": True},
        {"Name": "b", "Count": 5, "Cost": "0", "Rare": False},
    ]


def test_merges_in_ods(tmp_path):
    merged = {"valuetype": "float", "value": 5, "numberrowsspanned": 2}
    project = book(tmp_path, "t.ods", S=[HEADER, ["a", merged], ["b"], ["c"]])
    assert [row["Count"] for row in rows_of(project)] == [5, 5, 0]


def test_dates_where_they_are_asked_for(tmp_path):
    project = book(tmp_path, settings='dates = ["name"]', S=[HEADER, [datetime.date(2027, 1, 2), 1]])
    assert rows_of(project)[0]["Name"] == "2027-01-02"


def test_a_declared_size_that_is_too_small(tmp_path):
    project = book(tmp_path, S=[HEADER, ["a", 1], ["b", 2]])
    edit_member(tmp_path / "t.xlsx", "xl/worksheets/sheet1.xml", lambda xml: re.sub('ref="A1:B3"', 'ref="A1"', xml))
    assert [row["Count"] for row in rows_of(project)] == [1, 2]


def test_choosing_a_sheet(tmp_path):
    [(_, message)] = errors_of(book(tmp_path, One=[HEADER, ["a", 1]], Two=[HEADER, ["b", 2]]))
    assert "'One', 'Two'" in message
    assert list(objects_of(book(tmp_path, settings='sheet = "Two"'))) == ["Two/1"]
    [(place, message)] = errors_of(book(tmp_path, settings='sheet = "Twoo"'))
    assert place.startswith("polyglot.toml:")
    assert "did you mean 'Two'" in message


def test_lock_files_and_a_dotted_folder(tmp_path):
    folder = tmp_path / ".hidden" / "game"
    (folder / "data/objs").mkdir(parents=True)
    write_xlsx(folder / "data/objs/items.xlsx", S=[HEADER, ["a", 1]])
    (folder / "data/objs/~$items.xlsx").write_bytes(b"\x05owner")
    assert len(rows_of(table_project(folder, SCHEMA, file="data/objs/items.xlsx"))) == 1


@pytest.mark.parametrize(
    ("content", "cause"), [(b"Name,Count\n", "damaged"), (b"\xd0\xcf\x11\xe0" + bytes(600), "password")]
)
def test_what_is_no_workbook(tmp_path, content, cause):
    [(place, message)] = errors_of(table_project(tmp_path, SCHEMA, content, file="t.xlsx"))
    assert place == "t.xlsx"
    assert cause in message


def test_limits(tmp_path, monkeypatch):
    far = write_xlsx(tmp_path / "t.xlsx", S=[HEADER])
    far["S"]["XFD1048576"] = 1
    far.save(tmp_path / "t.xlsx")
    assert "limit" in errors_of(book(tmp_path))[0][1]
    project = book(tmp_path, "t.ods", S=[HEADER, [{"valuetype": "float", "value": 1, "numbercolumnsrepeated": 10**9}]])
    assert "limit" in errors_of(project)[0][1]
    monkeypatch.setattr(workbook, "MAX_UNPACKED_SIZE", 1000)
    assert "unpacks to" in errors_of(book(tmp_path, S=[HEADER]))[0][1]


@pytest.mark.parametrize(("file", "place"), [("t.xlsx", "S!B2"), ("t.csv", "2:3")])
def test_an_origin_can_be_pickled(tmp_path, file, place):
    write_xlsx(tmp_path / "t.xlsx", S=[HEADER, ["a", 1]])
    (tmp_path / "t.csv").write_text("Name,Count\na,1\n")
    project = load_project(book(tmp_path, file))
    [batch] = pickle.loads(pickle.dumps(read_table(Converter(load_schema(project)), project.tables[0]).batches))
    assert str(batch.origin.place(int(batch.rows[0]), ("Count",)).location).endswith(place)
