"""Sorts the paths that a watcher reports by what they mean to a project."""

from bisect import bisect_left
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import InputError
from polyglot.project.loading import SCHEMA_SUFFIX, schema_files
from polyglot.project.putki import PUTKI_CONFIG
from polyglot.project.settings import Project
from polyglot.sources.listing import is_object_name
from polyglot.sources.shares import ObjectFiles
from polyglot.unsaved import absolute


class Pending(Struct):
    names: set[str] = set()
    """Object files."""
    rescan: bool = False
    """A folder of object files has changed."""
    tables: set[int] = set()
    others: bool = False
    """Resources, assets, translations or Python files."""


class _Place:
    """A file or folder, which a watcher may know by the name that its links lead to."""

    def __init__(self, path: Path) -> None:
        self._names = {Path(absolute(path)), path.resolve()}

    def name_of(self, path: Path) -> str | None:
        """From here, for what is here or below; "." for the place itself."""
        return next((path.relative_to(name).as_posix() for name in self._names if path.is_relative_to(name)), None)

    def lies_in(self, path: Path) -> bool:
        return any(name.is_relative_to(path) for name in self._names)


class Changes:
    def __init__(self, project: Project, files: ObjectFiles) -> None:
        self.needs_reload = False
        """The settings or the schema may have changed."""
        self._project = project
        self._files = files
        self._pending = Pending()
        self._objects, self._root = _Place(project.objects), _Place(project.root)
        self._tables = [_Place(table.file) for table in project.tables]
        self._schemas = list(map(_Place, project.schemas))
        self._schema_files = schema_files(project.schemas)
        self._folders = list(map(_Place, {project.resources, project.assets, project.locales}))
        self._code = list(map(_Place, {file.parent for file in project.plugins}))

    def take(self) -> Pending:
        pending, self._pending = self._pending, Pending()
        return pending

    def note(self, path: Path) -> bool:
        """Takes an absolute path, and says whether it matters."""
        pending, is_file = self._pending, path.is_file()
        if self._is_settings(path) or self._is_schema(path, is_file=is_file):
            self.needs_reload = True
            return True
        tables = {index for index, table in enumerate(self._tables) if table.lies_in(path)}
        is_other = any(place.name_of(path) or place.lies_in(path) for place in self._folders) or (
            (path.suffix == ".py" or not (is_file or path.suffix))
            and "__pycache__" not in path.parts
            and any(_is_visible(place.name_of(path)) or place.lies_in(path) for place in self._code)
        )
        pending.tables |= tables
        pending.others |= is_other
        return self._note_object(path) or is_other or bool(tables)

    def _is_settings(self, path: Path) -> bool:
        is_manifest = path.suffix == ".toml" and self._root.name_of(path) == path.name
        return is_manifest or path.name == PUTKI_CONFIG or self._root.lies_in(path)

    def _is_schema(self, path: Path, *, is_file: bool) -> bool:
        if any(place.lies_in(path) for place in self._schemas):
            return True
        if not any(_is_visible(place.name_of(path)) for place in self._schemas):
            return False
        try:
            is_schema = path.suffix.lower() == SCHEMA_SUFFIX
            return is_schema or (not is_file and schema_files(self._project.schemas) != self._schema_files)
        except InputError:
            return True

    def _note_object(self, path: Path) -> bool:
        name, known = self._objects.name_of(path), self._files.listing.names
        at = bisect_left(known, f"{name}/")
        was_folder = name and at < len(known) and known[at].startswith(f"{name}/")
        if self._objects.lies_in(path) or was_folder or (_is_visible(name) and path.is_dir()):
            self._pending.rescan = True
        elif name and is_object_name(self._project.objects, name, [table.file for table in self._project.tables]):
            self._pending.names.add(name)
        else:
            return False
        return True


def _is_visible(name: str | None) -> bool:
    return name is not None and not any(step.startswith(".") for step in name.split("/"))


def watched_folders(project: Project) -> list[Path]:
    """Those that hold the project's inputs, and exist. None lies in another."""
    places = [project.root, project.objects, project.resources, project.assets, project.locales, *project.schemas]
    places += [*project.plugins, *(table.file for table in project.tables)]
    found = {Path(absolute(place if place.is_dir() else place.parent)) for place in places if place.exists()}
    return sorted(folder for folder in found if found.isdisjoint(folder.parents))
