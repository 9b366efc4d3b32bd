"""Works out what `group` and `no-out` leave out, so that nothing which stays can need something that went."""

from polyglot.analysis.scope import Scope
from polyglot.ir import EnumDef, Field, OptionalType, StructDef, SubtypeType, declared_names


def conditions_of_struct(scope: Scope, name: str) -> set[str]:
    """The attributes that can leave it out, as they are written."""
    return {mark for one in scope.declared[name].lineage() for mark in _marks(scope.structs[one.name])}


def conditions_of_field(scope: Scope, field: Field) -> set[str]:
    """Those of the field and of the types that it mentions, but not those of its owner."""
    conditions = _marks(field)
    for name in declared_names(field.type):
        conditions |= _marks(scope.enums[name]) if name in scope.enums else conditions_of_struct(scope, name)
    return conditions


def check_subtype_defaults(scope: Scope) -> None:
    for struct in scope.structs.values():
        for field in struct.fields:
            if not isinstance(field.default, str):
                continue
            if isinstance(field.type.item if isinstance(field.type, OptionalType) else field.type, SubtypeType):
                own = conditions_of_field(scope, field) | conditions_of_struct(scope, struct.name)
                if "no-out" not in own and (extra := conditions_of_struct(scope, field.default) - own):
                    message = f"{min(extra)} leaves out the default '{field.default}', but not this field"
                    scope.error(field.location, message)


def _marks(declared: EnumDef | StructDef | Field) -> set[str]:
    marks = {f"group({declared.group})"} if declared.group else set()
    return marks | {"no-out"} if not isinstance(declared, EnumDef) and declared.no_out else marks
