"""Generates bindings for a project, and keeps the output folder in step with them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location, Report, fail, suggest
from polyglot.files import has_content, write_files
from polyglot.pipeline.groups import known_groups
from polyglot.project.loading import load_project, load_schema, select_groups
from polyglot.project.settings import Project
from polyglot.targets.rendering import Job

LANGUAGES = ("python", "cpp", "csharp")
"""What is generated unless the caller chooses."""
TARGETS = (*LANGUAGES, "ir", "jsonschema")
MANIFEST = ".polyglot-files"
"""In each target's folder, lists what we wrote there, so that only our own stale files are ever removed."""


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
    if not isinstance(project, Project):
        project = load_project(Path(project))
    report = Report()
    whole = load_schema(project, report)
    schema = select_groups(whole, groups, known_groups(project, whole, groups))
    job = Job(name=project.name, schema=schema, runtime=runtime)
    outputs = {Path(out) / name: _render(name, job, whole) for name in dict.fromkeys(languages)}
    contents: dict[Path, bytes] = {}
    stale: list[Path] = []
    for folder, files in outputs.items():
        stale += _stale(folder, files)
        contents |= {folder / name: text.encode() for name, text in files.items()}
        contents[folder / MANIFEST] = "".join(f"{name}\n" for name in sorted(files)).encode()
    if check:
        for path, content in contents.items():
            if not _is_current(path, content):
                state = "out of date" if path.exists() else "missing"
                report.error(f"this generated file is {state}; run polyglot generate", Location(str(path)))
        for path in stale:
            report.error("this file is no longer generated; run polyglot generate", Location(str(path)))
        report.raise_if_failed()
    written = [] if check else write_files(contents, durable=False)
    for path in stale:
        path.unlink()
    return GenerateResult(tuple(contents), tuple(written), tuple(stale), tuple(report.diagnostics))


def _render(target: str, job: Job, whole: ir.Schema) -> Mapping[str, str]:
    if target not in TARGETS:
        fail(f"there is no target '{target}'{suggest(target, TARGETS)}")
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
