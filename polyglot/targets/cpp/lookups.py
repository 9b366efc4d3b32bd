"""The lookup methods of the generated package class."""

from collections.abc import Iterator

from msgspec import Struct

from polyglot import ir
from polyglot.targets.cpp.names import Names, Scope
from polyglot.targets.cpp.types import key_type


class Lookup(Struct, frozen=True):
    doc: str
    result: str
    name: str
    parameters: str
    body: str


def build_lookups(names: Names, schema: ir.Schema) -> Iterator[Lookup]:
    for id_ in range(len(schema.indexes)):
        yield from _methods(names, schema, id_)


def _methods(names: Names, schema: ir.Schema, id_: int) -> Iterator[Lookup]:
    index = schema.indexes[id_]
    view = names.view(index.struct)
    keys = [names.fields[index.struct][field] for field in index.fields]
    scope = Scope()
    arguments = [scope.claim(key) for key in keys]
    types = [key_type(names, schema.field(index.struct, field).type) for field in index.fields]
    parameters = [f"{type_} {argument}" for type_, argument in zip(types, arguments, strict=True)]
    comparisons = [f"&{view}::{key}, {argument}" for key, argument in zip(keys, arguments, strict=True)]
    search = f"this->sorted<{view}>({id_})" + "".join(f".equal({one})" for one in comparisons[:-1])
    many = f"::polyglot::index_range<{view}>"
    subject = f"{index.struct} with this {' and '.join(index.fields)}"

    if index.kind is ir.IndexKind.INDEX:
        doc, result, body = f"Every {subject}.", many, f"{search}.equal({comparisons[-1]}).all()"
    else:
        doc, result, body = f"The {subject}, or null.", f"const {view}*", f"{search}.only({comparisons[-1]})"
        if schema.is_hashed(index):
            body = f"this->hashed<{view}>({id_}, {comparisons[-1]})"
    yield Lookup(doc, result, names.lookups[id_], ", ".join(parameters), body)

    if id_ in names.range_lookups:
        low, high = scope.claim("low"), scope.claim("high")
        leading = f" with this {' and '.join(index.fields[:-1])}" if len(keys) > 1 else ""
        yield Lookup(
            f"Every {index.struct}{leading} whose {index.fields[-1]} is from {low} to {high}, both included, in order.",
            many,
            names.range_lookups[id_],
            ", ".join([*parameters[:-1], f"{types[-1]} {low}", f"{types[-1]} {high}"]),
            f"{search}.between(&{view}::{keys[-1]}, {low}, {high}).all()",
        )
