"""Lowers structs, with their fields and indexes."""

from collections.abc import Sequence
from contextlib import suppress

from polyglot.analysis import literals
from polyglot.analysis.attributes import Attributes
from polyglot.analysis.fields import for_each_config, lower_field
from polyglot.analysis.names import Names
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.ir import Field, Index, IndexKind, StructDef, limits


def lower_structs(scope: Scope, structs: Sequence[Declared], configs: Sequence[str]) -> None:
    """Fills `scope.structs`. Raises RejectedError if there are too many fields to go on."""
    names: dict[str, Names] = {}
    count = 0
    for declared in structs:
        scope.enter(declared)
        base = declared.base
        if base:
            declared.fields |= base.fields
            declared.incomplete |= base.incomplete
        names[declared.name] = Names(scope, "field", names[base.name] if base else None)
        scope.structs[declared.name] = _lower(scope, declared, names[declared.name], configs)
        count += len(declared.fields)
        if count > limits.MAX_FIELDS:
            message = f"a schema has at most {limits.MAX_FIELDS:,} fields, inherited ones counted for each struct"
            raise scope.reject(declared.location, message)


def _lower(scope: Scope, declared: Declared, names: Names, configs: Sequence[str]) -> StructDef:
    node = declared.node
    attributes = Attributes(scope, node.attributes, "struct")
    if declared.model and declared.base and not declared.base.model and declared.base.fields:
        scope.error(node.base, f"a model cannot derive from '{declared.base.name}', which has fields and is no model")
    if "root" in attributes and not (declared.model or declared.incomplete):
        scope.error(attributes.first["root"].name, "only a model can be a root; write 'model root'")
    fields, indexes = _fields(scope, declared, names, configs)
    for attribute in attributes.named(*IndexKind):
        with suppress(RejectedError):
            parts = [scope.find_field(declared, literals.word(scope, value)).name for value in attribute.arguments]
            kind, location = IndexKind(attribute.name.text), scope.locate(attribute.name)
            indexes.append(Index(struct=declared.name, kind=kind, fields=tuple(parts), location=location))
    offered = "non-instantiable" not in attributes and "no-instance" not in attributes
    return StructDef(
        name=declared.name,
        doc=attributes.doc(node.doc),
        aliases=attributes.aliases(declared.name),
        deprecated="deprecated" in attributes,
        location=declared.location,
        base=declared.base.name if declared.base else None,
        fields=tuple(fields),
        indexes=tuple(indexes),
        group=attributes.group(),
        rtti="rtti" in attributes,
        no_out="no-out" in attributes,
        as_file=offered and "no-asset" not in attributes and "value-type" not in attributes,
        as_aux=offered and "no-auxptr" not in attributes,
        model=declared.model,
        root=declared.model and "root" in attributes,
    )


def _fields(scope: Scope, declared: Declared, names: Names, configs: Sequence[str]) -> tuple[list[Field], list[Index]]:
    """Its own fields, and the indexes that are written on them."""
    fields: list[Field] = []
    indexes: list[Index] = []
    rejected = False
    for node in declared.node.fields:
        attributes = Attributes(scope, node.attributes, "field") if node.attributes else None
        location = scope.locate(node.name)
        is_new = names.declare(node.name.text, location)
        try:
            made = [lower_field(scope, declared, node, location, attributes)]
        except RejectedError:
            rejected = True
            continue
        if not is_new:
            rejected = True
            continue
        if attributes:
            if "build-config" in attributes:
                made = [field for field in for_each_config(made[0], configs) if names.declare(field.name, location)]
            names.add_aliases((alias for field in made for alias in field.aliases), location)
            for mark in attributes.named(*IndexKind):
                if "build-config" in attributes:
                    scope.error(mark.name, "a 'build-config' field cannot be part of an index")
                else:
                    kind, place = IndexKind(mark.name.text), scope.locate(mark.name)
                    indexes.append(Index(struct=declared.name, kind=kind, fields=(node.name.text,), location=place))
        fields += made
    declared.incomplete |= rejected
    declared.fields |= {field.name: field for field in fields}
    return fields, indexes
