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

_ASSET = ir.TextType(ir.Text.ASSET)


def check_resources(project: Project, graph: Graph, schema: ir.Schema, judged: Mask) -> list[Finding]:
    """Looks at the fields that `schema` has, in the objects that are judged."""
    findings = []
    for store, site in graph.sites(schema):
        if site.type in (ir.FileType(), _ASSET) and isinstance(site.column, Items):
            indexes = np.flatnonzero(judged[store.numbers][site.owners])
            names = site.column.take(indexes).tolist()
            folder, what = (project.assets, "asset") if site.type == _ASSET else (project.resources, "resource")
            objections = {name: _objection(folder, name, what) for name in set(names) if name}
            for index, name in zip(indexes.tolist(), names, strict=True):
                if objection := objections.get(name):
                    findings += graph.finding(store, site, index, objection)
    return findings


def _objection(folder: Path, name: str, what: str) -> str | None:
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
