"""A model's class as the runtime sees it. It is worked out when the first node is made."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from polyglot import ir
from polyglot.diagnostics import suggest
from polyglot.runtime.saving.catalog import Catalog
from polyglot.runtime.saving.codec import KeyCodec
from polyglot.runtime.saving.composites import FieldNames

if TYPE_CHECKING:
    from polyglot.runtime.model.node import Node


class Form(Enum):
    SINGLE = auto()
    LIST = auto()
    MAP = auto()


class Slot:
    """One field. Subtypes share it with the model that declares it."""

    keys: KeyCodec
    """Only a map has it."""

    def __init__(self, index: int, attribute: str, field: ir.Field, default: Callable[[], Any], catalog: Catalog):
        self.index = index
        self.attribute = attribute
        self.field = field
        self.name = field.name
        self.event = field.event or ir.Event(name=f"{field.name}Changed")
        held = field.type
        self.form = Form.SINGLE
        if isinstance(held, ir.MapType):
            self.form, self.keys, held = Form.MAP, catalog.key_codec(held.key), held.item
        elif isinstance(held, ir.ArrayType):
            self.form, held = Form.LIST, held.item
        self.codec = catalog.codec(field.type)
        self.default = None if (value := default()) is None else self.codec.store(value)
        """It is frozen, so nodes can share it."""
        self.item = catalog.codec(held)
        """For a single field, this is its `codec`."""
        self.child_type = held.target if isinstance(held, ir.PointerType) else ""
        """Empty if it holds values."""
        self.strict = isinstance(field.type, ir.PointerType) and not field.type.nullable

    def key_text(self, key: Any) -> str:
        """Of one of its children."""
        return (
            self.name if self.form is Form.SINGLE else str(key) if self.form is Form.LIST else self.keys.key_text(key)
        )


class Shape:
    def __init__(self, kind: type[Node], inherited: list[Slot]) -> None:
        self.catalog = catalog = kind._bindings.catalog
        schema = catalog.schema
        self.struct = schema.structs[kind._id]
        self.name = self.struct.name
        self.kind = kind
        fields = schema.fields[self.name]
        self.slots = inherited + [
            Slot(index, attribute, fields[index], kind._defaults[attribute], catalog)
            for index, attribute in enumerate(kind._attributes)
            if index >= len(inherited)
        ]
        self.child_slots = [slot for slot in self.slots if slot.child_type]
        self.by_name = {slot.name: slot for slot in self.slots}
        self.by_attribute = {slot.attribute: slot for slot in self.slots}
        self.names = FieldNames(fields)
        lineage = schema.lineage(self.name)
        self.is_root = any(struct.root for struct in lineage)
        links = {link.name: link for struct in lineage for link in struct.links}
        self.links = {field.name: links[field.name] for field in fields if field.name in links}

    def slot(self, field: str) -> Slot:
        if field not in self.by_name:
            raise KeyError(f"{self.name} has no field '{field}'{suggest(field, self.by_name)}")
        return self.by_name[field]

    def is_a(self, name: str) -> bool:
        return self.catalog.schema.is_a(self.name, name)


def shape_of(catalog: Catalog, name: str) -> Shape:
    kind: Any = catalog.object_class(name)
    shape: Shape = kind._shape()
    return shape
