"""Read-only Python objects over a graph's columns, for the project's own code."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from json import loads
from types import MappingProxyType
from typing import Any, NoReturn

from polyglot import ir
from polyglot.diagnostics import suggest
from polyglot.runtime.columns import NULL, Column, Items, Lists, Records, starts_of
from polyglot.sources.batches import Entry, FieldPath
from polyglot.sources.graph import Graph
from polyglot.sources.scalars import fixed_text
from polyglot.targets.naming import snake_case

type _Reader = Callable[[int, int, FieldPath], Any]
"""Takes a position in a column, the number of the object that it is in, and the path from that object."""


class SpoiledError(BaseException):
    """A value that was read is wrong. The argument is its object's number. `except Exception` does not catch it."""


class Record:
    """An object or an embedded struct. Its attributes are its fields, in snake_case."""

    __slots__ = ("_at", "_number", "_readers", "_row", "_struct")

    _at: FieldPath
    _number: int
    _readers: _Fields
    _row: int
    _struct: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._readers.read(name, self._row, self._number, self._at)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set '{name}': objects are read-only here")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and (self._number, self._at) == (other._number, other._at)

    def __hash__(self) -> int:
        return hash((self._number, self._at))

    def __repr__(self) -> str:
        return f"<{self._struct} {self._readers.inspector.graph.path_of(self._number)}>"


class Inspector:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._stores = cache(lambda struct: _Fields(self, struct, graph.stores[struct].records))

    def object(self, number: int) -> Record:
        if number >= self.graph.count:
            raise SpoiledError(number)
        struct = self.graph.struct_of(number)
        return self._stores(struct).record(number - self.graph.stores[struct].first, number, ())

    def reader(self, type_: ir.Type, column: Column) -> _Reader:
        if isinstance(column, Records):
            assert isinstance(type_, ir.StructType)
            return _Fields(self, type_.name, column).record
        if isinstance(column, Lists):
            return self._container(type_, column)
        values = column.tolist() if isinstance(column, Items) else column.values.tolist()
        convert = self._conversion(type_)
        return lambda row, _number, _at: convert(values[row])

    def _conversion(self, type_: ir.Type) -> Callable[[Any], Any]:
        match type_:
            case ir.PointerType():
                return lambda target: None if target == NULL else self.object(target)
            case ir.ScalarType(ir.Scalar.FIXED):
                return lambda millionths: Decimal(fixed_text(millionths))
            case ir.TextType(ir.Text.JSON):
                return loads
            case ir.VectorType() | ir.CurveType():
                return tuple
            case ir.EnumType(name) if self.graph.schema.enum[name].is_flags:
                flags = self.graph.schema.enum[name].members
                return lambda mask: frozenset(one.name for one in flags if one.value and one.value & mask == one.value)
            case ir.EnumType(name):
                return {one.value: one.name for one in reversed(self.graph.schema.enum[name].members)}.__getitem__
            case _:
                return lambda value: value

    def _container(self, type_: ir.Type, column: Lists) -> _Reader:
        starts, counts, items = starts_of(column.counts).tolist(), column.counts.tolist(), column.items
        if not len(items):
            empty: Any = MappingProxyType({}) if isinstance(type_, ir.MapType) else ()
            return lambda _row, _number, _at: None if isinstance(type_, ir.OptionalType) else empty
        if isinstance(type_, ir.MapType) and isinstance(items, Records):
            key, item = self.reader(type_.key, items.fields["key"]), self.reader(type_.item, items.fields["item"])

            def entries(row: int, number: int, at: FieldPath) -> Any:
                keys = (key(starts[row] + n, number, at) for n in range(counts[row]))
                return MappingProxyType(
                    {one: item(starts[row] + n, number, (*at, Entry(str(one), n))) for n, one in enumerate(keys)}
                )

            return entries
        inner = type_.item if isinstance(type_, ir.ArrayType | ir.FixedArrayType | ir.OptionalType) else type_
        element = self.reader(inner, items)
        if isinstance(type_, ir.OptionalType):
            return lambda row, number, at: element(starts[row], number, at) if counts[row] else None
        return lambda row, number, at: tuple(element(starts[row] + n, number, (*at, n)) for n in range(counts[row]))


class _Fields:
    """The columns of one struct at one site. Each becomes Python values when it is first read."""

    def __init__(self, inspector: Inspector, struct: str, records: Records) -> None:
        self.inspector = inspector
        self._struct = struct
        self._records = records
        fields = inspector.graph.schema.fields[struct]
        self._names = [snake_case(field.name) for field in fields]
        # The trailing underscore is for names that Python reserves.
        self._fields = {name + end: field for name, field in zip(self._names, fields, strict=True) for end in ("", "_")}
        self._fields |= {field.name: field for field in fields}
        self._readers: dict[str, _Reader] = {}

    def record(self, row: int, number: int, at: FieldPath) -> Record:
        record = Record()
        for name, value in zip(Record.__slots__, (at, number, self, row, self._struct), strict=True):
            object.__setattr__(record, name, value)
        return record

    def field(self, name: str) -> ir.Field:
        if name not in self._fields:
            raise AttributeError(f"{self._struct} has no field '{name}'{suggest(name, self._names)}")
        return self._fields[name]

    def read(self, name: str, row: int, number: int, at: FieldPath) -> Any:
        field = self.field(name)
        if not at and self.inspector.graph.holds_stand_in(number, field.name):
            raise SpoiledError(number)
        if name not in self._readers:
            self._readers[name] = self.inspector.reader(field.type, self._records.fields[field.name])
        return self._readers[name](row, number, (*at, field.name))


def spot(record: Record, field: str | None) -> tuple[int, FieldPath]:
    """The object that a record is in, and the path to the record or to one of its fields."""
    return record._number, record._at if field is None else (*record._at, record._readers.field(field).name)


def struct_of(record: Record) -> str:
    return record._struct
