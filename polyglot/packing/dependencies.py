"""Divides what packages reach between them and their dependencies."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from polyglot.sources.graph import Graph, Mask

_MOST_NAMED = 3


class Holdings:
    """`depends` has each package's dependencies, and theirs."""

    def __init__(self, graph: Graph, reached: Mapping[str, Mask], depends: Mapping[str, Sequence[str]]) -> None:
        self._graph = graph
        self._depends = depends
        self.everything: Mask = np.logical_or.reduce(list(reached.values()))
        self.held = {
            name: own & ~np.logical_or.reduce([reached[one] for one in depends[name]]) if depends[name] else own
            for name, own in reached.items()
        }

    def lent_to(self, package: str) -> dict[str, Mask]:
        return {name: self.held[name] for name in self._depends[package]}

    def clashes(self) -> Iterator[tuple[str, str]]:
        """Linked packages must not share an object. Gives the package that links two that do, and a message."""
        linkers: dict[tuple[str, str], str] = {}
        for name, needed in self._depends.items():
            for pair in combinations(sorted(needed), 2):
                linkers.setdefault(pair, name)
        for (first, second), linker in linkers.items():
            shared = self.held[first] & self.held[second]
            if not shared.any():
                continue
            files = shared & ~self._graph.is_part
            numbers = np.flatnonzero(files if files.any() else shared).tolist()
            paths = ", ".join(f"'{self._graph.path_of(number)}'" for number in numbers[:_MOST_NAMED])
            more = f" and {len(numbers) - _MOST_NAMED} more" * (len(numbers) > _MOST_NAMED)
            common = [name for name in self._depends[first] if name in self._depends[second]]
            where = f"'{common[-1]}', which both depend on" if common else "a package that both depend on"
            yield (
                linker,
                f"the package '{linker}' is linked with '{first}' and '{second}', which would both hold {paths}{more};"
                f" add {'it' if len(numbers) == 1 else 'them'} to the roots of {where}",
            )
