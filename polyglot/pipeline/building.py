"""Builds a project's packages, or only checks it, starting from what earlier builds left in the cache.

Most imports are lazy, so that the object files can be listed while NumPy loads.
"""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from polyglot.collector import without_collection
from polyglot.diagnostics import Diagnostic, Report
from polyglot.pipeline.cache import CacheChoice, open_cache
from polyglot.pipeline.options import DEFAULT_CONFIG, Options, Packages
from polyglot.project.loading import load_project, load_schema
from polyglot.project.settings import Project
from polyglot.sources.parallel import Progress, meanwhile, no_progress
from polyglot.sources.stamps import scan
lazy from polyglot.pipeline import snapshots
lazy from polyglot.pipeline.assembling import Assembly
lazy from polyglot.pipeline.inputs import Inputs
lazy from polyglot.pipeline.publishing import publish
lazy from polyglot.pipeline.results import BuildResult, Reliance
lazy from polyglot.sources.shares import ObjectFiles
lazy from polyglot.sources.values import Converter


def build(
    project: Path | str | Project,
    out: Path | str | None = None,
    *,
    packages: Packages | None = None,
    groups: Collection[str] = (),
    config: str = DEFAULT_CONFIG,
    allow_stale: bool = False,
    locale: str | None = None,
    patch_from: Path | str | None = None,
    cache: CacheChoice = True,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> BuildResult:
    """Builds the project's packages, or `packages` in their place, and writes them to `out` if it is given.

    `patch_from` is a released package or a folder of them. `cache` is a folder, or False for none. `scheduler` is the
    address of a Dask cluster for the build steps.
    Raises `InputError` with every error in what the packages reach. Nothing is written then.
    """
    if patch_from is not None and out is None:
        raise ValueError("patch_from needs an output folder")
    options = Options(
        packages=packages,
        groups=frozenset(groups),
        config=config,
        locale=locale,
        allow_stale=allow_stale,
        cache=open_cache(cache),
        scheduler=scheduler,
        progress=progress,
    )
    with _roomy_memory():
        run = _Run(project, options)
        revived = run.revive()
        with run.remembering(is_revived=revived is not None):
            if revived:
                result, reliance = revived
            else:
                assembly = Assembly(run.inputs, options)
                result, reliance = assembly.build(), assembly.reliance
            if out is None:
                return result
            published = publish(result, Path(out), locale, None if patch_from is None else Path(patch_from))
            run.note(result, published, reliance)
            return published


def check(
    project: Path | str | Project,
    *,
    groups: Collection[str] = (),
    allow_stale: bool = False,
    cache: CacheChoice = True,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> tuple[Diagnostic, ...]:
    """Judges every object of every group, and returns the warnings. Raises `InputError` with all errors.

    It runs all build steps, in each configuration, and tries the packages with no group, all groups, and `groups`.
    """
    options = Options(
        groups=frozenset(groups),
        allow_stale=allow_stale,
        cache=open_cache(cache),
        scheduler=scheduler,
        progress=progress,
    )
    with _roomy_memory():
        run = _Run(project, options)
        with run.remembering():
            return Assembly(run.inputs, options).check()


class _Run:
    """One command's inputs, taken from the cache as far as they are unchanged, and put back afterwards."""

    def __init__(self, source: Path | str | Project, options: Options) -> None:
        self._options = options
        self._started = time.time_ns()
        self._last: snapshots.LastBuild | None = None
        project, report = source if isinstance(source, Project) else load_project(source), Report()
        tables = [table.file for table in project.tables]
        listing_files = partial(scan, project.objects, tables, stamped=options.cache is not None)
        with meanwhile(listing_files, worthwhile="numpy" not in sys.modules and project.objects.is_dir()) as listed:
            converter = Converter(load_schema(project, report))
            # The first use of this module imports the rest, while there is time.
            fewest = snapshots.FEWEST_FILES
            listing = listed()
        self._snapshot = None
        if options.cache and len(listing.names) >= fewest and not listing.diagnostics:
            self._snapshot = snapshots.Snapshot(options.cache, project, converter)
        earlier = self._snapshot and self._snapshot.files()
        files = earlier or ObjectFiles(converter, project.objects, listing)
        self.inputs = Inputs(project, converter, files, report.diagnostics, options)
        self._retuned = self.inputs.update_files(listing, earlier.listing.changes_to(listing)) if earlier else None

    def revive(self) -> tuple[BuildResult, Reliance] | None:
        if self._snapshot is None or self._retuned is None:
            return None
        return self._snapshot.revive(self.inputs, self._options, self._retuned, self._started)

    @contextmanager
    def remembering(self, *, is_revived: bool = False) -> Iterator[None]:
        """What was read is kept even if the build fails, so that the next try is quick."""
        if (snapshot := self._snapshot) is None:
            yield
            return
        files = self.inputs.files
        is_much = not is_revived and files.shares.count(None) > 2
        if not is_revived:
            files.read(self._options.progress)
        with meanwhile(partial(snapshot.store_shares, files), worthwhile=is_much) as stored:
            try:
                yield
            finally:
                snapshot.save(files, stored(), self._last)

    def note(self, result: BuildResult, published: BuildResult, reliance: Reliance) -> None:
        if self._snapshot:
            self._last = snapshots.last_build(
                self.inputs, self._options, result, published.files, sorted(reliance.files), self._started
            )


@contextmanager
def _roomy_memory() -> Iterator[None]:
    # Once glibc has freed a block of this size, it reuses smaller ones instead of asking the system for fresh pages.
    bytes(30 << 20)
    with without_collection():
        yield
