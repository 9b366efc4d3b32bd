"""Generates, builds and compiles a project, and compares what every language reads with what went in."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from polyglot import ir
from polyglot.conformance.comparison import Comparison, room_for_readings
from polyglot.conformance.model.protocol import SCRIPTS
from polyglot.conformance.plain_sources import PlainSources
from polyglot.conformance.questions import SAMPLE
from polyglot.conformance.readings import Readings, dataset_readings
from polyglot.conformance.report import ConformReport, Outcome
from polyglot.conformance.updates import examine_released, patch_round_trip
from polyglot.conformance.witness import Load, Witness
from polyglot.conformance.witnesses import LANGUAGES, check_languages, compiled_pairs, compiled_witnesses
from polyglot.diagnostics import Location, fail
from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from polyglot.pipeline.options import DEFAULT_CONFIG
from polyglot.pipeline.results import BuildResult
from polyglot.project.loading import load_project, load_schema
from polyglot.project.settings import Project
from polyglot.targets.rendering import Job
lazy from polyglot.conformance.csharp.witness import SAMPLE as BRIDGE_SAMPLE
lazy from polyglot.conformance.damage import damaged_copies
lazy from polyglot.conformance.model import comparison as model
lazy from polyglot.conformance.reference import ReferenceDecoder
lazy from polyglot.conformance.vectors import Vectors
lazy from polyglot.targets.python import load

REFERENCE_SAMPLE = 2000
"""The reference decoder reads all of a package with at most this many objects, and a sample of a larger one."""


def conform(
    project: Project | Path | str,
    *,
    packages: Mapping[str, Sequence[str]] | None = None,
    groups: Collection[str] = (),
    config: str = DEFAULT_CONFIG,
    allow_stale: bool = False,
    languages: Iterable[str] = LANGUAGES,
    generated: Path | str | None = None,
    vectors: Path | str | None = None,
    released: Iterable[Path | str] = (),
    seed: int = 0,
    scripts: int = SCRIPTS,
) -> ConformReport:
    """Disagreements are in the report. Wrong input, a missing toolchain or a compile error raises `InputError`.

    `generated` is the output of an earlier `generate`, to be tried in place of fresh code.
    `vectors` is a folder that gets the packages and their expected values, if all readers agree.
    `released` are earlier builds of the packages, to be read as they are and with a patch to today's.
    `scripts` is how many random scripts to play on a model. With 0, saves are not compared either.
    """
    languages = tuple(dict.fromkeys(languages))
    check_languages(languages)
    _require("construct", *(["pythonnet"] if "csharp" in languages else []))
    if not isinstance(project, Project):
        project = load_project(Path(project))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="polyglot-", ignore_cleanup_errors=True)))
        built = build(
            project, scratch / "packages", packages=packages, groups=groups, config=config, allow_stale=allow_stale
        )
        earlier = [(Path(file), _successor(Path(file), built)) for file in released]
        if generated is None:
            generated = scratch
            generate(project, generated, languages=languages, groups=groups)
        job = Job(name=project.name, schema=built.schema)
        code = Path(generated).absolute()
        if scripts:
            pairs = stack.enter_context(compiled_pairs(job, code, languages))
            witnesses, players = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        else:
            witnesses, players = stack.enter_context(compiled_witnesses(job, code, languages)), []
        stack.enter_context(room_for_readings())
        export = None if vectors is None else Vectors(built.schema)
        whole, is_everything = load_schema(project), not (packages or project.packages)
        outcomes: list[Outcome] = []
        for name, file in built.files.items():
            needed = _dependencies(built, name)
            linked = Load(file, dependencies=[built.files[one] for one in needed])
            expected = {
                path: reading
                for one in (*needed, name)
                for path, reading in dataset_readings(built.schema, built.datasets[one]).items()
            }
            sources = PlainSources(
                project, whole, built.schema, expected, is_everything=is_everything, stepped=built.stepped
            )
            outcome = _examine(
                built.schema, witnesses, linked, expected, sources.objects, seed, None if needed else export
            )
            outcome.notes.append(f"source files: {sources.fields:,} of {outcome.fields:,} fields read a second way")
            patch_round_trip(built.schema, witnesses, linked, outcome)
            if players and not needed:
                model.compare(players, load(job), file.read_bytes(), seed, outcome, 0 if outcomes else scripts)
            outcomes.append(outcome)
            for old in (old for old, successor in earlier if successor == name):
                outcomes += examine_released(built.schema, witnesses, old, linked, expected, seed)
    report = ConformReport(languages, outcomes, built.warnings)
    if export and vectors is not None and report.ok:
        export.write(Path(vectors))
    return report


def _require(*modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        fail(f"conform needs {' and '.join(missing)}; install Polyglot with its extra, as polyglot-schema[conform]")


def _successor(released: Path, built: BuildResult) -> str:
    """The package that a file is an earlier build of."""
    if len(built.files) == 1:
        return next(iter(built.files))
    if released.stem not in built.files:
        names = ", ".join(file.name for file in built.files.values())
        fail(
            f"cannot tell which package this is an earlier build of; name it as one of {names}", Location(str(released))
        )
    return released.stem


def _dependencies(built: BuildResult, name: str) -> list[str]:
    """The packages that it points into, and those that they point into."""
    found = [name]
    for package in found:
        found += sorted({one.package for one in built.datasets[package].imports}.difference(found))
    return found[1:]


def _examine(
    schema: ir.Schema,
    witnesses: Sequence[Witness],
    linked: Load,
    expected: Readings,
    sources: Readings,
    seed: int,
    export: Vectors | None,
) -> Outcome:
    file = linked.package
    package = file.read_bytes()
    comparison = Comparison(schema, witnesses, linked, expected)
    outcome = comparison.outcome
    comparison.judge(file.name, linked, "ok")
    reference = {"reference decoder": lambda: ReferenceDecoder(schema, package).read(REFERENCE_SAMPLE, Random(seed))}
    comparison.read_objects(None if linked.dependencies else reference, sources)
    cases = comparison.questions(seed)
    comparison.ask(cases)
    if len(expected) > SAMPLE:
        outcome.notes.append(f"questions: up to {SAMPLE} paths of each type and keys of each index, by seed {seed}")
    if linked.dependencies:
        names = ", ".join(one.name for one in linked.dependencies)
        outcome.notes.append(f"linked with {names}, and so without the reference decoder, saves or vectors")
    elif len(expected) > REFERENCE_SAMPLE:
        outcome.notes.append(f"reference decoder: a sample of up to {REFERENCE_SAMPLE:,} objects, by seed {seed}")
    if any(witness.language == "csharp" for witness in witnesses):
        outcome.notes.append(
            f"csharp: all read inside .NET, up to {BRIDGE_SAMPLE} of each type again through pythonnet"
        )
    if export:
        export.add_valid(file.name, package, comparison.expected_in_order(), cases)
    for damaged in damaged_copies(schema, package):
        copy = file.with_suffix(f".{damaged.name}.pkg")
        copy.write_bytes(damaged.content)
        comparison.judge(copy.name, Load(copy), damaged.reason)
        copy.unlink()
        outcome.damaged_copies += 1
        if export:
            export.add_invalid(copy.name, damaged.content, damaged.reason)
    return outcome
