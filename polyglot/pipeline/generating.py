"""Generates bindings for a project, and keeps the output folder in step with them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from polyglot import ir
from polyglot.collector import without_collection
from polyglot.diagnostics import Diagnostic, Location, Report, fail, suggest
from polyglot.files import has_content, write_files
from polyglot.pipeline.groups import known_groups
from polyglot.project.loading import load_project, load_schema, select_groups
from polyglot.project.settings import Project
from polyglot.resources import bundled
from polyglot.sources.parallel import map_jobs, no_progress
from polyglot.targets.rendering import Job
lazy from polyglot.pipeline.plugins import classes_name
lazy from polyglot.pipeline.steps.classes import class_sources
lazy from polyglot.targets import templated

LANGUAGES = ("python", "cpp", "csharp")
"""What is generated unless the caller chooses."""
TARGETS = (*LANGUAGES, "unity", "ir", "jsonschema", "markdown", "steps")
"""A project may have more."""
MANIFEST = ".polyglot-files"
"""In each target's folder, lists what we wrote there, so that only our own stale files are ever removed."""
_SMALL_SCHEMA = 150
"""Up to this many structs, the targets are quicker in one process."""


class GenerateResult(Struct, frozen=True):
    files: tuple[Path, ...]
    """All output, changed or not."""
    written: tuple[Path, ...]
    removed: tuple[Path, ...]
    warnings: tuple[Diagnostic, ...]


def generate(
    project: Project | Path | str,
    out: Path | str,
    *,
    languages: Iterable[str] = LANGUAGES,
    groups: Collection[str] = (),
    runtime: bool = True,
    check: bool = False,
) -> GenerateResult:
    """Writes `out/<language>/`. With `check` it writes nothing, and raises `InputError` if anything is stale."""
    report = Report()
    with without_collection():
        settings = project if isinstance(project, Project) else load_project(Path(project))
        whole = load_schema(settings, report)
        schema = select_groups(whole, groups, known_groups(settings, whole, groups))
        job = Job(name=settings.name, schema=schema, runtime=runtime)
        # The slowest target goes first.
        targets = sorted(set(languages), key=lambda name: (name != "csharp", name))
        worth_a_process = 1 if len(schema.structs) > _SMALL_SCHEMA else len(targets) + 1
        plan = partial(_plan, settings, job, whole, Path(out), check)
        plans = map_jobs(plan, targets, "Generating", no_progress, worth_a_process=worth_a_process)
    changed = {path: content for one in plans for path, content in one.changed.items()}
    stale = [path for one in plans for path in one.stale]
    if check:
        for path in changed:
            state = "out of date" if path.exists() else "missing"
            report.error(f"this generated file is {state}; run polyglot generate", Location(str(path)))
        for path in stale:
            report.error("this file is no longer generated; run polyglot generate", Location(str(path)))
        report.raise_if_failed()
    # Stale files go first: where names ignore case, one of them may be the same file as a new one.
    for path in stale:
        path.unlink()
    write_files(changed, durable=False)
    files = tuple(path for one in plans for path in one.files)
    return GenerateResult(files, tuple(changed), tuple(stale), tuple(report.diagnostics))


class _Plan(Struct, frozen=True):
    """What one target's folder needs."""

    files: list[Path]
    changed: dict[Path, bytes]
    stale: list[Path]


def _plan(project: Project, job: Job, whole: ir.Schema, out: Path, check: bool, target: str) -> _Plan:
    if fault := target_fault(project, target):
        fail(fault)
    folder, own = out / target, project.targets.get(target)
    files = templated.generate(job, own) if own else render(target, job, whole)
    contents = {folder / name: text.encode() for name, text in files.items()}
    contents[folder / MANIFEST] = "".join(f"{name}\n" for name in sorted(files)).encode()
    stale = list(_stale(folder, files))
    gone = {str(path).casefold() for path in stale}
    is_current = _is_current if check else has_content
    changed = {
        path: content
        for path, content in contents.items()
        if str(path).casefold() in gone or not is_current(path, content)
    }
    return _Plan(list(contents), changed, stale)


def target_fault(project: Project, target: str) -> str | None:
    known = (*TARGETS, *project.targets)
    hint = suggest(target, known) or f"; the targets are {', '.join(known)}"
    return None if target in known else f"there is no target '{target}'{hint}"


def render(target: str, job: Job, whole: ir.Schema) -> Mapping[str, str]:
    """The files of one of `TARGETS`."""
    if target == "markdown":
        return templated.generate(job, bundled("templates") / target)
    if target == "steps":
        return class_sources(classes_name(job.name), whole)
    if target == "jsonschema":
        # It describes object files, which hold every field.
        job = msgspec.structs.replace(job, schema=whole)
    files: Mapping[str, str] = import_module(f"polyglot.targets.{target}").generate(job)
    return files


def _stale(folder: Path, files: Mapping[str, str]) -> Iterator[Path]:
    manifest = folder / MANIFEST
    listed = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
    for name in listed:
        path = folder / name
        if name not in files and path.is_file() and path.resolve().is_relative_to(folder.resolve()):
            yield path


def _is_current(path: Path, content: bytes) -> bool:
    """A checkout on Windows may have changed the line ends."""
    return has_content(path, content) or has_content(path, content.replace(b"\n", b"\r\n"))
