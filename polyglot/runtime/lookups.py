"""Searches a package's indexes. Results are positions of objects, or sequences that read them when asked."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import xxhash

from polyglot import ir
from polyglot.runtime import readers
from polyglot.runtime.container import Kind
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.memory import Memory
from polyglot.runtime.sequences import ArrayView
from polyglot.runtime.values import fold, to_f32
from polyglot.runtime.views import View

_read_target = readers.TARGET.read


class HashTable:
    """Finds the element that has some text at `offset`."""

    def __init__(self, memory: Memory, table_id: int, offset: int) -> None:
        slots, tags = (memory.image.section(kind, table_id) for kind in (Kind.HASH_SLOTS, Kind.HASH_TAGS))
        self.buckets, self.slots, self.tags = (
            (slots.slot, slots.position, tags.position) if slots and tags else (0, 0, 0)
        )
        self.offset = offset

    def find(self, memory: Memory, text: str) -> int:
        """The element's position, or 0."""
        if not self.buckets:
            return 0
        # Lone surrogates give bytes that no package holds.
        key, data = str.encode(text, "utf-8", "surrogatepass"), memory.data
        digest = xxhash.xxh64_intdigest(key)
        slot, wanted = (digest >> 32) * self.buckets >> 32, 0x80 | digest & 0x7F
        while tag := data[self.tags + slot]:
            if tag == wanted:
                element: int = _read_target(memory, self.slots + 4 * slot)
                at = element + self.offset
                offset, count = readers.unpack_span(data, at)
                if data[at + offset : at + offset + count] == key:
                    return element
            slot += 1
        return 0


class SortedIndex:
    def __init__(self, memory: Memory, index_id: int) -> None:
        image = memory.image
        index = image.schema.indexes[index_id]
        fields = [image.schema.field(index.struct, name) for name in index.fields]
        orders = [_order(image.schema, field.type) for field in fields]
        self.fields = [(read, field.offset) for (read, _), field in zip(orders, fields, strict=True)]
        self.rankers = [rank for _, rank in orders]
        owner = image.schema.struct[index.struct]
        self.entry = readers.TAGGED_POINTER if owner.tagged else readers.pointer(owner.id)
        entries = image.section(Kind.SORTED, index_id)
        self.in_place = entries is None
        if entries is None:
            entries = next(iter(image.objects(index.struct)), None)
            held = image.schema.structs[entries.id] if entries else owner
            self.entry = readers.embedded(held.id, held.size)
        self.entries = (
            range(entries.position, entries.position + entries.size, self.entry.size) if entries else range(0)
        )
        self.first_key = self._key(memory, self.entries[0])[0] if self.entries else None

    def find(self, memory: Memory, key: Sequence[Any]) -> int:
        """The position of the first object with this key, or 0."""
        ranks, entries = self._ranks(memory, key), self.entries
        if ranks is None:
            return 0
        if type(self.first_key) is int and len(ranks) == 1 and type(ranks[0]) is int:
            # Where keys count up without gaps, as a table's ids mostly do, the key says where it is.
            guess = ranks[0] - self.first_key
            if 0 <= guess < len(entries) and self._key(memory, entries[guess]) == ranks:
                return self._object(memory, entries[guess])
        row = bisect_left(entries, ranks, key=lambda entry: self._key(memory, entry))
        found = row < len(entries) and self._key(memory, entries[row]) == ranks
        return self._object(memory, entries[row]) if found else 0

    def between(self, memory: Memory, low: Sequence[Any], high: Sequence[Any]) -> Sequence[Any]:
        """The objects with a key from `low` to `high`, both included."""
        least, greatest, entries = self._ranks(memory, low), self._ranks(memory, high), self.entries
        if least is None or greatest is None:
            return ()
        start = bisect_left(entries, least, key=lambda entry: self._key(memory, entry))
        stop = bisect_right(entries, greatest, start, key=lambda entry: self._key(memory, entry))
        return ArrayView(memory, entries[start], stop - start, self.entry) if stop > start else ()

    def _object(self, memory: Memory, entry: int) -> int:
        position: int = entry if self.in_place else _read_target(memory, entry)
        return position

    def _key(self, memory: Memory, entry: int) -> list[Any]:
        position = self._object(memory, entry)
        return [read(memory, position + offset) for read, offset in self.fields]

    def _ranks(self, memory: Memory, key: Sequence[Any]) -> list[Any] | None:
        """None for a key that no index holds: None, NaN, or an object of another package."""
        ranks = [None if part is None else rank(memory, part) for rank, part in zip(self.rankers, key, strict=True)]
        return None if None in ranks else ranks


def index_of(memory: Memory, index_id: int) -> HashTable | SortedIndex:
    if index_id not in memory.tables:
        schema = memory.image.schema
        index = schema.indexes[index_id]
        memory.tables[index_id] = (
            HashTable(memory, index_id + 1, schema.field(index.struct, index.fields[0]).offset)
            if schema.is_hashed(index)
            else SortedIndex(memory, index_id)
        )
    found: HashTable | SortedIndex = memory.tables[index_id]
    return found


def find_by_key(memory: Memory, index_id: int, key: Sequence[Any]) -> int:
    index = index_of(memory, index_id)
    if isinstance(index, SortedIndex):
        return index.find(memory, key)
    return 0 if key[0] is None else index.find(memory, key[0])


def _order(schema: ir.Schema, type_: ir.Type) -> tuple[readers.Read, Callable[[Memory, Any], Any]]:
    """How a stored key, and one that the caller gives, become values that compare as the index is ordered."""
    match type_:
        case ir.OptionalType(item):
            return _order(schema, item)
        case ir.PointerType():
            return _read_target, lambda memory, view: view._at if _is_in(view, memory) else None
        case ir.SubtypeType():
            return readers.U16.read, lambda _, kind: kind._id
        case ir.TextType(ir.Text.NAME):
            return lambda memory, at: fold(readers.TEXT.read(memory, at)), lambda _, name: fold(name)
        case ir.TextType():
            return readers.TEXT.read, lambda _, text: str.__str__(text)
        case ir.ScalarType(ir.Scalar.FIXED):
            return readers.I64.read, lambda _, key: (key if isinstance(key, Fixed) else Fixed(key)).millionths
        case ir.ScalarType(scalar) if scalar.is_float:
            rounded = to_f32 if scalar is ir.Scalar.F32 else float
            return readers.number(scalar).read, lambda _, number: None if math.isnan(number) else rounded(number)
        case ir.EnumType(name):
            stored = readers.number(schema.enum[name].scalar)
            return stored.read, lambda _, member: readers.stored_value(member, stored)
        case _:
            assert isinstance(type_, ir.ScalarType), "no other type can be indexed"
            return readers.number(type_.scalar).read, lambda _, number: number


def _is_in(view: object, memory: Memory) -> bool:
    if not isinstance(view, View):
        raise TypeError(f"the key of a pointer field is a view, not {type(view).__name__}")
    return view._memory is memory
