"""Finds the editors that a project's plugins register."""

from polyglot.diagnostics import Report
from polyglot.pipeline.plugins import Registration, load_plugins
from polyglot.server.editing.catalog import Catalog


class CustomEditors:
    def __init__(self) -> None:
        self._loaded: tuple[object, dict[str, Registration]] | None = None

    def by_struct(self, catalog: Catalog) -> dict[str, Registration]:
        """A subtype has the editor of its nearest base. A plugin's errors are the builder's to report."""
        project, schema = catalog.project, catalog.schema
        stamp = catalog.converter, [catalog.drafts.read(file) for file in project.plugins]
        if self._loaded is None or self._loaded[0] != stamp:
            registered = {
                struct.name: one
                for one in load_plugins(project, schema, Report()).registrations
                if one.kind == "editor" and (struct := catalog.converter.structs.find(one.struct))
            }
            found = {
                member.name: registered[struct.name]
                for struct in schema.structs
                if struct.name in registered
                for member in schema.family(struct.name)
            }
            self._loaded = stamp, found
        return self._loaded[1]
