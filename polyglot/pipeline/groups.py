"""Which groups a project has. Tables and object files may name some that the schema does not."""

from collections.abc import Collection

from polyglot import ir
from polyglot.diagnostics import Report
from polyglot.project.settings import Project
lazy from polyglot.sources.listing import list_object_files
lazy from polyglot.sources.object_files import read_object_files
lazy from polyglot.sources.parallel import no_progress
lazy from polyglot.sources.values import Converter


def declared_groups(project: Project, schema: ir.Schema) -> frozenset[str]:
    return frozenset(schema.groups).union(table.group for table in project.tables if table.group)


def known_groups(project: Project, schema: ir.Schema, wanted: Collection[str]) -> frozenset[str]:
    """Object files are read only if a wanted group is not declared."""
    declared = declared_groups(project, schema)
    if declared.issuperset(wanted):
        return declared
    names = list_object_files(project.objects, [table.file for table in project.tables], Report())
    batches, unreadable = read_object_files(Converter(schema), project.objects, names, no_progress)
    return declared.union(*(batch.groups for batch in batches), *(one.groups for one in unreadable))
