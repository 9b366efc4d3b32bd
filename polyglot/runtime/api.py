"""Every name that generated code, and programs that use it, take from the runtime."""

from polyglot.runtime.bindings import Bindings, fields_of, struct_of
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.objects import DeprecatedAttribute, Object, deprecated_default, fresh
from polyglot.runtime.opening import Source
from polyglot.runtime.owning import Converter
from polyglot.runtime.package import Package
from polyglot.runtime.resources import FILE, Resource, ResourceView
from polyglot.runtime.saving.errors import ModelError, Refusal
from polyglot.runtime.values import Color, Curve, CurveKey, IVec2, IVec3, Name, Quat, Vec2, Vec3, Vec4
from polyglot.runtime.views import DeprecatedField, Field, View
from polyglot.runtime.visiting import visit, walk
lazy from polyglot.runtime.model.collections import ObservedList, ObservedMap
lazy from polyglot.runtime.model.events import Binding, Event, Events, deferred
lazy from polyglot.runtime.model.links import BrokenLink
lazy from polyglot.runtime.model.node import Node
lazy from polyglot.runtime.model.properties import (
    DeprecatedProperty,
    ListProperty,
    MapProperty,
    Property,
    Readonly,
    initial,
)
lazy from polyglot.runtime.model.replication import Replica, Replicator

__all__ = [
    "FILE",
    "Binding",
    "Bindings",
    "BrokenLink",
    "Color",
    "Converter",
    "Curve",
    "CurveKey",
    "DeprecatedAttribute",
    "DeprecatedField",
    "DeprecatedProperty",
    "Event",
    "Events",
    "Field",
    "Fixed",
    "IVec2",
    "IVec3",
    "ListProperty",
    "MapProperty",
    "ModelError",
    "Name",
    "Node",
    "Object",
    "ObservedList",
    "ObservedMap",
    "Package",
    "PackageError",
    "Property",
    "Quat",
    "Readonly",
    "Reason",
    "Refusal",
    "Replica",
    "Replicator",
    "Resource",
    "ResourceView",
    "Source",
    "Vec2",
    "Vec3",
    "Vec4",
    "View",
    "deferred",
    "deprecated_default",
    "fields_of",
    "fresh",
    "initial",
    "struct_of",
    "visit",
    "walk",
]
