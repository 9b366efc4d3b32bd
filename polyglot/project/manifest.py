"""Reads polyglot.toml."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from polyglot.analysis.names import folded
from polyglot.diagnostics import Report, suggest
from polyglot.project.names import config_name_fault, file_name_fault, project_name_fault
from polyglot.project.settings import PackageSpec, Project, Table
from polyglot.project.toml import Document, Section

_KEYS = (
    *("name", "schemas", "objects", "resources", "assets", "locales"),
    *("configs", "plugins", "tables", "packages", "targets"),
)
_TABLE_KEYS = ("file", "type", "path", "sheet", "type_column", "group", "ignore", "columns", "dates")


def load_manifest(path: Path) -> Project:
    report = Report()
    root = path.parent
    top = Document(path, report).top
    top.expect(_KEYS, required=("name",))
    name = top.text("name")
    if name and (fault := project_name_fault(name)):
        top.error("name", fault)
    configs = tuple(dict.fromkeys(("Default", *(top.texts("configs") or ()))))
    for fault in filter(None, map(config_name_fault, configs)):
        top.error("configs", fault)
    if len(set(map(folded, configs))) < len(configs):
        top.error("configs", "two configurations differ only in case or underscores; 'Default' is always one")

    def folder(key: str, default: Path) -> Path:
        written = top.text(key)
        if written and _path(root, written).is_file():
            top.error(key, f"'{written}' is a file, not a folder")
        # Git keeps no empty folder, so one may be missing. But a misspelt `objects` would build an empty package.
        elif written and key == "objects" and _path(root, written) != default:
            _existing(top, key, root, written)
        return _path(root, written) if written else default

    schemas = top.texts("schemas")
    resources = folder("resources", root / "data/res")
    project = Project(
        root=root,
        name=name or "",
        schemas=tuple(_existing(top, "schemas", root, one) for one in (("schemas",) if schemas is None else schemas)),
        objects=folder("objects", root / "data/objs"),
        resources=resources,
        assets=folder("assets", resources),
        locales=folder("locales", root / "data/locales"),
        tables=tuple(_table(section, root) for section in top.sections("tables")),
        packages=_packages(top.section("packages", "[packages.NAME]")),
        configs=configs,
        plugins=tuple(_existing(top, "plugins", root, plugin) for plugin in top.texts("plugins") or ()),
        targets=_targets(top.section("targets", "[targets]"), root),
    )
    report.diagnostics.sort(key=lambda diagnostic: diagnostic.location.line if diagnostic.location else 0)
    report.raise_if_failed()
    return project


def _path(root: Path, written: str) -> Path:
    return root / written.replace("\\", "/")


def _existing(section: Section, key: str, root: Path, written: str) -> Path:
    path = _path(root, written)
    if not path.exists():
        neighbours = [neighbour.name for neighbour in path.parent.glob("*")]
        section.error(key, f"there is no file or folder '{path}'{suggest(path.name, neighbours)}")
    return path


def _table(section: Section, root: Path) -> Table:
    section.expect(_TABLE_KEYS, required=("file", "type"), above=_KEYS)
    columns = section.section("columns", 'columns = { "Header" = "Field" }')
    return Table(
        file=_path(root, section.text("file") or ""),
        type=section.text("type") or "",
        path=section.text("path"),
        sheet=section.text("sheet"),
        type_column=section.text("type_column"),
        group=section.text("group"),
        ignore=section.texts("ignore") or (),
        columns={header: columns.text(header) or "" for header in columns.values},
        dates=section.texts("dates") or (),
        location=section.location,
    )


def _packages(all_: Section) -> Mapping[str, PackageSpec]:
    packages: dict[str, PackageSpec] = {}
    spellings: dict[str, str] = {}
    for name, value in all_.values.items():
        section = all_.section(name, "[packages.NAME]")
        if not isinstance(value, dict):
            continue
        if fault := file_name_fault(name):
            all_.error(name, fault)
        elif (other := spellings.setdefault(name.lower(), name)) != name:
            all_.error(name, f"the packages '{name}' and '{other}' would be one file on Windows and macOS")
        section.expect(("roots", "depends"), required=("roots",), above=_KEYS)
        depends = tuple(dict.fromkeys(section.texts("depends") or ()))
        for unknown in (needed for needed in depends if needed not in all_.values):
            section.error("depends", f"unknown package '{unknown}'{suggest(unknown, all_.values)}")
        packages[name] = PackageSpec(roots=section.texts("roots") or (), depends=depends, location=section.location)
    try:
        TopologicalSorter({name: package.depends for name, package in packages.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        all_.document.error((*all_.keys, cycle[0], "depends"), f"a package depends on itself ({' -> '.join(cycle)})")
    return packages


def _targets(section: Section, root: Path) -> Mapping[str, Path]:
    targets = {}
    for name in section.values:
        if fault := file_name_fault(name, "target"):
            section.error(name, fault)
        elif folder := section.text(name):
            targets[name] = _existing(section, name, root, folder)
    return targets
