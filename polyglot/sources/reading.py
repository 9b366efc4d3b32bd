"""The first stage of a build: every object file and table, read into batches."""

from collections.abc import Sequence

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, InputError, Report
from polyglot.project.settings import Project, Table
from polyglot.sources import json_tables
from polyglot.sources.batches import Batch, Unreadable
from polyglot.sources.listing import list_object_files
from polyglot.sources.object_files import read_object_files
from polyglot.sources.parallel import Progress, no_progress
from polyglot.sources.values import Converter
lazy from polyglot.sources import tables


class TableSource(Struct, frozen=True):
    """What one `[[tables]]` entry gave."""

    batches: Sequence[Batch]
    diagnostics: Sequence[Diagnostic]
    """Those that belong to no object, so that every build reports them."""


class Sources(Struct, frozen=True):
    """A project's objects before they are linked. The order of `files` makes no difference to any package."""

    files: Sequence[Batch]
    unreadable: Sequence[Unreadable]
    tables: Sequence[TableSource]
    """One for each of the project's tables."""


def read_sources(
    project: Project,
    converter: Converter,
    report: Report,
    *,
    allow_stale: bool = False,
    progress: Progress = no_progress,
) -> Sources:
    names = list_object_files(project.objects, [table.file for table in project.tables], report)
    files, unreadable = read_object_files(converter, project.objects, names, progress)
    read = [read_table(converter, table, allow_stale=allow_stale, progress=progress) for table in project.tables]
    return Sources(files, unreadable, read)


def read_table(
    converter: Converter, table: Table, *, allow_stale: bool = False, progress: Progress = no_progress
) -> TableSource:
    report = Report()
    try:
        if table.file.suffix.lower() in json_tables.SUFFIXES:
            batches = json_tables.read_json_table(converter, table, report, progress)
        else:
            batches = tables.read_table(converter, table, report, allow_stale=allow_stale)
    except InputError as error:
        return TableSource((), [*report.diagnostics, *error.diagnostics])
    return TableSource(batches, report.diagnostics)
