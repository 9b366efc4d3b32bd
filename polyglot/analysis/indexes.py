"""Checks keys and indexes."""

from polyglot.analysis.audiences import conditions_of_field, conditions_of_struct
from polyglot.analysis.names import folded
from polyglot.analysis.scope import Declared, Scope
from polyglot.ir import Field, Index, IndexKind, OptionalType
from polyglot.ir.types import can_be_indexed


def check_indexes(scope: Scope) -> None:
    lookups: dict[str, Index] = {}
    for struct in scope.structs.values():
        declared = scope.declared[struct.name]
        for index in struct.indexes:
            fault = next(filter(None, (_fault(scope, index, declared.fields[name]) for name in index.fields)), None)
            if fault:
                scope.error(index.location, fault)
            elif len(set(index.fields)) < len(index.fields):
                scope.error(index.location, "this index names a field twice")
            elif index.kind is IndexKind.KEY and (key := key_of(scope, declared)) and key is not index:
                hint = "; for a key of several fields, put [key(A, B)] on the type" * (key.struct == struct.name)
                scope.error(index.location, f"'{struct.name}' has a key already{hint}", key.location)
            else:
                _claim_lookups(scope, index, lookups)


def key_of(scope: Scope, declared: Declared) -> Index | None:
    """The first key that a struct inherits or declares."""
    indexes = (index for one in reversed(declared.lineage()) for index in scope.structs[one.name].indexes)
    return next((index for index in indexes if index.kind is IndexKind.KEY), None)


def _fault(scope: Scope, index: Index, field: Field) -> str | None:
    if not can_be_indexed(field.type):
        return f"'{field.name}' cannot be part of an index: it is {field.type}, not a number, enum, string or pointer"
    if index.kind is not IndexKind.KEY:
        return None
    if isinstance(field.type, OptionalType):
        return f"the key '{field.name}' cannot be optional; 'unique' allows that"
    if extra := conditions_of_field(scope, field) - conditions_of_struct(scope, index.struct):
        return f"the key '{field.name}' must be there wherever '{index.struct}' is, but {min(extra)} leaves it out"
    return None


def _claim_lookups(scope: Scope, index: Index, lookups: dict[str, Index]) -> None:
    """Generated code names a lookup `<struct>_by_<fields>`, and its sibling for ranges `..._range`."""
    name = f"{index.struct}By{''.join(index.fields)}"
    for lookup in (name, f"{name}Range"):
        other = lookups.setdefault(folded(lookup), index)
        if other is not index:
            message = f"this index and the one at {other.location} would both have a lookup named '{lookup}'"
            scope.error(index.location, message, other.location)
            return
