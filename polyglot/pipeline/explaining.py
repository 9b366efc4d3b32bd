"""Says why an object is in a package."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Location, fail, suggest
from polyglot.packing.chains import Step, shortest_chain
from polyglot.packing.contents import Contents, read_contents
from polyglot.sources.paths import root_pattern
lazy from polyglot.pipeline.building import build
lazy from polyglot.pipeline.options import Packages
lazy from polyglot.project.loading import load_project

_PROJECT_FILES = (".toml", ".config")
_MOST_SUGGESTED_FROM = 20_000


class Chain(Struct, frozen=True):
    package: str
    steps: list[Step]
    """From a root to the object."""
    from_root: bool
    """False if the roots were not known."""


def why(
    source: Path | str,
    path: str,
    *,
    roots: Sequence[str] = (),
    packages: Packages | None = None,
    groups: Collection[str] = (),
    allow_stale: bool = False,
) -> list[Chain]:
    """A shortest chain for a package, or for each package of a project that holds the object.

    `roots` are patterns, in the place of a project's own. Raises `InputError` if no root leads to the object.
    """
    source = Path(source)
    held: dict[str, tuple[Contents, Sequence[str]]] = {}
    if source.is_dir() or source.suffix in _PROJECT_FILES:
        project = load_project(source)
        result = build(project, packages=packages, groups=groups, allow_stale=allow_stale)
        for name, spec in result.specs.items():
            held[name] = Contents.of(result.schema, result.datasets[name]), roots or (spec.roots if spec else ["**"])
    else:
        held[source.name] = read_contents(source), roots
    holders = {name: pair for name, pair in held.items() if path in pair[0].paths}
    if not holders:
        folder = path.rpartition("/")[0]
        paths = [other for contents, _ in held.values() for other in contents.paths]
        near = [other for other in paths if other.startswith(folder)] or paths
        where = "no package of this project holds" if source.name not in held else "this package does not hold"
        fail(f"{where} '{path}'{suggest(path, near[:_MOST_SUGGESTED_FROM])}", Location(str(source)))
    chains = []
    for name, (contents, patterns) in holders.items():
        numbers = _matching(contents.paths, patterns) if patterns else None
        if steps := shortest_chain(contents, contents.paths.index(path), numbers):
            chains.append(Chain(name, steps, numbers is not None))
    if not chains:
        fail(f"no chain of pointers leads from {', '.join(roots) or 'a root'} to '{path}'", Location(str(source)))
    return chains


def _matching(paths: Sequence[str], patterns: Sequence[str]) -> set[int]:
    """As in a build, a wildcard does not match an inline object, whose path is its owner's, `#` and a name."""
    exact, known = set(patterns), set(paths)
    wild = [root_pattern(pattern) for pattern in patterns if "*" in pattern]

    def is_inline(path: str) -> bool:
        return "#" in path and path.rpartition("#")[0] in known

    return {
        number
        for number, path in enumerate(paths)
        if path in exact or (any(pattern.fullmatch(path) for pattern in wild) and not is_inline(path))
    }
