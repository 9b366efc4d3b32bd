"""The C# spelling of everything that a schema names. A name that is taken gets a trailing underscore."""

from collections.abc import Container

from polyglot.ir import Schema, StructDef
from polyglot.targets.naming import pascal_case

_KEYWORDS = frozenset(
    """abstract as base bool break byte case catch char checked class const continue decimal default delegate do double
    else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is
    lock long namespace new nint nuint null object operator out override params private protected public readonly ref
    return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
    unchecked unsafe ushort using var virtual void volatile while""".split()  # noqa: SIM905
)
_FOREIGN_NAMESPACES = frozenset({"System", "Microsoft", "UnityEngine", "UnityEditor"})
_SEEN_BY_RUNTIME = frozenset({"Runtime", "System", "UnityEngine"})
"""Names that would clash with the runtime, or hide what it uses, if they were declared in the namespace Polyglot."""
_CLASS_METHODS = frozenset({"ListFields", "ReadFields", "ReadFrom", "StoreFields"})
_NODE_METHODS = frozenset({"NodeType", "OnInit", "OnLoaded", "ReadValue", "RunHook", "StoreValue"})
_RESERVED_TYPES = _CLASS_METHODS | _NODE_METHODS | {"Package", "Schema", "TypeId"}
_RESERVED_FIELDS = _CLASS_METHODS | {
    *("Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"),
    *("Fill", "IsNull", "ToObject", "TryCast", "TypeId", "Untyped", "Visit", "Walk"),
}
_NODE_MEMBERS = _NODE_METHODS | {
    *("Collection", "FullKey", "Key", "Parent", "Path", "PropertyChanged", "Root"),
    *("Assign", "AttachPackage", "Bind", "BindField", "ContentHash", "Copy", "Descend", "Describe", "Flush", "Get"),
    *("Reset", "Set", "Unlocked", "Validate"),
    *("BeginNode", "ChildIn", "FillSlot", "FrozenIn", "LinkTarget", "LinkTargets", "LinkView", "LinkViews", "ListIn"),
    *("ListNode", "MapIn", "WriteSlot", "WriteValue"),
}


def unused(name: str, *taken: Container[str]) -> str:
    while any(name in names for names in taken):
        name += "_"
    return name


def claim(name: str, taken: set[str]) -> str:
    """An unused spelling, which then counts as taken."""
    taken.add(name := unused(name, taken))
    return name


class Names:
    """Each mapping is keyed by names as the schema spells them."""

    def __init__(self, project: str, schema: Schema) -> None:
        parts = [unused(part, _KEYWORDS) for part in project.split(".")]
        parts[0] = unused(parts[0], _FOREIGN_NAMESPACES)
        if parts[0] == "Polyglot" and len(parts) > 1:
            parts[1] = unused(parts[1], _SEEN_BY_RUNTIME)
        self.namespace = ".".join(parts)
        self.root = f"global::{self.namespace}."

        taken = set(_RESERVED_TYPES) | (_SEEN_BY_RUNTIME if self.namespace == "Polyglot" else set())
        self.type = {one.name: claim(pascal_case(one.name), taken) for one in (*schema.enums, *schema.structs)}
        self.view = {one.name: claim(f"{pascal_case(one.name)}View", taken) for one in schema.structs}

        self.member: dict[str, dict[str, str]] = {}
        for enum in schema.enums:
            taken = set()
            self.member[enum.name] = {one.name: claim(_member_spelling(one.name), taken) for one in enum.members}

        self.field: dict[str, dict[str, str]] = {}
        """Inherited fields included."""
        self.event: dict[str, dict[str, str]] = {}
        """The constants for a model's fields. Like `link`, it has inherited ones too."""
        self.link: dict[str, dict[str, str]] = {}
        tops = {schema.lineage(one.name)[0].name for one in schema.structs if one.model}
        self.nodes = {one.name for top in tops for one in schema.family(top)}
        """The classes that derive from ModelNode: every hierarchy with a model in it."""
        for struct in schema.structs:
            fields = self.field[struct.name] = dict(self.field[struct.base]) if struct.base else {}
            # No member may have the name of its type, and the views of subtypes repeat each field.
            taken = {self.type[struct.name], *(self.view[one.name] for one in schema.family(struct.name))}
            taken.update(_RESERVED_FIELDS, fields.values())
            if struct.name in self.nodes:
                taken |= _NODE_MEMBERS
            if struct.model:
                self._name_model(struct, taken)
            fields.update((one.name, claim(pascal_case(one.name), taken)) for one in struct.fields)

    def _name_model(self, struct: StructDef, taken: set[str]) -> None:
        events = self.event[struct.name] = dict(self.event.get(struct.base or "", {}))
        links = self.link[struct.name] = dict(self.link.get(struct.base or "", {}))
        taken.update(events.values(), links.values())
        events.update((one.name, claim(f"{pascal_case(one.name)}Changed", taken)) for one in struct.fields)
        for link in struct.links:
            if link.name not in links:
                links[link.name] = claim(f"LinkBy{pascal_case(link.name)}", taken)

    def type_id(self, struct: str) -> str:
        return f"{self.root}TypeId.{self.type[struct]}"


def _member_spelling(name: str) -> str:
    """`EASE_IN` would be unreadable without its underscore."""
    return name if name.isupper() and name[0].isalpha() else pascal_case(name)
