"""A locale's translations, and which of them may be used."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import fail
from polyglot.project.settings import Project
from polyglot.sources.translations.units import Unit

_LOCALE = re.compile(r"[A-Za-z]{2,8}(?:[-_@][A-Za-z0-9]{1,12}){0,4}")


class Translation(Struct, frozen=True, gc=False):
    text: str
    fuzzy: bool = False
    """It needs review, and is not used until then."""
    note: str = ""

    @property
    def is_finished(self) -> bool:
        return bool(self.text) and not self.fuzzy


class Catalog(Struct, frozen=True, dict=True):
    entries: Mapping[Unit, Translation]

    def usable(self, unit: Unit) -> str | None:
        """The translation of exactly this source text, in this place or in the one that it moved from."""
        if (entry := self.entries.get(unit)) is not None:
            return entry.text if entry.is_finished else None
        texts = self._wherever.get(unit.wherever(), set())
        return next(iter(texts)) if len(texts) == 1 else None

    def draft(self, unit: Unit) -> Translation | None:
        """Where nothing is usable: a translation that awaits review, or one of this place's earlier text."""
        if (entry := self.entries.get(unit)) is not None and entry.text:
            return entry
        if (old := self._by_context.get(unit.context)) is None:
            return None
        return Translation(self.entries[old].text, True, f"The source text was: {old.source}")

    @cached_property
    def _wherever(self) -> dict[Unit, set[str]]:
        texts: dict[Unit, set[str]] = {}
        for unit, entry in self.entries.items():
            if entry.is_finished:
                texts.setdefault(unit.wherever(), set()).add(entry.text)
        return texts

    @cached_property
    def _by_context(self) -> dict[str, Unit]:
        return {unit.context: unit for unit, entry in self.entries.items() if entry.text}


def catalog_path(project: Project, locale: str) -> Path:
    if not _LOCALE.fullmatch(locale):
        fail(f"'{locale}' is no locale; write it as in sv, pt-BR or zh_Hans")
    return project.locales / f"{locale}.po"
