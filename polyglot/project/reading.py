"""Reads a project's text files."""

from pathlib import Path

from polyglot.diagnostics import Location, fail
from polyglot.syntax.parser import MAX_FILE_SIZE
from polyglot.unsaved import unsaved_content


def read_text(path: Path) -> str:
    """A settings or schema file, without its byte order mark. Line ends are kept."""
    try:
        if (data := unsaved_content(path)) is None:
            with path.open("rb") as stream:
                data = stream.read(min(path.stat().st_size, MAX_FILE_SIZE) + 1)
    except OSError as error:
        fail(f"cannot read this file: {error.strerror}", Location(str(path)))
    if len(data) > MAX_FILE_SIZE:
        fail(f"this file is larger than the limit of {MAX_FILE_SIZE:,} bytes", Location(str(path)))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        fail("this is not UTF-8 text; save the file as UTF-8", Location(str(path), line))
