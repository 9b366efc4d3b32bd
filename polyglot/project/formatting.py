"""Formats schema files in place."""

from collections.abc import Iterable
from pathlib import Path

from polyglot.diagnostics import InputError, Report
from polyglot.files import write_files
from polyglot.project.loading import MANIFEST, load_project, schema_files
from polyglot.project.putki import PUTKI_CONFIG
from polyglot.project.reading import read_text
from polyglot.syntax.formatting import format_schema


def format_files(places: Iterable[Path], *, check: bool = False) -> list[Path]:
    """Formats the schemas of these projects, folders and files, and returns those that were not formatted yet.

    With `check`, or after any syntax error, nothing is written.
    """
    report = Report()
    changed: dict[Path, bytes] = {}
    for path in schema_files(folder for place in places for folder in _schema_places(place)):
        try:
            text = read_text(path)
            if (formatted := format_schema(text, str(path))) != text:
                changed[path] = formatted.encode()
        except InputError as error:
            report.diagnostics += error.diagnostics
    report.raise_if_failed()
    if not check:
        modes = {path.resolve(): path.stat().st_mode for path in changed}
        write_files({path.resolve(): content for path, content in changed.items()})
        for path, mode in modes.items():
            path.chmod(mode)
    return list(changed)


def _schema_places(place: Path) -> tuple[Path, ...]:
    is_project = any(place.name == name or (place / name).is_file() for name in (MANIFEST, PUTKI_CONFIG))
    return load_project(place).schemas if is_project else (place,)
