"""Turns a written type into the IR's."""

from polyglot.analysis import literals
from polyglot.analysis.scope import Scope
from polyglot.ir import limits
from polyglot.ir import types as t
from polyglot.ir.encoding import SIMPLE_TYPES
from polyglot.syntax import nodes as n

_SYNONYMS = {
    "byte": "u8",
    "int": "i32",
    "s32": "i32",
    "uint": "u32",
    "float": "f32",
    "double": "f64",
    "text": "string",
    "hash": "string",
    "path": "file",
}
BUILT_IN: dict[str, t.Type] = {str(type_): type_ for type_ in SIMPLE_TYPES}
BUILT_IN |= {synonym: BUILT_IN[name] for synonym, name in _SYNONYMS.items()}

_C_NAMES = {"sbyte": "i8", "short": "i16", "ushort": "u16", "long": "i64", "ulong": "u64", "decimal": "fixed"}
_C_NAMES |= {
    f"{sign}int{bits}{end}": f"{sign or 'i'}{bits}"
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
    for end in ("", "_t")
}
_C_NAMES |= {f"{word}{size}": f"vec{size}" for word in ("float", "Vector") for size in (2, 3, 4)}
_GENERIC = {"map": (2, "map<Key, Value>"), "type": (1, "type<Base>")}


def can_be_hidden(name: str) -> bool:
    """Whether a declared type may take this name."""
    return not isinstance(BUILT_IN.get(name), t.ScalarType | t.BigIntType) and name not in ("ptr", "auxptr")


def resolve(scope: Scope, written: n.TypeName, in_model: bool) -> t.Type:
    """A model that is named without `ptr` becomes a pointer: a child of a model, and otherwise an aux object."""
    type_ = _resolve(scope, written, in_model, 0)
    if isinstance(type_, t.PointerType) and not written.keyword:
        return t.PointerType(type_.target, True, type_.aux, type_.child)
    return type_


def _resolve(scope: Scope, written: n.TypeName, in_model: bool, depth: int) -> t.Type:
    depth += len(written.suffixes) + (len(written.arguments) == 2)
    if depth > limits.MAX_TYPE_DEPTH:
        raise scope.reject(written.name, f"a type has at most {limits.MAX_TYPE_DEPTH} containers within one another")
    type_ = _generic(scope, written, in_model, depth) if written.arguments else _named(scope, written, in_model)
    for suffix in written.suffixes:
        type_ = _optional(scope, type_, written, suffix) if suffix.kind == "?" else _array(scope, type_, suffix)
    return type_


def _named(scope: Scope, written: n.TypeName, in_model: bool) -> t.Type:
    name, keyword = written.name, written.keyword
    if name.text not in scope.declared:
        if built_in := BUILT_IN.get(name.text):
            if keyword:
                raise scope.reject(name, f"'{keyword.text}' needs a declared type, and '{name.text}' is built in")
            return built_in
        if name.text in _C_NAMES:
            raise scope.reject(name, f"unknown type '{name.text}'; did you mean '{_C_NAMES[name.text]}'?")
        if name.text in _GENERIC:
            raise scope.reject(name, f"this type is written '{_GENERIC[name.text][1]}'")
    if keyword and keyword.kind == "POINTER":
        target = scope.find_struct(name, "a pointer's target")
        return t.PointerType(target.name, not keyword.text.endswith("!"), keyword.text.startswith("aux"))
    declared = scope.find(name, () if keyword else BUILT_IN)
    if not declared.is_struct:
        return t.EnumType(name.text)
    if keyword:
        raise scope.reject(name, f"'{name.text}' is a struct, not an enum")
    return t.PointerType(name.text, False, not in_model, in_model) if declared.model else t.StructType(name.text)


def _generic(scope: Scope, written: n.TypeName, in_model: bool, depth: int) -> t.Type:
    name, arguments = written.name, written.arguments
    if name.text not in _GENERIC:
        hint = "; an array is written 'Type[]'" if len(arguments) == 1 else "; a map is written 'map<Key, Value>'"
        raise scope.reject(name, f"unknown type '{name.text}<>'{scope.suggest(name.text, _GENERIC) or hint}")
    count, usage = _GENERIC[name.text]
    first = arguments[0]
    if written.keyword:
        raise scope.reject(name, f"'{written.keyword.text}' needs a declared type")
    if len(arguments) != count or (count == 1 and (first.keyword or first.suffixes or first.arguments)):
        raise scope.reject(name, f"this type is written '{usage}'")
    if count == 1:
        return t.SubtypeType(scope.find_struct(first.name, "the base in type<>").name)
    key = _resolve(scope, first, in_model, depth)
    if not scope.enum_schema.can_be_map_key(key):
        raise scope.reject(first.name, f"a map's key is an integer, an enum, a string or a name, not {key}")
    return t.MapType(key, _resolve(scope, arguments[1], in_model, depth))


def _optional(scope: Scope, item: t.Type, written: n.TypeName, suffix: n.Token) -> t.Type:
    if isinstance(item, t.OptionalType):
        raise scope.reject(suffix, "this type is optional already")
    if isinstance(item, t.PointerType):
        if written.keyword and not item.nullable:
            raise scope.reject(suffix, f"'{written.keyword.text}' is never null, so it cannot be optional")
        return t.PointerType(item.target, True, item.aux, item.child)
    return item if isinstance(item, t.FileType) else t.OptionalType(item)


def _array(scope: Scope, item: t.Type, suffix: n.Token) -> t.Type:
    size = suffix.text[1:-1].strip()
    if not size:
        return t.ArrayType(item)
    length = literals.integer(scope, n.Literal(n.Token("NUMBER", size, suffix.line, suffix.column + 1)))
    if not 0 < length <= limits.MAX_STRUCT_SIZE:
        raise scope.reject(suffix, f"a fixed array has from 1 to {limits.MAX_STRUCT_SIZE:,} elements")
    return t.FixedArrayType(item, length)
