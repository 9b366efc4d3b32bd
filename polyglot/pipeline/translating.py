"""Exports a project's texts for translators, and imports what they send back."""

from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Location, Report, fail
from polyglot.files import write_files
from polyglot.pipeline.building import build
from polyglot.project.loading import load_project, load_schema
from polyglot.project.settings import Project
from polyglot.sources.batches import list_paths
from polyglot.sources.graph import Graph
from polyglot.sources.reading import read_sources
from polyglot.sources.translations.applying import MOST_LISTED
from polyglot.sources.translations.catalog import Catalog, Translation, catalog_path
from polyglot.sources.translations.exchange import as_in_xml, is_xliff, po_bytes, read_exchange, xliff_bytes
from polyglot.sources.translations.units import LOCTEXT, Unit, units_at, units_of
from polyglot.sources.values import Converter


class Transfer(Struct, frozen=True):
    file: Path
    """What was written."""
    units: int
    translated: int
    warnings: tuple[Diagnostic, ...]


def export_texts(
    project: Path | str | Project,
    out: Path | str,
    *,
    locale: str | None = None,
    source_locale: str = "en",
    groups: Collection[str] = (),
    allow_stale: bool = False,
) -> Transfer:
    """Writes the texts that the packages of these groups hold, with the locale's translations so far."""
    project, out = project if isinstance(project, Project) else load_project(project), Path(out)
    as_xliff = is_xliff(out)
    catalog = _catalog(project, locale)
    _refuse_to_lose_work(project, out, catalog)
    result = build(project, groups=groups, allow_stale=allow_stale)
    entries = {}
    for unit in sorted({unit for dataset in result.datasets.values() for unit in units_of(result.schema, dataset)}):
        text = catalog.usable(unit)
        entries[unit] = Translation(text) if text else catalog.draft(unit) or Translation("")
    locale = locale or ""
    write_files(
        {out: xliff_bytes(entries, source_locale, locale) if as_xliff else po_bytes(entries, project.name, locale)}
    )
    return Transfer(out, len(entries), sum(entry.is_finished for entry in entries.values()), result.warnings)


def import_texts(project: Path | str | Project, file: Path | str, *, locale: str | None = None) -> Transfer:
    """Merges a file's translations into the project's own. `locale` is for a file that does not name its own."""
    project, file = project if isinstance(project, Project) else load_project(project), Path(file)
    exchange, report, place = read_exchange(file), Report(), Location(str(file))
    if locale and exchange.locale and _language(locale) != _language(exchange.locale):
        fail(f"this file says that it is for '{exchange.locale}', not for '{locale}'", place)
    if not (locale := locale or exchange.locale):
        fail("this file does not name its language; give it with --locale", place)
    path, stored = catalog_path(project, locale), _catalog(project, locale).entries
    spelt = as_in_xml if is_xliff(file) else str
    current = {Unit(spelt(unit.context), spelt(unit.source)): unit for unit in _all_units(project)}
    contexts = {unit.context for unit in current}
    news, outdated = {}, []
    for written, entry in exchange.entries.items():
        unit = current.get(written, written)
        if entry.text and written not in current:
            outdated.append(unit)
        old = stored.get(unit, Translation(""))
        is_same = spelt(old.text) == entry.text and old.fuzzy == entry.fuzzy
        if entry.text and not is_same and (entry.is_finished or not old.is_finished):
            news[unit] = entry
    for unit in outdated[:MOST_LISTED]:
        why = "has another source text now" if unit.context in contexts else "is not in the project"
        report.warning(f"'{unit.context}' {why}; its translation is stored, but not used there", place)
    if len(outdated) > MOST_LISTED:
        report.warning(f"{len(outdated):,} translations are out of date in all", place)
    write_files({path: po_bytes(news, project.name, locale, into=path if path.is_file() else None)})
    finished = sum(entry.is_finished for entry in exchange.entries.values())
    return Transfer(path, len(exchange.entries), finished, tuple(report.diagnostics))


def _language(locale: str) -> str:
    return locale.replace("_", "-").partition("-")[0].lower()


def _catalog(project: Project, locale: str | None) -> Catalog:
    path = catalog_path(project, locale) if locale else None
    return Catalog(read_exchange(path).entries if path and path.is_file() else {})


def _all_units(project: Project) -> Iterator[Unit]:
    """Of every group, and also while the data has errors."""
    converter = Converter(load_schema(project))
    graph = Graph(converter.schema, read_sources(project, converter, Report()))
    paths = [path for stretch in graph.stretches for path in list_paths(stretch.paths)]
    for store, site in graph.sites(graph.schema):
        if site.type == LOCTEXT:
            yield from units_at(site, paths[store.numbers])


def _refuse_to_lose_work(project: Project, out: Path, catalog: Catalog) -> None:
    if not out.is_file() or not out.stat().st_size:
        return
    if out.suffix == ".po" and out.parent.resolve() == project.locales.resolve():
        fail("this is where the project stores its translations; export to another folder", Location(str(out)))
    stored = {as_in_xml(entry.text) for entry in catalog.entries.values()}
    if any(entry.text and as_in_xml(entry.text) not in stored for entry in read_exchange(out).entries.values()):
        fail("this file has translations that the export would lose; import it, or delete it", Location(str(out)))
