"""A workload's schema as the peers hold it.

No peer has inheritance or pointers. A hierarchy becomes one table with every subtype's fields and a `variant` number,
since an absent field costs FlatBuffers and protobuf nothing. A pointer becomes the target's row, counted from 1 so that
null is the default, in the narrowest integer that fits.
"""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from benchmarks.processes import BenchmarkError
from polyglot import ir
from polyglot.targets.naming import pascal_case, snake_case


class Kind(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    RECORD = "record"
    REFERENCE = "reference"


class Named(Struct, frozen=True, kw_only=True):
    name: str

    @property
    def snake(self) -> str:
        return snake_case(self.name)

    @property
    def pascal(self) -> str:
        return pascal_case(self.snake)

    @property
    def camel(self) -> str:
        return self.pascal[0].lower() + self.pascal[1:]


class Member(Named, frozen=True, kw_only=True):
    kind: Kind
    owner: str
    """The struct that declares it."""
    scalar: ir.Scalar | None = None
    """How a number or a reference is stored."""
    declared: str = ""
    """The enum, embedded struct or pointer's target."""
    table: str = ""
    """The table of a reference's target."""
    many: bool = False
    optional: bool = False


class Record(Named, frozen=True, kw_only=True):
    """A struct, with inherited members included."""

    members: tuple[Member, ...]
    base: str | None = None

    @property
    def own(self) -> tuple[Member, ...]:
        return tuple(member for member in self.members if member.owner == self.name)


class Lookup(Struct, frozen=True, kw_only=True):
    index: ir.Index
    members: tuple[Member, ...]
    vector: str
    """The root's field that holds the rows in this order."""
    by_text: bool
    """Whether it finds one row by a string."""
    orders_rows: bool
    """Whether the table's own vector is sorted for it, so that it costs no bytes."""


class Table(Record, frozen=True, kw_only=True):
    """The root of a hierarchy. `members` has those of all subtypes, and `variants[0]` is the root itself."""

    variants: tuple[Record, ...]
    lookups: tuple[Lookup, ...]
    count: int
    row_number: ir.Scalar

    @property
    def rows(self) -> str:
        return f"{self.snake}_rows"

    @property
    def probe(self) -> Member:
        """The field that is read from a row that was found or pointed at: an integer, the key only if none else."""
        keys = {member for lookup in self.lookups if lookup.index.kind is ir.IndexKind.KEY for member in lookup.members}
        integers = (member for member in self.variants[0].members if member.scalar and member.scalar.is_integer)
        plain = (member for member in integers if not (member.many or member.optional or member.declared))
        return min(plain, key=keys.__contains__)

    @property
    def text_lookup(self) -> Lookup | None:
        return next((lookup for lookup in self.lookups if lookup.by_text), None)


class Shapes(Struct, frozen=True, kw_only=True):
    schema: ir.Schema
    records: Mapping[str, Record]
    """The embedded structs, each after those that it holds."""
    tables: Mapping[str, Table]

    @property
    def largest(self) -> Table:
        return max(self.tables.values(), key=lambda table: table.count)

    @property
    def searchable(self) -> list[Table]:
        return [table for table in self.tables.values() if table.text_lookup]


def shapes_of(schema: ir.Schema, counts: Mapping[str, int]) -> Shapes:
    """`counts` is the number of objects of each struct."""
    totals = {
        struct.name: sum(counts.get(subtype.name, 0) for subtype in schema.family(struct.name))
        for struct in schema.structs
        if struct.base is None
    }
    records = {
        struct.name: Record(
            name=struct.name,
            base=struct.base,
            members=tuple(
                _member(schema, owner.name, field, totals)
                for owner in schema.lineage(struct.name)
                for field in owner.fields
            ),
        )
        for struct in schema.structs
    }
    embedded: dict[str, Record] = {}

    def embed_parts(record: Record) -> None:
        for member in record.members:
            if member.kind is Kind.RECORD and member.declared not in embedded:
                embed_parts(records[member.declared])
                embedded[member.declared] = records[member.declared]

    for record in records.values():
        embed_parts(record)
    tables = {name: _table(schema, records, name, count) for name, count in totals.items() if name not in embedded}
    return Shapes(schema=schema, records=embedded, tables=tables)


def _row_number(count: int) -> ir.Scalar:
    return next(scalar for scalar in (ir.Scalar.U8, ir.Scalar.U16, ir.Scalar.U32) if count <= scalar.limits[1])


def _member(schema: ir.Schema, owner: str, field: ir.Field, totals: Mapping[str, int]) -> Member:
    type_ = field.type
    scalar: ir.Scalar | None = None
    declared = table = ""
    match type_.item if isinstance(type_, ir.ArrayType | ir.OptionalType) else type_:
        case ir.ScalarType(scalar):
            kind = Kind.NUMBER
        case ir.EnumType(declared):
            kind, scalar = Kind.NUMBER, schema.enum[declared].scalar
        case ir.TextType():
            kind = Kind.TEXT
        case ir.StructType(declared):
            kind = Kind.RECORD
        case ir.PointerType(declared):
            table = schema.lineage(declared)[0].name
            kind, scalar = Kind.REFERENCE, _row_number(totals[table])
        case _:
            raise BenchmarkError(f"{owner}.{field.name}: the peers have no form for {type_}")
    return Member(
        name=field.name,
        kind=kind,
        owner=owner,
        scalar=scalar,
        declared=declared,
        table=table,
        many=isinstance(type_, ir.ArrayType),
        optional=isinstance(type_, ir.OptionalType),
    )


def _table(schema: ir.Schema, records: Mapping[str, Record], name: str, count: int) -> Table:
    variants = tuple(records[struct.name] for struct in schema.family(name))
    members = {member.name: member for variant in variants for member in variant.own}
    if len(members) < sum(len(variant.own) for variant in variants):
        raise BenchmarkError(f"two subtypes of {name} declare one field name, so they cannot share a peer's table")
    lookups = []
    for index in schema.struct[name].indexes:
        by_text = schema.is_hashed(index)
        orders_rows = by_text and index.kind is ir.IndexKind.KEY
        suffix = "rows" if orders_rows else "_".join(["by", *map(snake_case, index.fields)])
        lookups.append(
            Lookup(
                index=index,
                members=tuple(members[field] for field in index.fields),
                vector=f"{snake_case(name)}_{suffix}",
                by_text=by_text,
                orders_rows=orders_rows,
            )
        )
    return Table(
        name=name,
        members=tuple(members.values()),
        variants=variants,
        lookups=tuple(lookups),
        count=count,
        row_number=_row_number(count),
    )
