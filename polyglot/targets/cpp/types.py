"""The C++ type of a field in a view, in an object, and as the key of a lookup."""

from typing import assert_never

from polyglot import ir
from polyglot.targets.cpp.names import Names

SCALARS = {
    ir.Scalar.BOOL: "bool",
    ir.Scalar.F32: "float",
    ir.Scalar.F64: "double",
    ir.Scalar.FIXED: "::polyglot::fixed",
} | {one: f"::std::{'u' * (one[0] == 'u')}int{one[1:]}_t" for one in ir.Scalar if one.is_integer}


def view_type(names: Names, type_: ir.Type) -> str:
    match type_:
        case ir.ScalarType(scalar):
            return SCALARS[scalar]
        case ir.TextType() | ir.VectorType() | ir.BigIntType() | ir.CurveType() | ir.FileType():
            return f"::polyglot::{type_}"
        case ir.EnumType(name) | ir.StructType(name):
            return names.view(name)
        case ir.SubtypeType(base):
            return f"::polyglot::type<{names.view(base)}>"
        case ir.PointerType(target, nullable):
            return f"::polyglot::{'ptr' if nullable else 'non_null_ptr'}<{names.view(target)}>"
        case ir.ArrayType(item):
            return f"::polyglot::array<{view_type(names, item)}>"
        case ir.FixedArrayType(item, length):
            return f"::std::array<{view_type(names, item)}, {length}>"
        case ir.OptionalType(item):
            return f"::polyglot::{'boxed' if type_.boxed else 'optional'}<{view_type(names, item)}>"
        case ir.MapType(key, item):
            return f"::polyglot::map<{view_type(names, key)}, {view_type(names, item)}>"
        case _:
            assert_never(type_)


def owned_type(names: Names, type_: ir.Type) -> str:
    match type_:
        case ir.ScalarType() | ir.VectorType() | ir.EnumType() | ir.SubtypeType():
            return view_type(names, type_)
        case ir.TextType(ir.Text.NAME) | ir.BigIntType() | ir.CurveType():
            return f"::polyglot::owned::{type_}"
        case ir.TextType():
            return "::std::string"
        case ir.FileType():
            return "::polyglot::owned::file"
        case ir.StructType(name):
            return names.owned(name)
        case ir.PointerType(target):
            return f"{names.owned(target)}*"
        case ir.ArrayType(item):
            return f"::std::vector<{owned_type(names, item)}>"
        case ir.FixedArrayType(item, length):
            return f"::std::array<{owned_type(names, item)}, {length}>"
        case ir.OptionalType(item):
            return f"{'::polyglot::owned::box' if type_.boxed else '::std::optional'}<{owned_type(names, item)}>"
        case ir.MapType(key, item):
            return f"::std::map<{owned_type(names, key)}, {owned_type(names, item)}, ::std::less<>>"
        case _:
            assert_never(type_)


def key_type(names: Names, type_: ir.Type) -> str:
    plain = type_.item if isinstance(type_, ir.OptionalType) else type_
    if isinstance(plain, ir.PointerType):
        return f"const {names.view(plain.target)}*"
    return "::std::string_view" if isinstance(plain, ir.TextType) else view_type(names, plain)
