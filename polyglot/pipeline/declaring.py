"""Which packages a build makes: those of the call, or else those of the settings and of the project's Python."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from polyglot.diagnostics import Location, Report, suggest
from polyglot.pipeline.options import Packages
from polyglot.project.names import file_name_fault
from polyglot.project.settings import PackageSpec, Project
lazy from polyglot.pipeline.inspecting import SpoiledError
lazy from polyglot.pipeline.plugins import Registration, failure, registrar
lazy from polyglot.pipeline.rules import RuleContext
lazy from polyglot.sources.linking import LinkedGraph

DEFAULT_PACKAGE = "main"

type Specs = dict[str, PackageSpec | None]
"""None stands for everything."""


def packages[F: Callable[[RuleContext], Packages]](function: F) -> F:
    """Makes a function `(context)` declare packages. It returns each name, with its roots or its `PackageSpec`."""
    register: Callable[[F], F] = registrar("packages", "")
    return register(function)


def package_specs(
    project: Project, given: Packages | None, declaring: Sequence[Registration], graph: LinkedGraph, report: Report
) -> Specs:
    entries = [(name, _spec(roots, None)) for name, roots in (given or project.packages).items()]
    for registration in () if given else declaring:
        entries += _declared(registration, graph, report)
    specs: Specs = {}
    folded: dict[str, str] = {}
    for name, spec in entries:
        if fault := file_name_fault(name):
            report.error(fault, spec.location)
        elif name in specs:
            report.error(f"the package '{name}' is declared twice", spec.location)
        elif (other := folded.setdefault(name.casefold(), name)) != name:
            report.error(f"the packages '{other}' and '{name}' would be one file on Windows", spec.location)
        specs[name] = spec
    return specs or {DEFAULT_PACKAGE: None}


def _spec(roots: Sequence[str] | PackageSpec, location: Location | None) -> PackageSpec:
    spec = roots if isinstance(roots, PackageSpec) else PackageSpec(roots=roots)  # type: ignore[arg-type]
    return replace(spec, roots=_names(spec.roots), depends=_names(spec.depends), location=spec.location or location)


def _names(given: Sequence[str]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(name, str) for name in names):
        raise TypeError("roots and dependencies are given by name, as context.path_of gives for an object")
    return names


def _declared(registration: Registration, graph: LinkedGraph, report: Report) -> list[tuple[str, PackageSpec]]:
    try:
        found = registration.function(RuleContext(graph, report))
        if not (isinstance(found, Mapping) and all(isinstance(name, str) for name in found)):
            raise TypeError("it must return a dict from each package's name to its roots")
        return [(name, _spec(roots, registration.location)) for name, roots in found.items()]
    except SpoiledError as error:
        message = f"'{registration.name}' read a wrong value of '{graph.path_of(error.args[0])}'; check shows it"
        report.error(message, registration.location)
    except (Exception, SystemExit) as error:
        report.diagnostics.append(failure(f"'{registration.name}' failed", error, registration.location))
    return []


def dependencies(specs: Specs, report: Report) -> dict[str, tuple[str, ...]]:
    """For each package, its dependencies and theirs. Both keys and values have a package after all that it needs."""
    direct: dict[str, list[str]] = {}
    for name, spec in specs.items():
        direct[name] = [needed for needed in spec.depends if needed in specs] if spec else []
        for unknown in [needed for needed in spec.depends if needed not in specs] if spec else []:
            message = f"the package '{name}' depends on an unknown package '{unknown}'{suggest(unknown, specs)}"
            report.error(message, spec.location if spec else None)
    try:
        order = list(TopologicalSorter(direct).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        report.error(f"a package depends on itself ({' -> '.join(cycle)})", getattr(specs[cycle[0]], "location", None))
        return dict.fromkeys(specs, ())
    found: dict[str, tuple[str, ...]] = {}
    for name in order:
        found[name] = tuple(dict.fromkeys(one for needed in direct[name] for one in (*found[needed], needed)))
    return found
