"""Reads a Putki project: a putki-compiler.config, and those of the modules that it depends on."""

import os
import re
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Location, Report
from polyglot.project.names import config_name_fault, project_name_fault
from polyglot.project.reading import read_text
from polyglot.project.settings import Project

PUTKI_CONFIG = "putki-compiler.config"


class _Line(Struct, frozen=True):
    key: str
    value: str
    location: Location
    text: str


def load_putki(root: Path) -> Project:
    report = Report()
    schemas: list[Path] = []
    configs = ["Default"]
    modules = [root]
    seen = {root.resolve()}
    for module in modules:
        source = module / "src"
        for line in _read(module / PUTKI_CONFIG):
            if line.key == "src":
                source = _below(module, line.value)
                if not source.is_dir():
                    report.error(f"there is no folder '{source}'", line.location, line.text)
            elif line.key == "config":
                configs.append(line.value)
                if fault := config_name_fault(line.value):
                    report.error(fault, line.location, line.text)
            elif line.key == "dep":
                # The first Putki took the path from the top project, and later ones from the module.
                places = (_below(module, line.value), _below(root, line.value))
                dependency = next((place for place in places if (place / PUTKI_CONFIG).is_file()), None)
                if dependency is None:
                    report.error(f"there is no {PUTKI_CONFIG} in '{places[0]}'", line.location, line.text)
                elif dependency.resolve() not in seen:
                    seen.add(dependency.resolve())
                    modules.append(dependency)
        if source.is_dir():
            schemas.append(source)
    name = _name(root / PUTKI_CONFIG, report)
    report.raise_if_failed()
    return Project(
        root=root,
        name=name,
        schemas=tuple(schemas),
        objects=root / "data/objs",
        resources=root / "data/res",
        assets=root / "data/res",
        locales=root / "data/locales",
        configs=tuple(dict.fromkeys(configs)),
        putki=True,
    )


def _below(folder: Path, written: str) -> Path:
    path = folder / written.replace("\\", "/")
    short = Path(os.path.normpath(path))
    return short if short.exists() and path.exists() and short.samefile(path) else path


def _read(path: Path) -> list[_Line]:
    """A line with no colon has an empty key."""
    lines = []
    for number, text in enumerate(read_text(path).splitlines(), 1):
        key, colon, value = text.partition(":")
        if text.strip() and not text.lstrip().startswith("#"):
            location = Location(str(path), number, 1, len(text))
            lines.append(_Line(key.strip() if colon else "", (value if colon else key).strip(), location, text))
    return lines


def _name(path: Path, report: Report) -> str:
    """From `name:`, or else the loader's name, which is the second line of the legacy form."""
    lines = _read(path)
    named = [line for line in lines if line.key == "name"] or [line for line in lines[:2] if not line.key]
    if not named:
        report.error("the project has no name; add a line such as 'name:Game'", Location(str(path), 1))
        return ""
    name = re.sub(r"[- ]", "_", named[-1].value)
    if fault := project_name_fault(name):
        report.error(fault, named[-1].location, named[-1].text)
    return name
