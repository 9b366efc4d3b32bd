"""A slow decoder that construct builds from the IR.

It follows docs/format.md and shares no code with the writer or the runtime, so a mistake that both of those make
still shows. It also works out the size of each type for itself.
"""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache
from random import Random
from typing import Any, assert_never

import construct as c
import xxhash

from polyglot import ir
from polyglot.conformance.witness import Reading

type Parser = Any
"""A construct. The library has no type annotations."""


class Kind(IntEnum):
    """The sections that hold values. The others are reached through spans, or only speed up lookups."""

    OBJECTS = 1
    PATHS = 3
    RUNS = 4
    TEXT = 10


HEADER = c.Struct(
    "magic" / c.Bytes(8),
    "checksum" / c.Int64ul,
    "version" / c.Int32ul,
    "size" / c.Int32ul,
    "fingerprint" / c.Int64ul,
    "schema_size" / c.Int32ul,
    "section_count" / c.Int32ul,
    "schema" / c.Aligned(8, c.Bytes(c.this.schema_size)),
    "sections"
    / c.Array(
        c.this.section_count,
        c.Struct(*(name / c.Int32ul for name in ("kind", "id", "slot", "count", "position", "size"))),
    ),
)
"""The header, the embedded schema and the directory."""


def _then(parser: Parser, convert: Callable[[Any], Any]) -> Parser:
    return c.ExprAdapter(parser, lambda value, _: convert(value), None)


def _span(elements: Callable[[Any], Parser]) -> Parser:
    """`elements` is given the count, as an expression."""
    return c.FocusedSeq(
        "elements",
        "here" / c.Tell,
        "offset" / c.Int32sl,
        "count" / c.Int32ul,
        "elements" / c.Pointer(c.this.here + c.this.offset, elements(c.this.count)),
    )


def _array(item: Parser) -> Parser:
    return _then(_span(lambda count: c.Array(count, item)), list)


def _record(size: int, *members: tuple[int, Parser]) -> Parser:
    """The values at these offsets, as a list."""
    placed = (c.Pointer(c.this.start + offset, parser) for offset, parser in members)
    return _then(c.Sequence("start" / c.Tell, *placed, c.Seek(c.this.start + size)), lambda values: values[1:-1])


def _aligned(alignment: int, parser: Parser) -> Parser:
    return c.Aligned(alignment, parser) if alignment > 1 else parser


def _integer(scalar: ir.Scalar) -> Parser:
    """Floats are read as their bits."""
    return c.BytesInteger(scalar.size, signed=scalar.startswith(("i", "fixed")), swapped=True)


_BYTES = _span(c.Bytes)
_TEXT = _then(_BYTES, bytes.decode)
_POSITION = _then(c.Sequence(c.Tell, c.Int32sl), lambda pair: pair[0] + 1 + pair[1] if pair[1] else None)
_RESOURCE = c.Sequence(_TEXT, _BYTES)
_PATH = c.Struct("path" / _TEXT, "target" / _POSITION)
_RUN = c.Struct("prefix" / _TEXT, "first" / _POSITION, "count" / c.Int32ul, "number" / c.Int32ul)


class ReferenceDecoder:
    def __init__(self, schema: ir.Schema, package: bytes) -> None:
        self._schema = schema
        self._package = package
        self._parser = cache(self._make_parser)
        self._identity = cache(self._identify)
        header = HEADER.parse(package)
        stated = (header.version, header.size, header.checksum, header.fingerprint)
        if stated != (1, len(package), xxhash.xxh64_intdigest(package[16:]), xxhash.xxh64_intdigest(header.schema)):
            raise ValueError("the header's version, size, checksum or fingerprint is wrong")
        self._objects = [section for section in header.sections if section.kind == Kind.OBJECTS]
        positions = {
            s.kind: range(s.position, s.position + s.size, s.size // s.count) for s in header.sections if s.count
        }
        self._paths = positions.get(Kind.PATHS, range(0))
        self._runs = [self._at(position, _RUN) for position in positions.get(Kind.RUNS, ())]

    def read(self, limit: int, random: Random) -> Iterator[tuple[str, str, Reading]]:
        """All objects in file order. If there are more than `limit`, each struct gets an equal share of that."""
        is_large = sum(section.count for section in self._objects) > limit
        for section in self._objects:
            struct = self._schema.structs[section.id]
            share = min(section.count, max(2, limit // len(self._objects))) if is_large else section.count
            for row in sorted(random.sample(range(section.count), share)):
                position = section.position + row * struct.size
                path, _ = self._identity(position)
                yield path, struct.name, self._at(position, self._parser(ir.StructType(struct.name)))

    def _at(self, position: int, parser: Parser) -> Any:
        stream = io.BytesIO(self._package)
        stream.seek(position)
        return parser.parse_stream(stream)

    def _identify(self, position: int) -> list[str]:
        """The path and struct of the object at a position."""
        section = self._objects[bisect_right(self._objects, position, key=lambda section: section.position) - 1]
        struct = self._schema.structs[section.id]
        if started := bisect_right(self._runs, position, key=lambda run: run.first):
            run = self._runs[started - 1]
            if position < min(run.first + run["count"] * struct.size, section.position + section.size) and (
                run.first >= section.position
            ):
                suffix = (
                    run.number + (position - run.first) // struct.size if run.number else self._key(struct, position)
                )
                return [f"{run.prefix}{suffix}", struct.name]
        row = bisect_left(self._paths, position, key=lambda at: self._at(at + 8, _POSITION))
        entry = self._at(self._paths[row], _PATH)
        if entry.target != position:
            raise ValueError(f"nothing at position {position} has a path")
        return [entry.path, struct.name]

    def _key(self, struct: ir.StructDef, position: int) -> Any:
        key = self._schema.key_of(struct.name)
        if key is None:
            raise ValueError(f"a run derives paths from the key of {struct.name}, which has none")
        field = self._schema.field(struct.name, key.fields[0])
        return self._at(position + field.offset, self._parser(field.type))

    def _resource(self, position: int) -> Reading:
        path, data = self._at(position, _RESOURCE)
        return [path, len(data), xxhash.xxh64_intdigest(data)]

    def _make_parser(self, type_: ir.Type) -> Parser:
        """It leaves the stream at the end of the value."""
        match type_:
            case ir.ScalarType(scalar):
                return _integer(scalar)
            case ir.EnumType(name):
                return _integer(self._schema.enum[name].scalar)
            case ir.SubtypeType():
                return _then(c.Int16ul, lambda id_: self._schema.structs[id_].name)
            case ir.VectorType(vector):
                return _then(c.Array(len(vector.components), _integer(vector.scalar)), list)
            case ir.TextType():
                return _TEXT
            case ir.BigIntType():
                return _then(_BYTES, lambda data: int.from_bytes(data, "little", signed=True))
            case ir.CurveType():
                return _array(_then(c.Array(4, c.Int32ul), list))
            case ir.FileType():
                return _then(_POSITION, lambda position: position and self._resource(position))
            case ir.PointerType():
                return _then(_POSITION, lambda position: position and self._identity(position))
            case ir.StructType(name):
                # Bound late, since a struct may hold an array of itself.
                members = ((field.offset, self._later(field.type)) for field in self._schema.fields[name])
                return _record(self._schema.struct[name].size, *members)
            case ir.FixedArrayType(item, length):
                return _then(c.Array(length, self._parser(item)), list)
            case ir.ArrayType(item):
                return _array(self._parser(item))
            case ir.OptionalType(ir.StructType() | ir.FixedArrayType() as item):
                return _then(_array(self._parser(item)), lambda items: items[0] if items else None)
            case ir.OptionalType(item):
                flagged = c.Sequence(self._parser(item), c.Padded(self._alignment(item), c.Flag))
                return _then(flagged, lambda pair: pair[0] if pair[1] else None)
            case ir.MapType(key, item):
                return _array(self._entry(key, item))
            case _:
                assert_never(type_)

    def _later(self, type_: ir.Type) -> Parser:
        return c.LazyBound(lambda: self._parser(type_))

    def _entry(self, key: ir.Type, item: ir.Type) -> Parser:
        pair = c.Sequence(_aligned(self._alignment(item), self._parser(key)), self._parser(item))
        return _then(_aligned(max(self._alignment(key), self._alignment(item)), pair), list)

    def _alignment(self, type_: ir.Type) -> int:
        match type_:
            case ir.ScalarType(scalar):
                return scalar.size
            case ir.EnumType(name):
                return self._schema.enum[name].scalar.size
            case ir.SubtypeType():
                return 2
            case ir.StructType(name):
                return self._schema.struct[name].align
            case ir.OptionalType(ir.StructType() | ir.FixedArrayType()):
                return 4
            case ir.FixedArrayType(item) | ir.OptionalType(item):
                return self._alignment(item)
            case _:
                return 4
