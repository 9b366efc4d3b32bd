"""A project's settings, wherever they came from. Paths are ready to open, and to show in a diagnostic."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Location


class Table(Struct, frozen=True, kw_only=True):
    """One `[[tables]]` entry: a file with one object a row."""

    file: Path
    type: str
    path: str | None = None
    """A pattern such as `moves/{Id}`."""
    sheet: str | None = None
    type_column: str | None = None
    group: str | None = None
    ignore: tuple[str, ...] = ()
    columns: Mapping[str, str] = {}
    """The field that a header stands for, where its name does not say."""
    dates: tuple[str, ...] = ()
    """Headers whose date cells are read as ISO text."""
    location: Location | None = None


class PackageSpec(Struct, frozen=True, kw_only=True):
    roots: tuple[str, ...]
    """Object paths. `*` stays within a folder and `**` crosses folders."""
    depends: tuple[str, ...] = ()
    """Packages whose objects this one points at instead of holding them."""
    location: Location | None = None


class Project(Struct, frozen=True, kw_only=True):
    root: Path
    name: str
    schemas: tuple[Path, ...]
    """Folders to search for *.typedef, or single files."""
    objects: Path
    resources: Path
    assets: Path
    """Where an `asset` path must exist. The resources folder unless `assets` is set."""
    locales: Path
    """Where translations are kept."""
    tables: tuple[Table, ...] = ()
    packages: Mapping[str, PackageSpec] = {}
    """Empty for one package of everything, named `main`."""
    configs: tuple[str, ...] = ("Default",)
    plugins: tuple[Path, ...] = ()
    """The project's Python files: rules, build steps and editors."""
    targets: Mapping[str, Path] = {}
    """The project's own targets: a name, and a folder of templates."""
    putki: bool = False
    """Whether it came from a putki-compiler.config."""
