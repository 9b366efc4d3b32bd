"""Finds objects by path, without forming the paths that tables derive from keys and row numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Integers
from polyglot.sources.batches import Fault, KeyedPaths, NumberedPaths, list_paths
from polyglot.sources.graph import Finding, Graph, Mask, Stretch
from polyglot.sources.keys import KeyTable, look_up
from polyglot.sources.values import integer_in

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
        self._listed: dict[str, int] = {}
        self._derived: defaultdict[tuple[str, ir.Index | None], list[Stretch]] = defaultdict(list)
        self.clashes: list[Finding] = []
        listed = []
        for stretch in graph.stretches:
            if isinstance(stretch.paths, KeyedPaths | NumberedPaths):
                key = graph.schema.key_of(stretch.struct) if isinstance(stretch.paths, KeyedPaths) else None
                self._derived[stretch.paths.prefix, key].append(stretch)
            else:
                listed.append(stretch)
        for kind in self._overlapping():
            listed += self._derived.pop(kind)
        for stretch in listed:
            self._list(list_paths(stretch.paths), stretch.first)
        for number, one in enumerate(graph.unreadable, graph.count):
            self._listed.setdefault(one.path, number)
        if self._derived and self._listed:
            paths = list(self._listed)
            rivals = self._find_derived(paths)
            for index in np.flatnonzero(rivals != NULL).tolist():
                self._clash(paths[index], int(rivals[index]))

    def find(self, paths: Sequence[str]) -> Integers:
        """The number of each, or `NULL`."""
        derived = self._find_derived(paths)
        return np.where(derived == NULL, look_up(self._listed, paths), derived) if self._listed else derived

    def matching(self, pattern: str) -> Mask:
        """The objects that a root names. A wildcard never matches an aux or inline object."""
        graph = self._graph
        mask = np.zeros(len(graph), bool)
        head, star, _ = pattern.partition("*")
        if not star:
            numbers = self.find([pattern])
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

    def _list(self, paths: Sequence[str], first: int) -> None:
        numbers = dict(zip(paths, range(first, first + len(paths)), strict=True))
        if len(numbers) == len(paths) and self._listed.keys().isdisjoint(numbers):
            self._listed |= numbers
            return
        for number, path in enumerate(paths, first):
            if self._listed.setdefault(path, number) != number:
                self._clash(path, number)

    def _clash(self, path: str, number: int) -> None:
        rival = self._listed[path]
        if rival < self._graph.count:
            self.clashes.append(Finding(number, Fault((), f"two objects have the path '{path}'"), rival))

    def _find_derived(self, paths: Sequence[str]) -> Integers:
        found = np.full(len(paths), NULL, np.int32)
        joined = "\n" + "\n".join(paths) if self._derived else ""
        for (prefix, key), stretches in self._derived.items():
            if f"\n{prefix}" not in joined:
                continue
            fits = [path.startswith(prefix) for path in paths]
            ends = [path[len(prefix) :] for path in compress(paths, fits)]
            own = np.concatenate([np.arange(stretch.numbers.start, stretch.numbers.stop) for stretch in stretches])
            if key is None:
                table = dict(zip(map(str, _row_numbers(stretches).tolist()), own.tolist(), strict=True))
                found[fits] = look_up(table, ends)
            else:
                is_text = self._graph.schema.field(key.struct, key.fields[0]).type == ir.STRING
                numbers = look_up(self._key_table(key).numbers, ends if is_text else list(map(integer_in, ends)))
                found[fits] = np.where(np.isin(numbers, own), numbers, NULL)
        return found


def _row_numbers(stretches: Sequence[Stretch]) -> Integers:
    return np.concatenate([one.paths.numbers for one in stretches if isinstance(one.paths, NumberedPaths)])
