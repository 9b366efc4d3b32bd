"""Puts a locale's translations in the place of a package's source texts."""

from polyglot import ir
from polyglot.diagnostics import Location, Report, fail, suggest
from polyglot.project.settings import Project
from polyglot.runtime.columns import Dataset
from polyglot.sources.translations.catalog import Catalog, catalog_path
from polyglot.sources.translations.exchange import read_exchange
from polyglot.sources.translations.units import Unit, rewrite_texts

MOST_LISTED = 100


def translate(project: Project, schema: ir.Schema, dataset: Dataset, locale: str, report: Report) -> Dataset:
    """A text with no usable translation stays as it is, with a warning."""
    path = catalog_path(project, locale)
    place = Location(str(path))
    if not path.is_file():
        hint = suggest(locale, (other.stem for other in project.locales.glob("*.po")))
        fail(f"there are no translations for '{locale}'{hint or '; add some with polyglot locale import'}", place)
    catalog = Catalog(read_exchange(path).entries)
    missing: list[Unit] = []

    def translated(unit: Unit) -> str:
        if (text := catalog.usable(unit)) is None:
            missing.append(unit)
        return text or unit.source

    result = rewrite_texts(schema, dataset, translated)
    for unit in missing[:MOST_LISTED]:
        draft = catalog.draft(unit)
        why = "" if not draft else " (its source text has changed)" if draft.note else " (it is marked for review)"
        report.warning(f"missing translation of {unit.context}{why}: {unit.source[:60]}", place)
    if len(missing) > MOST_LISTED:
        report.warning(f"{len(missing):,} translations are missing in all; polyglot locale export lists them", place)
    return result
