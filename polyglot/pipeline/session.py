"""A builder that stays alive, and reads again only what it is told has changed."""

import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, InputError, Report
from polyglot.pipeline.building import BuildResult, Packages, build_from, check
from polyglot.project.loading import load_project, load_schema
from polyglot.project.settings import Project
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.reading import Sources, read_sources
from polyglot.sources.unsaved import UNSAVED, absolute
from polyglot.sources.values import Converter


class Outcome(Struct, frozen=True):
    result: BuildResult | None
    """After a failure, the last good one for the same groups and configuration, if there was one."""
    diagnostics: tuple[Diagnostic, ...]
    failed: bool


class Session:
    """One project. Any thread may call it; calls take turns."""

    def __init__(self, project: Path | str, *, packages: Packages | None = None, allow_stale: bool = False) -> None:
        self._place = Path(project)
        self._packages = packages
        self._allow_stale = allow_stale
        self._lock = threading.RLock()
        self._unsaved: dict[str, bytes | None] = {}
        self._read: tuple[Project, Converter, Sources] | None = None
        self._good: dict[tuple[frozenset[str], str], BuildResult] = {}
        self.revision = 0
        """Grows with each change that the session is told of."""

    def changed(self, files: Iterable[Path | str]) -> None:
        """These files or folders were changed, added or deleted on the disk."""
        with self._lock:
            self._read = None
            self.revision += 1

    def override(self, file: Path | str, content: bytes | None) -> None:
        """From now on an object file or table has this content, whatever is on the disk. None deletes it."""
        with self._lock:
            self._unsaved[absolute(file)] = content
            self.changed([file])

    def revert(self, file: Path | str) -> None:
        """Undoes `override`."""
        with self._lock:
            self._unsaved.pop(absolute(file), None)
            self.changed([file])

    def project(self) -> Project:
        """Raises `InputError` while the settings are wrong."""
        return load_project(self._place)

    def watched(self) -> list[Path]:
        """The existing folders to watch, with all below them."""
        return [self._place if self._place.is_dir() else self._place.parent]

    def graph(self) -> LinkedGraph:
        """Every object as it is written, before build steps. Raises `InputError` while settings or schema are wrong."""
        with self._turn():
            return LinkedGraph(*self._sources(Report())[1:])

    def build(self, groups: Collection[str] = (), config: str = "Default") -> Outcome:
        """The packages for one audience. It writes no file."""
        audience, report = (frozenset(groups), config), Report()
        with self._turn():
            try:
                self._good[audience] = result = build_from(
                    *self._sources(report),
                    report,
                    packages=self._packages,
                    groups=groups,
                    allow_stale=self._allow_stale,
                )
            except InputError as error:
                return Outcome(self._good.get(audience), error.diagnostics, failed=True)
        return Outcome(result, result.warnings, failed=False)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What `check` finds in the whole project."""
        with self._turn():
            try:
                return check(self._place, allow_stale=self._allow_stale)
            except InputError as error:
                return error.diagnostics

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock, UNSAVED.set(self._unsaved):
            yield

    def _sources(self, report: Report) -> tuple[Project, Converter, Sources]:
        if self._read is None:
            project = self.project()
            converter = Converter(load_schema(project, report))
            self._read = project, converter, read_sources(project, converter, report, allow_stale=self._allow_stale)
        return self._read
