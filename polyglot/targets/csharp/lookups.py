"""The methods that each index gives the package class."""

from collections.abc import Iterator

from msgspec import Struct

from polyglot import ir
from polyglot.targets.csharp.spelling import Spelling
from polyglot.targets.naming import pascal_case

_TEXT_PARAMETERS = ("string", "Runtime::TextKey", "Runtime::Utf8Text")
"""Text in a package has an overload of its own, or C# would choose to make a string of it."""


class LookupNames(Struct, frozen=True):
    exact: str
    range: str | None
    """A hash table has no order, and so no range."""


class Method(Struct, frozen=True):
    doc: str
    signature: str
    body: str


def lookup_names(schema: ir.Schema) -> list[LookupNames]:
    """By index id."""
    names = []
    for index in schema.indexes:
        stem = f"Find{pascal_case(index.struct)}By{''.join(map(pascal_case, index.fields))}"
        exact = stem if index.kind is ir.IndexKind.INDEX else f"Try{stem}"
        names.append(LookupNames(exact, None if schema.is_hashed(index) else f"{stem}Range"))
    return names


def key_type(field: ir.Field) -> ir.Type:
    return field.type.item if isinstance(field.type, ir.OptionalType) else field.type


def lookup_methods(spelling: Spelling) -> Iterator[Method]:
    schema = spelling.schema
    for id_, (index, names) in enumerate(zip(schema.indexes, lookup_names(schema), strict=True)):
        fields = [schema.field(index.struct, name) for name in index.fields]
        has_text = any(isinstance(key_type(field), ir.TextType) for field in fields)
        for text in _TEXT_PARAMETERS if has_text else _TEXT_PARAMETERS[:1]:
            yield from _methods(spelling, id_, fields, names, text)


def _methods(spelling: Spelling, id_: int, fields: list[ir.Field], names: LookupNames, text: str) -> Iterator[Method]:
    index = spelling.schema.indexes[id_]
    view, last = spelling.view(ir.StructType(index.struct)), fields[-1]
    types = [text if isinstance(type_, ir.TextType) else spelling.view(type_) for type_ in map(key_type, fields)]
    # The prefix keeps parameters clear of keywords, and of `view`, `low` and `high`.
    keys = ["key" + spelling.names.field[index.struct][name] for name in index.fields] if fields[1:] else ["key"]
    parameters = [f"{type_} {key}" for type_, key in zip(types, keys, strict=True)]
    steps = [_step(spelling, field, key, key) for field, key in zip(fields, keys, strict=True)]
    leading = "".join([f"Sorted({id_})", *steps[:-1]])
    exact = leading + steps[-1]
    listed = " and ".join(index.fields)

    if index.kind is ir.IndexKind.INDEX:
        signature = f"Runtime::Matches<{view}> {names.exact}({', '.join(parameters)})"
        yield Method(f"Every {index.struct} with this {listed}.", signature, f"{exact}.All<{view}>()")
    else:
        if not names.range:
            body = f"TryHashed({id_}, {last.offset}, key, out view)"
        elif len(fields) == 1 and _is_integer(key_type(last)):
            body = f"{leading}.TryFind({last.offset}, {spelling.order(key_type(last))}, key, out view)"
        else:
            body = f"{exact}.TryFirst(out view)"
        signature = f"bool {names.exact}({', '.join(parameters)}, out {view} view)"
        yield Method(f"Finds the {index.struct} with this {listed}.", signature, body)

    if names.range:
        bounds = ", ".join([*parameters[:-1], f"{types[-1]} low", f"{types[-1]} high"])
        fixed = f" with this {' and '.join(index.fields[:-1])}" if fields[1:] else ""
        yield Method(
            f"Every {index.struct}{fixed} whose {last.name} is from low to high, both included.",
            f"Runtime::Matches<{view}> {names.range}({bounds})",
            f"{leading}{_step(spelling, last, 'low', 'high')}.All<{view}>()",
        )


def _step(spelling: Spelling, field: ir.Field, low: str, high: str) -> str:
    """Narrows a search by one field."""
    type_ = key_type(field)
    if isinstance(type_, ir.PointerType):
        return f".Pointer({field.offset}, {low}, {high})"
    if isinstance(type_, ir.ScalarType) and type_.scalar.is_float:
        return f".Real({field.offset}, {type_.scalar.size}, {low}, {high})"
    return f".{'Integer' if _is_integer(type_) else 'Text'}({field.offset}, {spelling.order(type_)}, {low}, {high})"


def _is_integer(type_: ir.Type) -> bool:
    """Whether it is stored as one."""
    if isinstance(type_, ir.ScalarType):
        return not type_.scalar.is_float
    return isinstance(type_, ir.EnumType | ir.SubtypeType)
