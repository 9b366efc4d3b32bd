"""Builds a project's packages, or only checks it.

The stages can be called one by one: `read_sources`, `LinkedGraph`, `Audience.select`, `judge`, `extract` and
`write_package`. `build_from` runs all but the first, so that a caller who keeps `Sources` reads only what changed.
"""

import gc
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Diagnostic, InputError, Report
from polyglot.files import write_files
from polyglot.packing.extracting import extract
from polyglot.packing.selecting import Audience
from polyglot.pipeline.groups import declared_groups
from polyglot.pipeline.plugins import load_plugins
from polyglot.project.loading import load_project, load_schema, report_unknown_groups
from polyglot.project.names import file_name_fault
from polyglot.project.settings import PackageSpec, Project
from polyglot.runtime.columns import Dataset
from polyglot.runtime.errors import PackageError
from polyglot.runtime.writer import write_package
from polyglot.sources.checks import check_values
from polyglot.sources.graph import Finding, Mask
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.parallel import Progress, no_progress
from polyglot.sources.parenthood import check_parenthood
from polyglot.sources.reading import Sources, read_sources
from polyglot.sources.resources import check_resources
from polyglot.sources.values import Converter
lazy from polyglot.pipeline.rules import run_rules
lazy from polyglot.sources.translations.applying import translate

DEFAULT_PACKAGE = "main"

type Packages = Mapping[str, Sequence[str] | PackageSpec]
"""Each package's name, and its roots."""


class BuildResult(Struct, frozen=True, kw_only=True, dict=True):
    buffers: Mapping[str, bytearray]
    """Each package, by its name."""
    files: Mapping[str, Path]
    """Where each package is, if an output folder was given."""
    warnings: tuple[Diagnostic, ...]
    schema: ir.Schema
    """The run-time schema."""
    datasets: Mapping[str, Dataset]
    """What each package holds, as columns."""

    @cached_property
    def packages(self) -> Mapping[str, bytes]:
        """Copies of `buffers` that cannot change."""
        return {name: bytes(buffer) for name, buffer in self.buffers.items()}


def build(
    project: Path | str | Project,
    out: Path | str | None = None,
    *,
    packages: Packages | None = None,
    groups: Collection[str] = (),
    allow_stale: bool = False,
    locale: str | None = None,
    progress: Progress = no_progress,
) -> BuildResult:
    """Builds the project's packages, or `packages` in their place, and writes them to `out` if it is given.

    Raises `InputError` with every error in what the packages reach. Nothing is written then.
    """
    report = Report()
    with _roomy_memory():
        project, converter, sources = _read(project, report, allow_stale, progress)
        return build_from(
            project,
            converter,
            sources,
            report,
            out=out,
            packages=packages,
            groups=groups,
            allow_stale=allow_stale,
            locale=locale,
            progress=progress,
        )


def build_from(
    project: Project,
    converter: Converter,
    sources: Sources,
    report: Report,
    *,
    out: Path | str | None = None,
    packages: Packages | None = None,
    groups: Collection[str] = (),
    allow_stale: bool = False,
    locale: str | None = None,
    progress: Progress = no_progress,
) -> BuildResult:
    """As `build`, from sources that have been read. It does not change them."""
    progress("Linking and checking", 0, 1)
    graph = _link(converter, sources, report)
    audience = Audience(graph, _known_groups(project, graph, groups, report))
    specs = package_specs(project, packages, report)
    selections = {name: audience.select(name, spec, report) for name, spec in specs.items()}
    judged = np.logical_or.reduce(list(selections.values()))
    findings = audience.check(judged) + check_resources(project, graph, audience.schema, judged)
    judge(project, graph, judged, findings, report, allow_stale=allow_stale)
    _finish(report)

    datasets, built = {}, {}
    for done, (name, selected) in enumerate(selections.items()):
        progress(f"Packing {name}", done, len(selections))
        dataset = extract(graph, audience.schema, selected, project.resources)
        datasets[name] = translate(project, audience.schema, dataset, locale, report) if locale else dataset
        try:
            built[name] = write_package(audience.schema, datasets[name])
        except PackageError as error:
            report.error(f"cannot build the package '{name}': {error}", getattr(specs[name], "location", None))
    warnings = _finish(report)
    files = {} if out is None else {name: Path(out, file_name(name, groups, locale)) for name in built}
    write_files({file: built[name] for name, file in files.items()})
    return BuildResult(buffers=built, files=files, warnings=warnings, schema=audience.schema, datasets=datasets)


def check(
    project: Path | str | Project,
    *,
    groups: Collection[str] = (),
    allow_stale: bool = False,
    progress: Progress = no_progress,
) -> tuple[Diagnostic, ...]:
    """Judges every object of every group, and returns the warnings. Raises `InputError` with all errors.

    It also tries the project's packages with no group, with all groups, and with `groups`.
    """
    report = Report()
    with _roomy_memory():
        project, converter, sources = _read(project, report, allow_stale, progress)
        progress("Linking and checking", 0, 1)
        graph = _link(converter, sources, report)
        everything = np.ones(len(graph), bool)
        findings = check_resources(project, graph, graph.schema, everything)
        every_group = graph.groups.union(graph.schema.groups)
        for chosen in dict.fromkeys([frozenset[str](), _known_groups(project, graph, groups, report), every_group]):
            audience = Audience(graph, chosen)
            selections = [audience.select(*package, report) for package in package_specs(project, None, report).items()]
            findings += audience.check(np.logical_or.reduce(selections))
        judge(project, graph, everything, findings, report, allow_stale=allow_stale)
    return _finish(report)


def judge(
    project: Project, graph: LinkedGraph, judged: Mask, findings: list[Finding], report: Report, *, allow_stale: bool
) -> None:
    """Reports the findings, and all that the schema's checks and the project's rules find, for the judged objects."""
    if allow_stale:
        graph.accept_stale()
    found = graph.findings + check_values(graph) + check_parenthood(graph) + findings
    shown = judged.copy()
    if registrations := load_plugins(project.plugins, report):
        shown[run_rules(registrations, graph, judged, report)] = True
    if any(judged[number] for number in graph.unknown_keys):
        # The key that was not found may be that of an object that could not be read.
        shown[graph.count :] = True
    report.diagnostics += graph.diagnostics(found, shown, allow_stale=allow_stale)


def package_specs(project: Project, packages: Packages | None, report: Report) -> dict[str, PackageSpec | None]:
    """None stands for everything."""
    specs: dict[str, PackageSpec | None] = {}
    folded: dict[str, str] = {}
    for name, spec in (packages or project.packages).items():
        if fault := file_name_fault(name):
            report.error(fault)
        elif folded.setdefault(name.casefold(), name) != name:
            report.error(f"the packages '{folded[name.casefold()]}' and '{name}' would be one file on Windows")
        roots = [spec] if isinstance(spec, str) else spec
        specs[name] = roots if isinstance(roots, PackageSpec) else PackageSpec(roots=tuple(roots))
    return specs or {DEFAULT_PACKAGE: None}


def file_name(package: str, groups: Collection[str] = (), locale: str | None = None) -> str:
    """Such as `main.pkg`, `main.server.pkg` or `main.server.de.pkg`."""
    return ".".join([package, *sorted(set(groups)), *filter(None, [locale]), "pkg"])


def _read(
    project: Path | str | Project, report: Report, allow_stale: bool, progress: Progress
) -> tuple[Project, Converter, Sources]:
    project = project if isinstance(project, Project) else load_project(project)
    converter = Converter(load_schema(project, report))
    return project, converter, read_sources(project, converter, report, allow_stale=allow_stale, progress=progress)


def _link(converter: Converter, sources: Sources, report: Report) -> LinkedGraph:
    for table in sources.tables:
        report.diagnostics += table.diagnostics
    return LinkedGraph(converter, sources)


def _known_groups(project: Project, graph: LinkedGraph, groups: Collection[str], report: Report) -> frozenset[str]:
    known = graph.groups | declared_groups(project, graph.schema)
    report_unknown_groups(groups, known, report)
    return known.intersection(groups)


def _finish(report: Report) -> tuple[Diagnostic, ...]:
    """Raises if there are errors. Each diagnostic comes once, and those of a file in the order of its lines."""
    files: dict[str, int] = {}

    def order(diagnostic: Diagnostic) -> tuple[int, int, int]:
        place = diagnostic.location
        return (files.setdefault(place.file, len(files)), place.line, place.column) if place else (-1, 0, 0)

    diagnostics = tuple(sorted(dict.fromkeys(report.diagnostics), key=order))
    if report.failed:
        raise InputError(diagnostics)
    return diagnostics


@contextmanager
def _roomy_memory() -> Iterator[None]:
    """A build makes millions of objects and no cycles among them, so the collector would only lose time."""
    # Once glibc has freed a block of this size, it reuses smaller ones instead of asking the system for fresh pages.
    bytes(30 << 20)
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
