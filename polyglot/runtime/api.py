"""Every name that generated code, and programs that use it, take from the runtime."""

from polyglot.runtime.bindings import Bindings, fields_of, struct_of
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.objects import DeprecatedAttribute, Object, deprecated_default, fresh
from polyglot.runtime.opening import Source
from polyglot.runtime.owning import Converter
from polyglot.runtime.package import Package
from polyglot.runtime.resources import FILE, Resource, ResourceView
from polyglot.runtime.values import Color, Curve, CurveKey, IVec2, IVec3, Name, Quat, Vec2, Vec3, Vec4
from polyglot.runtime.views import DeprecatedField, Field, View
from polyglot.runtime.visiting import visit, walk

__all__ = [
    "FILE",
    "Bindings",
    "Color",
    "Converter",
    "Curve",
    "CurveKey",
    "DeprecatedAttribute",
    "DeprecatedField",
    "Field",
    "Fixed",
    "IVec2",
    "IVec3",
    "Name",
    "Object",
    "Package",
    "PackageError",
    "Quat",
    "Reason",
    "Resource",
    "ResourceView",
    "Source",
    "Vec2",
    "Vec3",
    "Vec4",
    "View",
    "deprecated_default",
    "fields_of",
    "fresh",
    "struct_of",
    "visit",
    "walk",
]
