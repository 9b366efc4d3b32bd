"""Finds a project's settings and schemas."""

from collections.abc import Collection, Iterable
from pathlib import Path

from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import InputError, Location, Report, fail, suggest
from polyglot.ir import Schema, select
from polyglot.project.putki import PUTKI_CONFIG, load_putki
from polyglot.project.reading import read_text
from polyglot.project.settings import Project
lazy from polyglot.project.manifest import load_manifest

MANIFEST = "polyglot.toml"
SCHEMA_SUFFIX = ".typedef"


def load_project(path: Path | str) -> Project:
    """From a folder with a polyglot.toml or else a putki-compiler.config, or from one of those files."""
    path = Path(path)
    if path.is_file() and path.suffix == ".toml":
        return load_manifest(path)
    if path.is_file() and path.name == PUTKI_CONFIG:
        return load_putki(path.parent)
    if (path / MANIFEST).is_file():
        return load_manifest(path / MANIFEST)
    if not path.is_dir():
        fail("this is not a project's folder" if path.exists() else "there is no such folder", Location(str(path)))
    if not (path / PUTKI_CONFIG).is_file():
        fail(f"this folder has no {MANIFEST} or {PUTKI_CONFIG}; 'polyglot init' starts a project", Location(str(path)))
    return load_putki(path)


def load_schema(project: Project, report: Report | None = None) -> Schema:
    """The whole schema, with every group and all that is `no-out`. Warnings go to `report`."""
    report = report or Report()
    return compile_schema(
        read_schemas(project, report),
        putki=project.putki,
        configs=project.configs,
        report=report,
        cache_key=str(project.root.absolute()),
    )


def select_groups(schema: Schema, groups: Collection[str], known: Collection[str] = ()) -> Schema:
    """The run-time schema for these groups. `known` are those that data names."""
    report = Report()
    report_unknown_groups(groups, {*schema.groups, *known}, report)
    report.raise_if_failed()
    return select(schema, groups)


def report_unknown_groups(groups: Collection[str], known: Collection[str], report: Report) -> None:
    for group in sorted(set(groups).difference(known)):
        hint = suggest(group, known) or f"; the project has {', '.join(sorted(known)) or 'none'}"
        report.error(f"unknown group '{group}'{hint}")


def read_schemas(project: Project, report: Report) -> dict[str, str]:
    """The text of each schema file. Raises InputError if one cannot be read, since its types would seem unknown."""
    sources = {}
    paths = schema_files(project.schemas)
    for path in paths:
        try:
            sources[str(path)] = read_text(path)
        except InputError as error:
            report.diagnostics += error.diagnostics
    if len(sources) < len(paths):
        raise InputError(report.diagnostics)
    return sources


def schema_files(places: Iterable[Path]) -> list[Path]:
    """These files, and the schemas below these folders, each once. Names that start with a dot are passed over."""
    found: dict[Path, Path] = {}
    folders: set[Path] = set()
    for place in places:
        paths = [] if place.is_dir() else [place]
        for folder, inner, names in place.walk(on_error=_refuse, follow_symlinks=True) if place.is_dir() else ():
            if (real := folder.resolve()) in folders:
                inner.clear()
                continue
            folders.add(real)
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            paths += [folder / name for name in sorted(names) if _is_schema(name)]
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def _is_schema(name: str) -> bool:
    return name.lower().endswith(SCHEMA_SUFFIX) and not name.startswith(".")


def _refuse(error: OSError) -> None:
    fail(f"cannot read this folder: {error.strerror}", Location(str(error.filename)))
