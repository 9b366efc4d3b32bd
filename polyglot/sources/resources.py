"""The files that `file` and `asset` values name. No path can lead out of its folder."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

import numpy as np

from polyglot import ir
from polyglot.diagnostics import Location, fail
from polyglot.ir.limits import MAX_PACKAGE_SIZE
from polyglot.project.settings import Project
from polyglot.runtime.columns import Items
from polyglot.sources.graph import Finding, Graph, Mask
from polyglot.sources.listing import read_bytes
from polyglot.sources.paths import root_pattern

_ASSET = ir.TextType(ir.Text.ASSET)


def check_resources(project: Project, graph: Graph, schema: ir.Schema, judged: Mask, seen: set[str]) -> list[Finding]:
    """Looks at the fields that `schema` has, in the objects that are judged. `seen` gets each file that they name."""
    findings = []
    for store, site in graph.sites(schema):
        if site.type in (ir.FileType(), _ASSET) and isinstance(site.column, Items):
            indexes = np.flatnonzero(judged[store.numbers][site.owners])
            names = site.column.take(indexes).tolist()
            folder, what = (project.assets, "asset") if site.type == _ASSET else (project.resources, "resource")
            objections = {name: path_objection(folder, name, what) for name in set(names) if name}
            seen.update(f"{folder}/{name}" for name in objections)
            for index, name in zip(indexes.tolist(), names, strict=True):
                if (objection := objections.get(name)) and (
                    site.type == _ASSET or graph.added_resource(name, store.first + int(site.owners[index])) is None
                ):
                    findings += graph.finding(store, site, index, objection)
    return findings


def path_objection(folder: Path, name: str, what: str) -> str | None:
    """Why a `what`, a resource or an asset, cannot have this name."""
    if "\\" in name:
        return f"the {what} '{name}' has a backslash; folders are separated by '/'"
    steps = name.split("/")
    if PureWindowsPath(name).anchor or ".." in steps:
        return f"the {what} '{name}' must be a path within {folder}"
    if "" in steps or "." in steps or "\0" in name:
        return f"the {what} '{name}' is not a plain path such as 'icons/sword.png'"
    try:
        real = (folder / name).resolve()
        if not real.is_relative_to(folder.resolve()):
            return f"the {what} '{name}' is a link that leads out of {folder}"
        status = real.stat()
    except FileNotFoundError, NotADirectoryError:
        return f"the {what} '{name}' does not exist in {folder}"
    except OSError as error:
        return f"cannot read the {what} '{name}': {error.strerror}"
    if what == "resource" and not (stat.S_ISREG(status.st_mode) and os.access(real, os.R_OK)):
        return f"the {what} '{name}' is not a file that can be read"
    return None


def read_resources(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """For names that have been checked."""
    files = {name: folder / name for name in sorted(names)}
    sizes = {file: file.stat().st_size for file in files.values()}
    if sum(sizes.values()) > MAX_PACKAGE_SIZE:
        message = f"a package holds at most {MAX_PACKAGE_SIZE} bytes, and its resources have more; this is the largest"
        fail(message, Location(str(max(sizes, key=sizes.__getitem__))))
    return {name: file.read_bytes() for name, file in files.items()}


def read_resource(folder: Path, name: str) -> bytes | str:
    """Its bytes, or why it cannot be read."""
    try:
        return path_objection(folder, name, "resource") or read_bytes(f"{folder}/{name}", MAX_PACKAGE_SIZE)
    except OSError as error:
        return f"cannot read the resource '{name}': {error.strerror}"


def list_resources(folder: Path, pattern: str) -> list[str]:
    """Those that match a pattern, as a package's roots do. Names that start with a dot are passed over."""
    matches, names = root_pattern(pattern).fullmatch, []
    start = pattern.partition("*")[0].rpartition("/")[0]
    for parent, folders, files in () if start and path_objection(folder, start, "folder") else (folder / start).walk():
        folders[:] = [name for name in folders if not name.startswith(".")]
        names += [(parent / name).relative_to(folder).as_posix() for name in files if not name.startswith(".")]
    return sorted(
        name for name in names if matches(name) and name.isprintable() and not path_objection(folder, name, "resource")
    )
