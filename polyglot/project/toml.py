"""A TOML file whose values are taken one by one, each with its place."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from polyglot.diagnostics import Diagnostic, InputError, Location, Report, fail, suggest
from polyglot.project.reading import read_text

type Keys = tuple[str | int, ...]
"""The way from the top of the file to a value."""

_PART = r"""[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+"""
_KEY = re.compile(rf"[ \t]*+(?P<open>\[\[?)?(?P<key>{_PART}(?:\.{_PART})*+)(?(open)\]|=)")


class Document:
    def __init__(self, path: Path, report: Report) -> None:
        self.file = str(path)
        self.report = report
        text = read_text(path)
        self.lines = text.replace("\r\n", "\n").split("\n")
        try:
            self.top = Section(self, (), tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            line = self.lines[error.lineno - 1]
            hint = "; write paths with '/'" if "\\" in line else ""
            message = f"this is not valid TOML: {error.msg[:1].lower()}{error.msg[1:]}{hint}"
            location = Location(self.file, error.lineno, error.colno)
            raise InputError([Diagnostic("error", message, location, line)]) from None
        except RecursionError, ValueError:
            fail("this TOML is nested too deeply, or has too long a number", Location(self.file))

    def locate(self, keys: Keys) -> Location:
        """The place of a key or, if it is absent or inside an inline table, of the nearest one around it."""
        while keys and keys not in self._places:
            keys = keys[:-1]
        return self._places.get(keys, Location(self.file, 1))

    def error(self, keys: Keys, message: str) -> None:
        location = self.locate(keys)
        self.report.error(message, location, self.lines[location.line - 1])

    @cached_property
    def _places(self) -> dict[Keys, Location]:
        """tomllib keeps no places, so the lines that start with a key or a header are looked at again."""
        places: dict[Keys, Location] = {}
        counts: dict[Keys, int] = {}
        table: Keys = ()
        for number, line in enumerate(self.lines, 1):
            if not (match := _KEY.match(line)):
                continue
            keys: Keys = tuple(part.strip().strip("\"'") for part in re.findall(_PART, match["key"]))
            if match["open"] == "[[":
                counts[keys] = counts.get(keys, -1) + 1
                keys = (*keys, counts[keys])
            table, keys = (keys, keys) if match["open"] else (table, table + keys)
            location = Location(self.file, number, match.start("key") + 1, len(match["key"].rstrip()))
            for size in range(1, min(len(keys), 4) + 1):
                places.setdefault(keys[:size], location)
        return places


class Section:
    """A TOML table. A value of the wrong type is reported, and counts as absent."""

    def __init__(self, document: Document, keys: Keys, values: dict[str, object]) -> None:
        self.document = document
        self.keys = keys
        self.values = values

    @property
    def location(self) -> Location:
        return self.document.locate(self.keys)

    def error(self, key: str, message: str) -> None:
        self.document.error((*self.keys, key), message)

    def expect(self, known: Collection[str], required: Collection[str] = (), above: Collection[str] = ()) -> None:
        """Reports unknown and missing keys. Those of `above` belong at the top of the file."""
        hints = ""
        for key in self.values:
            if key not in known:
                hint = "; move it above the first [header]" if key in above else suggest(key, known)
                self.error(key, f"unknown key '{key}'{hint}")
                hints += hint
        for key in required:
            if key not in self.values and f"'{key}'" not in hints:
                self.error(key, f"the key '{key}' is missing")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is None or _is_text(value):
            return None if value is None else str(value)
        self.error(key, f"'{key}' must be text in quotes, and not empty")
        return None

    def texts(self, key: str) -> tuple[str, ...] | None:
        """A list of texts. One text alone will do."""
        value = self.values.get(key)
        if value is None:
            return None
        items = value if isinstance(value, list) else [value]
        if all(map(_is_text, items)):
            return tuple(map(str, items))
        self.error(key, f"'{key}' must be a list of texts in quotes, none of them empty")
        return ()

    def section(self, key: str, header: str) -> Section:
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.error(key, f"'{key}' must be a table, written {header}")
        return Section(self.document, (*self.keys, key), value if isinstance(value, dict) else {})

    def sections(self, key: str) -> Iterator[Section]:
        value = self.values.get(key, [])
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield from (Section(self.document, (*self.keys, key, at), item) for at, item in enumerate(value))
        else:
            self.error(key, f"each entry of '{key}' starts with [[{key}]], in double brackets")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value) and "\0" not in value
