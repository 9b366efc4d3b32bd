"""A builder that stays alive, and reads again only what it is told has changed."""

import threading
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from polyglot.diagnostics import Diagnostic, InputError, Location, Report
from polyglot.pipeline.assembling import Assembly
from polyglot.pipeline.cache import CacheChoice, open_cache
from polyglot.pipeline.changes import Changes, watched_folders
from polyglot.pipeline.inputs import Inputs
from polyglot.pipeline.options import DEFAULT_CONFIG, Options, Packages
from polyglot.pipeline.results import BuildResult, Reliance
from polyglot.project.loading import load_project, load_schema
from polyglot.project.settings import Project
from polyglot.sources.edits import Retuned
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.listing import is_present
from polyglot.sources.shares import ObjectFiles
from polyglot.sources.stamps import UNKNOWN, Listing, scan
from polyglot.sources.values import Converter
from polyglot.unsaved import UNSAVED, absolute

_CHECK = "check"


class Outcome(Struct, frozen=True):
    result: BuildResult | None
    """After a failure, the last good one for the same groups, configuration and locale, if there was one."""
    diagnostics: tuple[Diagnostic, ...]
    failed: bool


class _Kept(Struct):
    """An outcome that still stands, but for the new numbers of some objects."""

    outcome: Outcome
    reliance: Reliance
    retuned: dict[str, Retuned] = {}


class Session:
    """One project. Any thread may call it; calls take turns."""

    def __init__(
        self,
        project: Path | str,
        *,
        packages: Packages | None = None,
        allow_stale: bool = False,
        cache: CacheChoice = True,
        scheduler: str | None = None,
    ) -> None:
        self._place = Path(project)
        self._options = Options(
            packages=packages, allow_stale=allow_stale, cache=open_cache(cache), scheduler=scheduler
        )
        self._lock = threading.RLock()
        self._unsaved: dict[str, bytes | None] = {}
        self._inputs: Inputs | None = None
        self._changes: Changes | None = None
        self._kept: dict[str, _Kept] = {}
        self._good: dict[str, BuildResult] = {}
        self._watched = [self._place.parent if self._place.is_file() else self._place]
        self.revision = 0
        """Grows with each change that may matter."""

    def changed(self, files: Iterable[Path | str]) -> None:
        """These files or folders were changed, added or deleted on the disk."""
        with self._turn():
            for file in files:
                if self._changes is None or self._changes.note(Path(absolute(file))):
                    self.revision += 1
            if self._changes and self._changes.needs_reload:
                self._inputs = self._changes = None

    def override(self, file: Path | str, content: bytes | None) -> None:
        """From now on an object file, a table or the settings have this content, whatever is on the disk.

        None deletes the file.
        """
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
        with self._turn():
            return self._inputs.project if self._inputs else load_project(self._place)

    def watched(self) -> list[Path]:
        """The existing folders to watch, with all below them."""
        with self._lock, suppress(InputError):
            self._watched = watched_folders(self.project())
        return self._watched

    def graph(self) -> LinkedGraph:
        """Every object as it is written, before build steps. Raises `InputError` while settings or schema are wrong."""
        with self._turn():
            return self._current().graph

    def build(
        self, groups: Collection[str] = (), config: str = DEFAULT_CONFIG, *, locale: str | None = None
    ) -> Outcome:
        """The packages for one audience. It writes no file."""
        options = replace(self._options, groups=frozenset(groups), config=config, locale=locale)
        with self._turn():
            outcome = self._outcome(options.summary, options)
            if outcome.result is None:
                return replace(outcome, result=self._good.get(options.summary))
            self._good[options.summary] = outcome.result
            return outcome

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What `check` finds in the whole project."""
        with self._turn():
            return self._outcome(_CHECK, self._options).diagnostics

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock, UNSAVED.set(self._unsaved):
            yield

    def _outcome(self, key: str, options: Options) -> Outcome:
        reliance = Reliance(everything=True)
        try:
            inputs, kept = self._current(), self._kept.pop(key, None)
            if kept and kept.reliance.allows(kept.retuned, kept.outcome.diagnostics, inputs.project.objects):
                result, reliance = kept.outcome.result, kept.reliance
                outcome = replace(kept.outcome, result=result and result.retuned(kept.retuned))
            else:
                assembly = Assembly(inputs, options)
                result = None if key == _CHECK else assembly.build()
                outcome = Outcome(result, result.warnings if result else assembly.check(), failed=False)
                reliance = assembly.reliance
        except InputError as error:
            outcome = Outcome(None, error.diagnostics, failed=True)
            # A cluster may be back without any file having changed.
            if options.scheduler:
                return outcome
        except OSError as error:
            place = Location(str(error.filename)) if error.filename else None
            return Outcome(None, (Diagnostic("error", error.strerror or str(error), place),), failed=True)
        self._kept[key] = _Kept(outcome, reliance)
        return outcome

    def _current(self) -> Inputs:
        if self._inputs is None or self._changes is None:
            self._kept.clear()
            project, report = load_project(self._place), Report()
            converter = Converter(load_schema(project, report))
            files = ObjectFiles(converter, project.objects, _scan(project))
            self._inputs = Inputs(project, converter, files, report.diagnostics, self._options)
            self._changes = Changes(project, files)
        inputs, pending = self._inputs, self._changes.take()
        for index in pending.tables:
            inputs.update_table(index)
        retuned: Mapping[str, Retuned] | None = {}
        if pending.names or pending.rescan:
            before = inputs.files.listing
            listing = _scan(inputs.project) if pending.rescan else _with_names(before, inputs.project, pending.names)
            changed = before.changes_to(listing) if pending.rescan else set()
            retuned = inputs.update_files(listing, changed | pending.names)
        if retuned is None or pending.tables or pending.others:
            self._kept.clear()
        for kept in self._kept.values():
            kept.retuned |= retuned or {}
        return inputs


def _scan(project: Project) -> Listing:
    return scan(project.objects, [table.file for table in project.tables])


def _with_names(listing: Listing, project: Project, changed: Collection[str]) -> Listing:
    """The listing after these files were changed, added or deleted."""
    names, stamps = listing.names.copy(), array("q", listing.stamps)
    for name in changed:
        at = bisect_left(names, name)
        end = at + (names[at : at + 1] == [name])
        is_there = is_present(project.objects / name)
        names[at:end], stamps[at:end] = [name] * is_there, array("q", [UNKNOWN] * is_there)
    return replace(listing, names=names, stamps=stamps)
