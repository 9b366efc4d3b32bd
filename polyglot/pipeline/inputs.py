"""A project's sources, kept so that only what has changed is read again."""

from collections.abc import Collection, Sequence
from functools import cached_property

from polyglot.diagnostics import Diagnostic, Report
from polyglot.pipeline.options import Options
from polyglot.project.settings import Project
from polyglot.sources.edits import Retuned, retuned
from polyglot.sources.reading import Sources, TableSource, read_table
from polyglot.sources.shares import ObjectFiles
from polyglot.sources.stamps import Listing
from polyglot.sources.values import Converter
lazy from polyglot.sources.linking import LinkedGraph


class Inputs:
    def __init__(
        self,
        project: Project,
        converter: Converter,
        files: ObjectFiles,
        warnings: Sequence[Diagnostic],
        options: Options,
    ) -> None:
        """`warnings` are the schema's."""
        self.project = project
        self.converter = converter
        self.files = files
        self.warnings = warnings
        self._options = options
        self._tables: dict[int, TableSource] = {}

    def update_files(self, listing: Listing, changed: Collection[str]) -> dict[str, Retuned] | None:
        """The edited objects if only their numbers have changed, as `retuned` gives them."""
        was_whole = not self.files.listing.diagnostics
        edit = self.files.update(listing, changed)
        if changed:
            self._forget()
        return retuned(self.converter.schema, edit) if was_whole and not listing.diagnostics else None

    def update_table(self, index: int) -> None:
        self._tables.pop(index, None)
        self._forget()

    def _forget(self) -> None:
        vars(self).pop("graph", None)

    def read(self) -> Sources:
        options = self._options
        files = self.files.read(options.progress)
        for index, table in enumerate(self.project.tables):
            if index not in self._tables:
                self._tables[index] = read_table(
                    self.converter, table, allow_stale=options.allow_stale, progress=options.progress
                )
        return Sources(files.batches, files.unreadable, [table for _, table in sorted(self._tables.items())])

    @cached_property
    def graph(self) -> LinkedGraph:
        """Before any build step."""
        sources = self.read()
        self._options.progress("Linking and checking", 0, 1)
        return LinkedGraph(self.converter, sources)

    def report(self) -> Report:
        """A new one, with what belongs to no object."""
        report = Report()
        report.diagnostics += [*self.warnings, *self.files.listing.diagnostics]
        report.diagnostics += [one for table in self.read().tables for one in table.diagnostics]
        return report
