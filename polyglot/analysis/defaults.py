"""Turns a written value into a constant of a given type."""

import re

import msgspec

from polyglot.analysis import literals
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.ir import Constant
from polyglot.ir import types as t
from polyglot.ir.constants import can_have_default
from polyglot.ir.rounding import to_f32
from polyglot.syntax import nodes as n

_FIXED_PLACES = 6
_BOOLS = {"true": True, "false": False, "1": True, "0": False}


def default_of(scope: Scope, type_: t.Type, value: n.Value) -> Constant | None:
    """None if the value only spells out what the field holds anyway."""
    if _is_blank(type_, value):
        return None
    if isinstance(type_, t.PointerType):
        raise scope.reject(value.token, "a pointer cannot have a default; give its target in the data")
    if not can_have_default(type_):
        raise scope.reject(value.token, f"a field of type {type_} cannot have a default")
    return constant(scope, type_, value)


def constant(scope: Scope, type_: t.Type, value: n.Value) -> Constant:
    match type_:
        case t.ScalarType(scalar):
            return number(scope, scalar, value)
        case t.OptionalType(item):
            return constant(scope, item, value)
        case t.TextType(kind):
            return _json(scope, value) if kind is t.Text.JSON else literals.text(scope, value)
        case t.EnumType(name):
            return _enum_value(scope, name, value)
        case t.BigIntType():
            return literals.integer(scope, value, quotes=True)
        case t.VectorType(vector):
            return _vector(scope, vector, value)
        case t.SubtypeType(base):
            named = scope.find_struct(literals.word(scope, value), "this default")
            if named.incomplete or any(ancestor.name == base for ancestor in named.lineage()):
                return named.name
            raise scope.reject(value.token, f"'{named.name}' is not '{base}' or a subtype of it")
        case t.ArrayType(item):
            return tuple(constant(scope, item, one) for one in _items(scope, value))
        case t.FixedArrayType(item, length):
            return tuple(constant(scope, item, one) for one in _items(scope, value, length))
        case _:
            raise ValueError(f"{type_} has no constants")


def number(scope: Scope, scalar: t.Scalar, value: n.Value) -> bool | int | float:
    if scalar is t.Scalar.BOOL:
        if isinstance(value, n.Literal) and not value.owner and value.token.text.lower() in _BOOLS:
            return _BOOLS[value.token.text.lower()]
        raise scope.reject(value.token, "expected true or false")
    if scalar.is_float:
        return literals.real(scope, value, scalar)
    fixed = scalar is t.Scalar.FIXED
    whole = literals.integer(scope, value, places=_FIXED_PLACES * fixed, quotes=fixed)
    check_fit(scope, scalar, whole, value.token)
    return whole


def check_fit(scope: Scope, scalar: t.Scalar, whole: int, token: n.Token) -> None:
    least, greatest = scalar.limits
    if not least <= whole <= greatest:
        span = "" if scalar is t.Scalar.FIXED else f", which holds {least} to {greatest}"
        raise scope.reject(token, f"this value does not fit {scalar}{span}")


def member_value(scope: Scope, declared: Declared, value: n.Value) -> int:
    """A number, a member's name or, for flags, several of them joined by `|`."""
    enum, members = declared.name, declared.members
    if isinstance(value, n.Union):
        if declared.node.keyword != "flags":
            raise scope.reject(value.token, f"'|' joins flags, and '{enum}' is a plain enum")
        mask = 0
        for item in value.items:
            mask |= member_value(scope, declared, item)
        return mask
    if not isinstance(value, n.Literal) or value.token.kind == "NUMBER":
        return literals.integer(scope, value)
    if value.owner and scope.find(value.owner) is not declared:
        raise scope.reject(value.owner, f"expected a member of '{enum}'")
    name = value.token.text
    if value.token.kind == "STRING":
        raise scope.reject(value.token, f"a member of '{enum}' is written without quotes")
    if member := members.get(name):
        scope.refer(value.token, member.location)
        return member.value
    if declared.incomplete:
        raise RejectedError
    which = "member" if enum in scope.enums else "earlier member"
    raise scope.reject(value.token, f"'{enum}' has no {which} '{name}'{scope.suggest(name, members)}")


def _is_blank(type_: t.Type, value: n.Value) -> bool:
    if isinstance(value, n.Listed):
        return not value.items and isinstance(type_, t.ArrayType | t.MapType | t.CurveType | t.StructType)
    has_null = isinstance(type_, t.FileType) or (isinstance(type_, t.PointerType) and type_.nullable)
    if not isinstance(value, n.Literal) or value.owner:
        return False
    return value.token.text in (("null", '""') if has_null else ("null",) if isinstance(type_, t.OptionalType) else ())


def _enum_value(scope: Scope, name: str, value: n.Value) -> int:
    enum = scope.enums[name]
    whole = member_value(scope, scope.declared[name], value)
    if isinstance(value, n.Literal) and value.token.kind != "NUMBER":
        return whole
    valid = not whole & ~enum.mask if enum.is_flags else any(member.value == whole for member in enum.members)
    if not (valid or scope.declared[name].incomplete):
        raise scope.reject(value.token, f"this number is not a value of '{name}'")
    return whole


def _items(scope: Scope, value: n.Value, count: int | None = None, maker: str = "") -> tuple[n.Value, ...]:
    if not isinstance(value, n.Listed) or (value.token.kind == "NAME" and value.token.text != maker):
        raise scope.reject(value.token, "expected a list, such as [1, 2]")
    if count is not None and len(value.items) != count:
        raise scope.reject(value.token, f"expected {count} values, found {len(value.items)}")
    return value.items


def _vector(scope: Scope, vector: t.Vector, value: n.Value) -> tuple[Constant, ...]:
    color = vector is t.Vector.COLOR
    if color and value.token.kind == "STRING":
        written = literals.text(scope, value)
        if not re.fullmatch(r"#(?:[0-9a-fA-F]{2}){3,4}", written):
            raise scope.reject(value.token, 'expected "#RRGGBB" or "#RRGGBBAA"')
        return tuple(to_f32(byte / 255) for byte in bytes.fromhex(written[1:] + "ff")[:4])
    opaque = (1.0,) if color and isinstance(value, n.Listed) and len(value.items) == 3 else ()
    items = _items(scope, value, len(vector.components) - len(opaque), vector.value)
    return (*(number(scope, vector.scalar, item) for item in items), *opaque)


def _json(scope: Scope, value: n.Value) -> str:
    written = literals.text(scope, value)
    try:
        msgspec.json.decode(written)
        return msgspec.json.format(written, indent=-1)
    except msgspec.DecodeError, RecursionError:
        raise scope.reject(value.token, 'expected JSON inside the quotes, such as "{}" or "[1, 2]"') from None
