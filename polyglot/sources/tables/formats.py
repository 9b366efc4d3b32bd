"""Tells the kinds of table file apart."""

from collections.abc import Collection
from pathlib import Path

from polyglot.diagnostics import Location, fail
from polyglot.unsaved import unsaved_content

DELIMITED = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".ods")
MAX_FILE_SIZE = 2**30


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def table_bytes(path: Path, named_at: Location | None = None, *, also: Collection[str] = ()) -> bytes:
    """`named_at` is where the file was asked for. `also` are further extensions to accept."""
    place = named_at or Location(str(path))
    if path.name.startswith(("~$", ".~lock.")):
        fail(f"{path.name} is the lock file of an open spreadsheet; name the spreadsheet itself", place)
    if path.suffix.lower() not in (*DELIMITED, *WORKBOOKS, *also):
        fail(f"cannot read {path.name} as a table; save it as .csv, .tsv, .xlsx or .ods", place)
    try:
        if (content := unsaved_content(path)) is not None:
            return content
        if (size := path.stat().st_size) > MAX_FILE_SIZE:
            fail(f"{path} has {size:,} bytes, and the limit for a table is {MAX_FILE_SIZE:,}", place)
        return path.read_bytes()
    except OSError as error:
        fail(f"cannot read {path}: {error.strerror}", place)
