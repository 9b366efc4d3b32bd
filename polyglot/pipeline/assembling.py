"""From sources that have been read to packages: link, run build steps, select, judge, extract and write."""

import numpy as np
from msgspec.structs import replace

from polyglot.diagnostics import Diagnostic, InputError, suggest
from polyglot.packing.dependencies import Holdings
from polyglot.packing.extracting import extract
from polyglot.packing.selecting import Audience
from polyglot.pipeline.declaring import Specs, dependencies, package_specs
from polyglot.pipeline.groups import declared_groups
from polyglot.pipeline.inputs import Inputs
from polyglot.pipeline.options import Options
from polyglot.pipeline.results import BuildResult, Reliance
from polyglot.project.loading import report_unknown_groups
from polyglot.runtime.errors import PackageError
from polyglot.runtime.writer import write_package
from polyglot.sources.checks import check_values
from polyglot.sources.graph import Finding, Mask
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.parenthood import check_parenthood
from polyglot.sources.resources import check_resources
lazy from polyglot.pipeline.plugins import Registration, load_plugins
lazy from polyglot.pipeline.rules import run_rules
lazy from polyglot.pipeline.steps.stepping import Stepping
lazy from polyglot.sources.translations.applying import check_translations, translate
lazy from polyglot.sources.translations.catalog import catalog_path


class Assembly:
    """One build or one check. Each raises `InputError` with every error. It does not change its inputs."""

    def __init__(self, inputs: Inputs, options: Options) -> None:
        self._project = project = inputs.project
        self._options = options
        self._written = graph = inputs.graph
        self._report = report = inputs.report()
        known = graph.groups | declared_groups(project, graph.schema)
        report_unknown_groups(options.groups, known, report)
        self._groups = known & options.groups
        if options.config not in project.configs:
            hint = suggest(options.config, project.configs) or f"; the project has {', '.join(project.configs)}"
            report.error(f"unknown configuration '{options.config}'{hint}")
            self._finish()
        self._plugins = load_plugins(project, graph.schema, report) if project.plugins else None
        self._specs: Specs = package_specs(project, options.packages, self._registered("packages"), graph, report)
        self._depends = dependencies(self._specs, report)
        self.reliance = Reliance(
            files={str(table.file) for table in project.tables},
            everything=bool(self._registered("rule") or self._registered("packages")),
        )

    def build(self) -> BuildResult:
        project, options, report, graph = self._project, self._options, self._report, self._written
        audience = Audience(graph, self._groups)
        if stepping := self._stepping(options.config):
            graph = stepping.run_for(audience, self._specs.values())
            audience = Audience(graph, self._groups)
        holdings = self._select(audience)
        judged = holdings.everything
        findings = audience.check(judged) + check_resources(
            project, graph, audience.schema, judged, self.reliance.files
        )
        self._judge(graph, judged, findings)
        if options.locale and (catalog := catalog_path(project, options.locale)).is_file():
            check_translations(graph, audience.schema, judged, catalog, report)
        self._finish()

        datasets, built = {}, {}
        for done, (name, spec) in enumerate(self._specs.items()):
            options.progress(f"Packing {name}", done, len(self._specs))
            dataset = extract(graph, audience.schema, holdings.held[name], project.resources, holdings.lent_to(name))
            if options.locale:
                dataset = translate(project, audience.schema, dataset, options.locale, report)
                self.reliance.files.add(str(catalog_path(project, options.locale)))
            datasets[name] = dataset
            try:
                built[name] = write_package(audience.schema, dataset)
            except PackageError as error:
                report.error(f"cannot build the package '{name}': {error}", spec.location if spec else None)
        return BuildResult(
            buffers=built,
            warnings=self._finish(),
            schema=audience.schema,
            datasets=datasets,
            specs=self._specs,
            depends=self._depends,
            stepped=frozenset(graph.stepped),
        )

    def check(self) -> tuple[Diagnostic, ...]:
        """Returns the warnings."""
        project, graph = self._project, self._written
        every_group = graph.groups.union(graph.schema.groups)
        for config in project.configs if self._registered("step") else project.configs[:1]:
            if stepping := self._stepping(config):
                graph = stepping.run_everywhere()
            everything = np.ones(len(graph), bool)
            findings = check_resources(project, graph, graph.schema, everything, self.reliance.files)
            for groups in dict.fromkeys([frozenset[str](), self._groups, every_group]):
                audience = Audience(graph, groups)
                findings += audience.check(self._select(audience).everything)
            self._judge(graph, everything, findings)
            for catalog in sorted(project.locales.glob("[!.]*.po")):
                check_translations(graph, graph.schema, everything, catalog, self._report)
        return self._finish()

    def _registered(self, kind: str) -> list[Registration]:
        return self._plugins.of_kind(kind) if self._plugins else []

    def _stepping(self, config: str) -> Stepping | None:
        if not (self._plugins and self._registered("step")):
            return None
        options = replace(self._options, config=config)
        return Stepping(self._project, self._plugins, self._written, options, self._report, self.reliance.paths)

    def _select(self, audience: Audience) -> Holdings:
        reached = {name: audience.select(name, spec, self._report) for name, spec in self._specs.items()}
        holdings = Holdings(audience.graph, reached, self._depends)
        for name, message in holdings.clashes():
            self._report.error(message, getattr(self._specs[name], "location", None))
        return holdings

    def _judge(self, graph: LinkedGraph, judged: Mask, findings: list[Finding]) -> None:
        """Reports the findings, and all that the schema's checks and the project's rules find, for judged objects."""
        allow_stale = self._options.allow_stale
        if allow_stale:
            graph.accept_stale()
        found = graph.findings + check_values(graph) + check_parenthood(graph) + findings
        shown = judged.copy()
        shown[list(graph.needed)] = True
        if rules := self._registered("rule"):
            shown[run_rules(rules, graph, judged, self._report)] = True
        if any(shown[number] for number in graph.unknown_keys):
            # The key that was not found may be that of an object that could not be read.
            shown[graph.count :] = True
        self._report.diagnostics += graph.diagnostics(found, shown, allow_stale=allow_stale)

    def _finish(self) -> tuple[Diagnostic, ...]:
        """Raises if there are errors. Each diagnostic comes once, and those of a file in the order of its lines."""
        files: dict[str, int] = {}

        def order(diagnostic: Diagnostic) -> tuple[int, int, int]:
            place = diagnostic.location
            return (files.setdefault(place.file, len(files)), place.line, place.column) if place else (-1, 0, 0)

        diagnostics = tuple(sorted(dict.fromkeys(self._report.diagnostics), key=order))
        if self._report.failed:
            raise InputError(diagnostics)
        return diagnostics
