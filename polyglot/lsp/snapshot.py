"""A project's schemas as the editor holds them now, analysed. Nothing here knows of the protocol."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct

from polyglot.analysis.compiler import analyse
from polyglot.analysis.names import name_fault
from polyglot.analysis.scope import Scope
from polyglot.diagnostics import Diagnostic, InputError, Location, fail
from polyglot.ir import EnumDef, Field, Member, StructDef
from polyglot.project.loading import MANIFEST, SCHEMA_SUFFIX, load_project, schema_files
from polyglot.project.putki import PUTKI_CONFIG
from polyglot.project.reading import read_text
from polyglot.syntax.lexer import plain_lines
from polyglot.syntax.parser import parse

type Symbol = EnumDef | StructDef | Field | Member

_parse = lru_cache(maxsize=4096)(parse)


class Unit(Struct, frozen=True):
    """Schema files that are compiled together."""

    root: Path
    places: tuple[Path, ...]
    putki: bool = False
    configs: tuple[str, ...] = ("Default",)
    problems: tuple[Diagnostic, ...] = ()
    """Why the project's settings could not be read."""


def unit_of(path: Path) -> Unit:
    """The project that has this file or, failing that, the schemas beside it.

    A Putki module may use types that only the top project brings in, so there the outermost project counts.
    """
    found = None
    for folder in path.parents:
        if (folder / MANIFEST).is_file() or (folder / PUTKI_CONFIG).is_file():
            try:
                project = load_project(folder)
            except InputError as error:
                return found or Unit(folder, (folder,), not (folder / MANIFEST).is_file(), problems=error.diagnostics)
            if any(path.resolve().is_relative_to(place.resolve()) for place in project.schemas):
                found = Unit(folder, project.schemas, project.putki, project.configs)
                if not project.putki:
                    break
    return found or Unit(path.parent, tuple(path.parent.glob(f"[!.]*{SCHEMA_SUFFIX}")))


def read_unit(unit: Unit, edited: Mapping[Path, str]) -> Snapshot:
    """`edited` is the text of the unit's open files, which counts in place of what is on disk."""
    sources = {str(path): text for path, text in edited.items()}
    problems = list(unit.problems)
    skipped = {path.resolve() for path in edited}
    with suppress(InputError):
        for path in schema_files(unit.places):
            try:
                if path.resolve() not in skipped:
                    sources[str(path)] = read_text(path)
            except InputError as error:
                problems += error.diagnostics
    return Snapshot(unit, sources, problems)


class Snapshot:
    def __init__(self, unit: Unit, sources: Mapping[str, str], problems: Sequence[Diagnostic] = ()) -> None:
        self.unit = unit
        self.sources = sources
        self.trees = {file: _parse(text) for file, text in sources.items()}
        self.uses: list[tuple[Location, Location]] = []
        self.scope = Scope(sources, unit.putki, self.uses)
        analyse(self.scope, self.trees, unit.configs)
        self.diagnostics = [*problems, *self.scope.diagnostics]

    @cached_property
    def symbols(self) -> dict[Location, Symbol]:
        enums, structs = self.scope.enums.values(), self.scope.structs.values()
        symbols: list[Symbol] = [*enums, *structs]
        symbols += [member for enum in enums for member in enum.members]
        symbols += [field for struct in structs for field in struct.fields]
        return {symbol.location: symbol for symbol in symbols if symbol.location}

    def name_at(self, cursor: Location) -> tuple[Location, Location] | None:
        """The name under or just before the cursor, and its declaration."""
        for name, declaration in (*self.uses, *((place, place) for place in self.symbols)):
            if (name.file, name.line) == (cursor.file, cursor.line) and 0 <= cursor.column - name.column <= name.length:
                return name, declaration
        return None

    def references(self, declaration: Location) -> list[Location]:
        return list(dict.fromkeys(use for use, target in self.uses if target == declaration))

    def check_rename(self, declaration: Location, new_name: str) -> None:
        """Raises InputError if the rename would miss a use, add an error, or capture another name."""
        if fault := name_fault(new_name):
            fail(fault)
        if broken := next((file for file, tree in self.trees.items() if tree.problems), None):
            fail(f"mend the syntax errors in {broken} first, or a use could be missed")
        lines = {file: plain_lines(text).split("\n") for file, text in self.sources.items()}
        for place in sorted([declaration, *self.references(declaration)], key=lambda place: -place.column):
            line = lines[place.file][place.line - 1]
            start = place.column - 1
            lines[place.file][place.line - 1] = line[:start] + new_name + line[start + place.length :]
        renamed = Snapshot(self.unit, {file: "\n".join(text) for file, text in lines.items()})
        before = {(one.location.file, one.location.line) for one in self.scope.diagnostics if one.location}
        for one in renamed.diagnostics:
            if one.location and (one.location.file, one.location.line) not in before:
                fail(one.message)
        if len(renamed.uses) != len(self.uses):
            fail(f"'{new_name}' is in use with another meaning")
