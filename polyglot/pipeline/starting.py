"""Starts a project: a small example, or a draft from existing tables."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Location, Report
from polyglot.files import has_content, write_files
from polyglot.resources import bundled
lazy from polyglot.pipeline.drafting.project import draft_project

_SETTINGS = ("polyglot.toml", "putki-compiler.config")


class InitResult(Struct, frozen=True):
    files: list[Path]
    warnings: list[Diagnostic]


def init(folder: Path | str, *, tables: Sequence[Path | str] = ()) -> InitResult:
    """With `tables`, the schema is drafted from those files. Nothing is written if anything would be replaced."""
    root, report = Path(folder), Report()
    if root.exists() and not root.is_dir():
        report.error("this is a file, not a folder", Location(str(root)))
    for settings in (root / name for name in _SETTINGS if (root / name).exists()):
        report.error("there is a project here already", Location(str(settings)))
    report.raise_if_failed()
    contents = draft_project(root, list(map(Path, tables)), report) if tables else _example(root)
    for path, content in contents.items():
        if (path.exists() or path.is_symlink()) and not has_content(path, content):
            report.error("init would replace this file; move it, or choose another folder", Location(str(path)))
    report.raise_if_failed()
    return InitResult(write_files(contents), report.diagnostics)


def _example(root: Path) -> dict[Path, bytes]:
    template = bundled("templates") / "project"
    files = sorted(path for path in template.rglob("*") if path.suffix in (".toml", ".typedef", ".json", ".csv"))
    return {root / path.relative_to(template): path.read_bytes() for path in files}
