"""Finds objects by path, without forming the paths that tables derive from keys and row numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, compress

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Integers, ranges
from polyglot.runtime.texts import TextIndex, Texts
from polyglot.sources.batches import Fault, KeyedPaths, NumberedPaths, list_paths
from polyglot.sources.graph import Finding, Graph, Mask, Stretch
from polyglot.sources.keys import KeyTable, look_up

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def root_pattern(root: str) -> re.Pattern[str]:
    """For `fullmatch`. `*` stays within a folder, and `**` crosses folders."""
    pieces = re.split(r"((?<![^/])\*\*/|\*\*|\*)", re.sub(r"\*{3,}", "**", root))
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces), re.DOTALL)


class PathTable:
    """Derived paths are grouped by prefix. Only groups that might overlap are formed, to compare them."""

    def __init__(self, graph: Graph, key_table: Callable[[ir.Index], KeyTable]) -> None:
        self._graph = graph
        self._key_table = key_table
        self._derived: defaultdict[tuple[str, ir.Index | None], list[Stretch]] = defaultdict(list)
        listed = []
        for stretch in graph.stretches:
            if isinstance(stretch.paths, KeyedPaths | NumberedPaths):
                key = graph.schema.key_of(stretch.struct) if isinstance(stretch.paths, KeyedPaths) else None
                self._derived[stretch.paths.prefix, key].append(stretch)
            else:
                listed.append(stretch)
        for kind in self._overlapping():
            listed += self._derived.pop(kind)
        paths = [*chain.from_iterable(list_paths(stretch.paths) for stretch in listed)]
        # A file's name may be no text at all.
        paths += (one.path.encode(errors="replace").decode() for one in graph.unreadable)
        texts = Texts.of(paths)
        self._listed = TextIndex(texts)
        # The last is what a path that is not found picks.
        self._numbers = np.concatenate([_numbers_of(listed), np.arange(graph.count, len(graph)), [NULL]])
        own, rivals = self._numbers[:-1], self.find(texts)
        self.clashes = [
            Finding(int(own[index]), Fault((), f"two objects have the path '{paths[index]}'"), int(rivals[index]))
            for index in np.flatnonzero((rivals != own) & (own < graph.count)).tolist()
        ]

    def find(self, paths: Sequence[str]) -> Integers:
        """The number of each, or `NULL`."""
        texts = Texts.of(paths)
        found: Integers = self._numbers[self._listed.find(texts)]
        for (prefix, key), stretches in self._derived.items():
            if texts.holds(prefix):
                fits = np.array([path.startswith(prefix) for path in texts], bool)
                ends = [path[len(prefix) :] for path in compress(texts, fits.tolist())]
                own = _numbers_of(stretches)
                if key is None:
                    table = dict(zip(map(str, _row_numbers(stretches).tolist()), own.tolist(), strict=True))
                    numbers = look_up(table, ends)
                else:
                    numbers = self._key_table(key).find(ends)
                found[fits] = np.where(np.isin(numbers, own), numbers, found[fits])
        return found

    def matching(self, pattern: str) -> Mask:
        """The objects that a root names. A wildcard never matches an aux or inline object."""
        graph = self._graph
        mask = np.zeros(len(graph), bool)
        head, star, _ = pattern.partition("*")
        if not star:
            numbers = self.find([pattern.encode(errors="replace").decode()])
            mask[numbers[numbers != NULL]] = True
            return mask
        expression = root_pattern(pattern)
        for stretch in graph.stretches:
            prefix = stretch.paths.prefix if isinstance(stretch.paths, KeyedPaths | NumberedPaths) else ""
            if pattern == f"{head}**" and prefix.startswith(head):
                mask[stretch.numbers] = True
            elif prefix.startswith(head) or head.startswith(prefix):
                mask[stretch.numbers] = list(map(bool, map(expression.fullmatch, list_paths(stretch.paths))))
        mask[graph.count :] = [bool(expression.fullmatch(one.path)) for one in graph.unreadable]
        return mask & ~graph.is_part

    def _overlapping(self) -> set[tuple[str, ir.Index | None]]:
        overlapping = set()
        kinds = sorted(self._derived, key=lambda kind: kind[0])
        for position, kind in enumerate(kinds):
            for other in kinds[position + 1 :]:
                if not other[0].startswith(kind[0]):
                    break
                overlapping |= {kind, other}
            if kind[1] is None and len(self._derived[kind]) > 1:
                numbers = np.sort(_row_numbers(self._derived[kind]))
                if (numbers[1:] == numbers[:-1]).any():
                    overlapping.add(kind)
        return overlapping


def _numbers_of(stretches: Sequence[Stretch]) -> Integers:
    firsts = np.array([one.first for one in stretches], np.int64)
    return ranges(firsts, np.array([len(one.paths) for one in stretches], np.int64))


def _row_numbers(stretches: Sequence[Stretch]) -> Integers:
    return np.concatenate([one.paths.numbers for one in stretches if isinstance(one.paths, NumberedPaths)])
