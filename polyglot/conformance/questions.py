"""Questions about a package, each with the answer that plain searching of its readings gives."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, product
from operator import itemgetter
from random import Random
from typing import Any

from polyglot import ir
from polyglot.conformance.formulas import curve_value, fixed_results
from polyglot.conformance.readings import Readings, float_bits, float_value, rank
from polyglot.conformance.witness import Arithmetic, Evaluate, Find, Lookup, MapGet, Question, Reading

type Case = tuple[Question, Reading]

SAMPLE = 32
"""The most paths of a struct, keys of an index or a map, or objects with a map or a curve, that are asked about."""

_RANGES = 8
_RANGE_PATHS = 20_000
"""Ranges of one index are asked for only while their answers add up to no more than this."""
_F32 = ir.Scalar.F32
_FIXED_EDGES = (0, 1, -1, 500_000, -1_500_000, 3_000_000, 10_500_000, 2**32 + 1, -(2**62), 2**63 - 1, -(2**63))


def make_questions(schema: ir.Schema, objects: Readings, seed: int = 0) -> list[Case]:
    """`objects` must be in file order, which settles ties in an index."""
    examiner = _Examiner(schema, objects, Random(seed))
    return [*examiner.paths(), *examiner.indexes(), *examiner.fields(), *examiner.arithmetic()]


class _Examiner:
    def __init__(self, schema: ir.Schema, objects: Readings, random: Random) -> None:
        self._schema = schema
        self._objects = objects
        self._random = random
        self._positions = {path: position for position, path in enumerate(objects)}
        self._rows: dict[str, list[tuple[str, Any]]] = {struct.name: [] for struct in schema.structs}
        for path, (struct, reading) in objects.items():
            self._rows[struct].append((path, reading))

    def paths(self) -> Iterator[Case]:
        structs = self._schema.structs
        for struct in structs:
            root = self._schema.lineage(struct.name)[0]
            others = (root, structs[struct.id - 1], structs[(struct.id + 1) % len(structs)])
            yield self._find(struct.name, "")
            for number, (path, _) in enumerate(self._sample(self._rows[struct.name])):
                for asked in dict.fromkeys(one.name for one in (struct, *others)):
                    yield self._find(asked, path)
                if number < 3:
                    yield from (self._find(root.name, near) for near in _near_paths(path))

    def _find(self, struct: str, path: str) -> Case:
        found = self._objects.get(path)
        return Find(struct, path), [path, found[0]] if found and self._schema.is_a(found[0], struct) else None

    def indexes(self) -> Iterator[Case]:
        for id_, index in enumerate(self._schema.indexes):
            fields = self._schema.fields[index.struct]
            columns = [[field.name for field in fields].index(name) for name in index.fields]
            types = [ir.innermost(fields[column].type) for column in columns]
            yield from self._lookups(id_, types, self._keys(index.struct, columns, types))

    def _keys(self, struct: str, columns: Sequence[int], types: Sequence[ir.Type]) -> dict[Any, list[str]]:
        """The paths of the objects that have each key, leaving out absent and null ones."""
        rows = [row for member in self._schema.family(struct) for row in self._rows[member.name]]
        parts = [[reading[column] for _, reading in rows] for column in columns]
        for position, type_ in enumerate(types):
            if isinstance(type_, ir.PointerType):
                parts[position] = [target and target[0] for target in parts[position]]
        paths: dict[Any, list[str]] = {}
        for (path, _), key in zip(rows, zip(*parts, strict=True), strict=True):
            if None not in key:
                paths.setdefault(key, []).append(path)
        return paths

    def _lookups(self, id_: int, types: Sequence[ir.Type], paths: dict[Any, list[str]]) -> Iterator[Case]:
        def ranks(key: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(map(self._rank, types, key, strict=True))

        # Keys that differ may rank alike: 0.0 and -0.0, or names in another case.
        matches: dict[tuple[Any, ...], list[str]] = {}
        spelling: dict[tuple[Any, ...], Any] = {}
        for key, found in paths.items():
            if _has_no_nan(ranked := ranks(key)):
                matches.setdefault(ranked, []).extend(found)
                spelling[ranked] = key
        order = sorted(matches)
        matches = {ranked: sorted(matches[ranked], key=self._positions.__getitem__) for ranked in order}

        hits = [spelling[ranked] for ranked in self._sample(order)]
        keys = [*hits, *zip(*(self._edges(type_) for type_ in types), strict=False)]
        for key, (position, type_) in product(hits[:4], enumerate(types)):
            others = (*self._near(type_, key[position]), *self._edges(type_))
            keys += ((*key[:position], other, *key[position + 1 :]) for other in others)
        keys = list(dict.fromkeys(keys))
        yield from ((Lookup(id_, list(key)), matches.get(ranks(key), [])) for key in keys)

        if self._schema.is_hashed(self._schema.indexes[id_]):
            return
        keys = [key for key in keys if _has_no_nan(ranks(key))]
        neighbours = self._sample(list(pairwise(order)), _RANGES)
        bounds = [(spelling[low], spelling[high][-1]) for low, high in neighbours]
        for key, edge in product(hits[:1], self._edges(types[-1])[:2]):
            bounds += [((*key[:-1], edge), key[-1]), (key, edge), ((*key[:-1], edge), edge)]
        bounds += ((key, self._random.choice(keys)[-1]) for key in self._sample(keys, _RANGES))
        room = _RANGE_PATHS
        for key, last in dict.fromkeys(bounds):
            low, high = ranks(key), ranks((*key[:-1], last))
            within = [found for ranked, found in matches.items() if low <= ranked <= high]
            if (size := sum(map(len, within))) <= room:
                room -= size
                yield Lookup(id_, list(key), last), list(chain.from_iterable(within))

    def fields(self) -> Iterator[Case]:
        for struct, rows in self._rows.items():
            for column, field in enumerate(self._schema.fields[struct]):
                if not isinstance(field.type, ir.MapType | ir.CurveType):
                    continue
                for path, reading in self._sample(rows):
                    if isinstance(field.type, ir.MapType):
                        answers = self._map_answers(field.type.key, reading[column])
                        yield from ((MapGet(struct, path, field.name, key), found) for key, found in answers)
                    else:
                        values = self._curve_answers(reading[column])
                        yield from ((Evaluate(struct, path, field.name, time), value) for time, value in values)

    def _map_answers(self, type_: ir.Type, entries: Sequence[Any]) -> Iterator[tuple[Reading, Reading]]:
        items = {self._rank(type_, key): [item] for key, item in entries}
        hits = list(map(itemgetter(0), self._sample(entries)))
        misses = [*(near for key in hits[:2] for near in self._near(type_, key)), *self._edges(type_)]
        return ((key, items.get(self._rank(type_, key), [])) for key in dict.fromkeys(hits + misses))

    def _curve_answers(self, curve: Sequence[Sequence[int]]) -> Iterator[tuple[int, int]]:
        times = [float_value(_F32, key[0]) for key in self._sample(curve, _RANGES)]
        times += [start + (end - start) * self._random.random() for start, end in pairwise(times) for _ in range(3)]
        for time in (*times, -math.inf, math.inf, math.nan):
            bits = float_bits(_F32, time)
            value = curve_value(curve, bits)
            # Processors do not agree on the bits of a NaN that they compute.
            if not math.isnan(float_value(_F32, value)):
                yield bits, value

    def arithmetic(self) -> Iterator[Case]:
        def number() -> int:
            return self._random.choice((1, -1)) * self._random.getrandbits(self._random.randint(1, 63))

        pairs = [*product(_FIXED_EDGES, repeat=2), *((number(), number()) for _ in range(2 * SAMPLE))]
        return ((Arithmetic(a, b), fixed_results(a, b)) for a, b in pairs)

    def _sample[T](self, items: Sequence[T], size: int = SAMPLE) -> Sequence[T]:
        """In order, with the first and the last."""
        if len(items) <= size:
            return items
        return [items[at] for at in (0, *sorted(self._random.sample(range(1, len(items) - 1), size - 2)), -1)]

    def _rank(self, type_: ir.Type, key: Any) -> Any:
        return self._positions[key] if isinstance(type_, ir.PointerType) else rank(self._schema, type_, key)

    def _edges(self, type_: ir.Type) -> Sequence[Any]:
        """Keys that are worth trying whatever the data: a low one, a high one, then others."""
        match type_:
            case ir.ScalarType(ir.Scalar.BOOL):
                return 0, 1
            case ir.ScalarType(scalar) if scalar.is_float:
                return [float_bits(scalar, value) for value in (-math.inf, math.inf, 0.0, -0.0, math.nan)]
            case ir.ScalarType(scalar):
                return *scalar.limits, 0
            case ir.EnumType(name):
                values = [member.value for member in self._schema.enum[name].members]
                return min(values), max(values)
            case ir.SubtypeType(base):
                return base, self._schema.family(base)[-1].name
            case ir.PointerType(target):
                filled = [rows for struct in self._schema.family(target) if (rows := self._rows[struct.name])]
                return (filled[0][0][0], filled[-1][-1][0]) if filled else ()
            case _:
                return "", "\U0010ffff", "\0"

    def _near(self, type_: ir.Type, key: Any) -> Sequence[Any]:
        """Keys that a careless comparison would take for this one."""
        if isinstance(type_, ir.TextType):
            return key[:-1], key + "\0", key.swapcase()
        if isinstance(type_, ir.ScalarType) and (type_.scalar.is_integer or type_.scalar is ir.Scalar.FIXED):
            least, most = type_.scalar.limits
            return [near for near in (key - 1, key + 1, key + 2**32) if least <= near <= most]
        return ()


def _has_no_nan(ranks: Sequence[Any]) -> bool:
    return all(part == part for part in ranks)


def _near_paths(path: str) -> list[str]:
    """A table's paths are derived from numbers, and no other spelling of the number may match."""
    folder, slash, name = path.rpartition("/")
    names = [name[:-1], name + "0", name + "\0", name + " ", name.swapcase(), "0" + name, "+" + name, "-" + name]
    if name.isascii() and name.isdigit() and len(name) <= 20:
        names += [str(int(name) + step) for step in (-1, 1, 2**32, 2**64)]
    return [folder + slash + near for near in names]
