"""Puts a locale's translations in the place of a package's source texts, and holds them to the schema's checks."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.diagnostics import Location, Report, fail, suggest
from polyglot.project.settings import Project
from polyglot.runtime.columns import Dataset, Items
from polyglot.sources.checks import failures_at
from polyglot.sources.graph import Graph
from polyglot.sources.translations.catalog import Catalog, catalog_path
from polyglot.sources.translations.exchange import read_exchange
from polyglot.sources.translations.units import LOCTEXT, Unit, rewrite_texts, units_at
from polyglot.sources.walking import Site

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


def check_translations(graph: Graph, schema: ir.Schema, judged: NDArray[np.bool_], file: Path, report: Report) -> None:
    """Reports each translation in `file` that breaks its field's `length` or `pattern`."""
    catalog = cache(lambda: Catalog(read_exchange(file).entries))
    for store, site in graph.sites(schema):
        if site.type != LOCTEXT or not site.field or not (site.field.checks.length or site.field.checks.pattern):
            continue
        numbers = range(len(graph))[store.numbers]
        units = list(units_at(site, [graph.path_of(number) for number in numbers]))
        texts = [catalog().usable(unit) or unit.source for unit in units]
        for at, message in failures_at(Site(schema, site.type, Items.of(texts), site.parent, site.field)):
            if judged[numbers[site.owners[at]]] and texts[at] != units[at].source:
                report.error(f"the translation of {units[at].context}: {message}", Location(str(file)))
