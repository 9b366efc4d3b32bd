"""The first stage of a build: every object file and table, read into batches."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from polyglot.diagnostics import Diagnostic, InputError, Report
from polyglot.project.settings import Project, Table
from polyglot.sources import json_tables
from polyglot.sources.batches import Batch, Unreadable, list_paths
from polyglot.sources.listing import SUFFIX, list_object_files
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


def replace_files(sources: Sources, project: Project, converter: Converter, names: Collection[str]) -> Sources:
    """Reads again some object files, named from the objects folder, which may have been changed, added or deleted."""
    stale = {name[: -len(SUFFIX)] for name in names}
    kept: list[Batch] = []
    for batch in sources.files:
        paths = batch.owners or list_paths(batch.paths)
        kept.append(batch if stale.isdisjoint(paths) else batch.take(np.flatnonzero([p not in stale for p in paths])))
    present = sorted(name for name in names if (project.objects / name).is_file())
    files, unreadable = read_object_files(converter, project.objects, present, no_progress)
    unreadable += [one for one in sources.unreadable if (one.owner or one.path) not in stale]
    return replace(sources, files=[batch for batch in kept + files if len(batch.records)], unreadable=unreadable)
