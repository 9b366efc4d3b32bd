"""Keeps the roots of packages in step with the objects that they name."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import tomlkit

from polyglot.project.settings import PackageSpec
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.sources import ObjectFile
from polyglot.sources.paths import root_pattern


def packages_needing(catalog: Catalog, path: str) -> Iterator[str]:
    """Those with a root that matches only this object."""
    for name, spec in catalog.project.packages.items():
        if any(_matches_only(catalog, root, path) for root in spec.roots):
            yield f"the package '{name}'"


def with_moved_roots(catalog: Catalog, moves: Mapping[str, str]) -> dict[Path, bytes]:
    """The settings file, if its packages would not hold the same objects under their new paths."""
    packages = catalog.project.packages
    changed = {name: roots for name, spec in packages.items() if (roots := _moved(catalog, spec, moves)) != spec.roots}
    if not changed or not (location := packages[next(iter(changed))].location):
        return {}
    file = Path(location.file)
    source = ObjectFile(catalog.converter, file, catalog.drafts.read(file) or b"")
    document = tomlkit.parse(source.text)
    for name, roots in changed.items():
        package = document["packages"][name]
        if isinstance(package["roots"], str):
            package["roots"] = list(roots)
            continue
        for position, root in enumerate(roots):
            if position == len(package["roots"]):
                package["roots"].append(root)
            elif package["roots"][position] != root:
                package["roots"][position] = root
    return {file: source.encoded(tomlkit.dumps(document))}


def _moved(catalog: Catalog, spec: PackageSpec, moves: Mapping[str, str]) -> tuple[str, ...]:
    roots = [moves.get(root, root) for root in spec.roots]
    patterns = [root_pattern(root) for root in roots if "*" in root]
    for old, new in moves.items():
        if "#" in old or new in roots or any(pattern.fullmatch(new) for pattern in patterns):
            continue
        if any(pattern.fullmatch(old) for pattern in patterns):
            moved = [new if "*" in root and _matches_only(catalog, root, old) else root for root in roots]
            roots = moved if new in moved else [*moved, new]
    return tuple(roots)


def _matches_only(catalog: Catalog, root: str, path: str) -> bool:
    return bool(root_pattern(root).fullmatch(path)) and catalog.graph.paths.matching(root).sum() == 1
