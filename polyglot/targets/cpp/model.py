"""The finished model of a header, over which the templates only loop and branch."""

from collections.abc import Iterator, Sequence
from functools import cache
from graphlib import TopologicalSorter
from operator import attrgetter
from typing import ClassVar

from msgspec import Struct

from polyglot import ir
from polyglot.ir.layout import TAG_SIZE, embedded_structs
from polyglot.targets.cpp import literals
from polyglot.targets.cpp.lookups import Lookup, build_lookups
from polyglot.targets.cpp.names import Names
from polyglot.targets.cpp.nodes import Node, build_marks, build_nodes
from polyglot.targets.cpp.types import SCALARS, owned_type, view_type
from polyglot.targets.rendering import Job


class Enumerator(Struct, frozen=True):
    doc: list[str]
    schema_name: str
    name: str
    deprecated: bool
    value: str


class Enum(Struct, frozen=True):
    doc: list[str]
    declared: ir.EnumDef
    attribute: str
    name: str
    qualified: str
    integer: str
    members: list[Enumerator]


class Field(Struct, frozen=True):
    is_padding: ClassVar = False
    doc: list[str]
    schema_name: str
    name: str
    attribute: str
    view_type: str
    owned_type: str
    initializer: str
    offset: int
    size: int


class Padding(Struct, frozen=True):
    is_padding: ClassVar = True
    offset: int
    length: int


class Record(Struct, frozen=True):
    doc: list[str]
    declared: ir.StructDef
    attribute: str
    name: str
    view: str
    owned: str
    base: Record | None
    subtypes: list[str]
    fields: list[Field]
    """Its own, as declared."""
    layout: list[Field | Padding]
    """The same by offset, with every gap filled, since compilers differ on where they pad and what they reuse."""


class Header(Struct, frozen=True):
    namespace: str
    guard: str
    groups: Sequence[str]
    enums: list[Enum]
    has_flags: bool
    structs: list[Record]
    """In order of id."""
    definitions: list[Record]
    """Each after those that it holds."""
    lookups: list[Lookup]
    schema_lines: list[str]
    nodes: dict[str, Node]
    marks: list[str]


def build_header(job: Job) -> Header:
    schema = job.schema
    builder = _Builder(Names(job.name, schema), schema)
    records: dict[str, Record] = {}
    for struct in schema.structs:
        records[struct.name] = builder.record(struct, records[struct.base] if struct.base else None)
    order = TopologicalSorter({struct.name: embedded_structs(struct) for struct in schema.structs}).static_order()
    namespace, nodes = builder.names.namespace, build_nodes(builder.names, schema)
    return Header(
        namespace=namespace,
        guard=f"POLYGLOT_GENERATED_{namespace.replace('::', '_IN_')}_HPP",
        groups=schema.groups,
        enums=[builder.enum(enum) for enum in schema.enums],
        has_flags=any(enum.is_flags for enum in schema.enums),
        structs=list(records.values()),
        definitions=[records[name] for name in order],
        lookups=list(build_lookups(builder.names, schema)),
        schema_lines=literals.byte_lines(job.encoded_schema),
        nodes=nodes,
        marks=build_marks(builder.names, schema) if nodes else [],
    )


class _Builder:
    def __init__(self, names: Names, schema: ir.Schema) -> None:
        self.names = names
        self.schema = schema
        self.facts = cache(lambda type_: (view_type(names, type_), owned_type(names, type_), schema.extent(type_).size))

    def enum(self, enum: ir.EnumDef) -> Enum:
        spelling = self.names.members[enum.name]
        members = [
            Enumerator(
                literals.comment_lines(one.doc),
                one.name,
                spelling[one.name],
                one.deprecated,
                literals.integer(one.value),
            )
            for one in enum.members
        ]
        name, qualified = self.names.types[enum.name], self.names.view(enum.name)
        doc, attribute = literals.comment_lines(enum.doc), literals.deprecation(enum)
        return Enum(doc, enum, attribute, name, qualified, SCALARS[enum.scalar], members)

    def record(self, struct: ir.StructDef, base: Record | None) -> Record:
        fields = [self.field(struct, field) for field in struct.fields]
        start = base.declared.size if base else TAG_SIZE * struct.tagged
        return Record(
            doc=literals.comment_lines(struct.doc),
            declared=struct,
            attribute=literals.deprecation(struct),
            name=self.names.types[struct.name],
            view=self.names.view(struct.name),
            owned=self.names.owned(struct.name),
            base=base,
            subtypes=[self.names.view(heir.name) for heir in self.schema.family(struct.name)[1:]],
            fields=fields,
            layout=list(_padded(fields, start, struct.size)),
        )

    def field(self, struct: ir.StructDef, field: ir.Field) -> Field:
        view, owned, size = self.facts(field.type)
        return Field(
            doc=literals.comment_lines(field.doc),
            schema_name=field.name,
            name=self.names.fields[struct.name][field.name],
            attribute=literals.deprecation(field),
            view_type=view,
            owned_type=owned,
            initializer=literals.initializer(self.names, self.schema, field),
            offset=field.offset,
            size=size,
        )


def _padded(fields: list[Field], start: int, end: int) -> Iterator[Field | Padding]:
    for field in sorted(fields, key=attrgetter("offset")):
        if field.offset > start:
            yield Padding(start, field.offset - start)
        yield field
        start = field.offset + field.size
    if end > start:
        yield Padding(start, end - start)
