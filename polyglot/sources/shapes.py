"""The msgspec types that rows of standard JSON are decoded into.

They start as narrow as can be: every field given, by its own name, in its usual form. A row that does not fit is shown
to `learn`, which widens them to the habits of the data at hand.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, assert_never

from msgspec import UNSET, Meta, Raw, Struct, defstruct
from msgspec.json import Decoder

from polyglot import ir
from polyglot.sources.batches import Fault
from polyglot.sources.lenient import Loose
from polyglot.sources.values import Converter, is_passed_over

_LESSONS_BY_FIELD = 3
"""After so many, all of a struct's fields may be omitted, so that a sparse struct is not remade for each one."""


class Habits(Struct):
    """How the data writes one struct."""

    spellings: dict[str, str] = {}
    omitted: set[str] = set()
    extras: dict[str, None] = {}
    """Keys that are passed over."""
    lessons: int = 0


class Slot(Struct, frozen=True):
    field: ir.Field | None
    """None for a key that is passed over."""
    annotation: Any
    omissible: bool


class Shape(Struct, frozen=True):
    """A struct's class, whose attributes are the slots in order."""

    class_: type[Struct]
    slots: tuple[Slot, ...]
    decode: Callable[[Any], Any]
    decode_array: Callable[[Any], list[Any]]


class Shapes:
    """`Raw` as an annotation means that the value is left as text: for `Converter`, or if its struct holds itself."""

    def __init__(
        self, converter: Converter, root: str, is_extra: Callable[[str], bool], renames: Mapping[str, str]
    ) -> None:
        """Of the keys of a row itself, `renames` gives some another name, and `is_extra` tells which to pass over."""
        self._converter = converter
        self._root = root
        self._is_extra = is_extra
        self._renames = renames
        self._habits: defaultdict[str, Habits] = defaultdict(Habits)
        self._unusual: set[ir.Type] = set()
        self.named_parts: set[ir.Type] = set()
        """Vectors that are written as objects."""
        self.loose_enums: set[ir.Type] = set()
        """Enums that are not always written as a member's exact name."""
        self._shapes: dict[str, Shape] = {}
        self._unfinished: set[str] = set()
        self._changed = False

    def row(self) -> Shape:
        return self._shape("", self._root)

    def of(self, struct: str) -> Shape:
        return self._shape(struct, struct)

    def learn(self, row: Loose) -> bool:
        """Whether it taught anything new."""
        self._changed = False
        self._learn_struct("", self._root, row)
        if self._changed:
            self._shapes.clear()
        return self._changed

    def _shape(self, role: str, struct: str) -> Shape:
        """`role` is the struct's name, or empty for a row, which has habits of its own."""
        if role not in self._shapes:
            habits = self._habits[role]
            self._unfinished.add(role)
            slots = {
                habits.spellings.get(field.name, field.name): Slot(
                    field, self._annotation(field.type), field.name in habits.omitted
                )
                for field in self._converter.schema.fields[struct]
                if not field.no_in and (role or self._has_key(field))
            }
            self._unfinished.remove(role)
            slots |= dict.fromkeys(habits.extras, Slot(None, Raw, omissible=True))
            class_ = defstruct(
                struct,
                [
                    (f"f{index}", slot.annotation, UNSET) if slot.omissible else (f"f{index}", slot.annotation)
                    for index, slot in enumerate(slots.values())
                ],
                rename={f"f{index}": key for index, key in enumerate(slots)},
                kw_only=True,
                forbid_unknown_fields=True,
                gc=False,
            )
            self._shapes[role] = Shape(
                class_, tuple(slots.values()), Decoder(class_).decode, Decoder(_generic(list, class_)).decode
            )
        return self._shapes[role]

    def _has_key(self, field: ir.Field) -> bool:
        """Whether a key of a row is known to give this field. Its own name may stand for another."""
        is_spelt = field.name in self._habits[""].spellings
        return not self._is_extra(field.name) and (is_spelt or self._renames.get(field.name, field.name) == field.name)

    def _annotation(self, type_: ir.Type) -> Any:
        if type_ in self._unusual:
            return Raw
        match type_:
            case ir.ScalarType(scalar):
                return _number(scalar)
            case ir.TextType(text):
                return Raw if text is ir.Text.JSON else str
            case ir.FileType() | ir.SubtypeType():
                return str
            case ir.EnumType(name):
                names = (member.name for member in self._converter.schema.enum[name].members)
                return str | int | tuple[str, ...] if type_ in self.loose_enums else _generic(Literal, *names)
            case ir.PointerType():
                return str | int | None
            case ir.BigIntType() | ir.CurveType():
                return Raw
            case ir.VectorType(vector):
                parts = [(letter, _number(vector.scalar)) for letter in vector.components]
                if type_ in self.named_parts:
                    return defstruct("Vector", parts, forbid_unknown_fields=True, gc=False)
                return _generic(tuple, *(part for _, part in parts))
            case ir.StructType(name):
                return Raw if name in self._unfinished else self.of(name).class_
            case ir.ArrayType(item):
                return _generic(list, self._annotation(item))
            case ir.FixedArrayType(item, length):
                return Annotated[_generic(list, self._annotation(item)), Meta(min_length=length, max_length=length)]
            case ir.OptionalType(item):
                return Raw if (inner := self._annotation(item)) is Raw else inner | None
            case ir.MapType(_, item):
                return _generic(dict, str, self._annotation(item))
            case _:
                assert_never(type_)

    def _learn_struct(self, role: str, struct: str, members: Loose) -> None:
        if not isinstance(members, dict):
            return
        habits, names = self._habits[role], self._converter.fields(struct)
        given = set()
        for key, value in members.items():
            name = key if role else self._renames.get(key, key)
            is_extra = not role and self._is_extra(name)
            field = None if is_extra else names.find(name)
            if not key.isprintable() or '"' in key or "\\" in key or key == "parent":
                continue
            if field is not None:
                given.add(field.name)
                self._changed |= field.name not in habits.spellings and key != field.name
                habits.spellings.setdefault(field.name, key)
                self._learn_value(field.type, value)
            elif (is_extra or is_passed_over(name)) and len(habits.extras) < 32:
                self._changed |= key not in habits.extras
                habits.extras[key] = None
        absent = [field for field in names.all if field.name not in given and field.name not in habits.omitted]
        if any(map(self._may_be_omitted, absent)):
            habits.lessons += 1
            fields = absent if habits.lessons <= _LESSONS_BY_FIELD else names.all
            habits.omitted |= {field.name for field in fields if self._may_be_omitted(field)}
            self._changed = True

    def _may_be_omitted(self, field: ir.Field) -> bool:
        faults: list[Fault] = []
        self._converter.omitted(field, (), faults)
        return not faults

    def _learn_value(self, type_: ir.Type, value: Loose) -> None:
        match type_, value:
            case ir.StructType(name), _:
                self._learn_struct(name, name, value)
            case ir.OptionalType(item), _ if value is not None:
                self._learn_value(item, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item), list(items):
                for element in items[:64]:
                    self._learn_value(item, element)
            case ir.MapType(_, item), dict(entries):
                self._learn_value(ir.ArrayType(item), list(entries.values()))
            case ir.EnumType(name), _:
                member = self._converter.members(name).find(value) if isinstance(value, str) else None
                if member is None or member.name != value:
                    self._note(self.loose_enums, type_)
            case ir.VectorType(vector), dict(parts) if parts.keys() == set(vector.components):
                self._note(self.named_parts, type_)
            case ir.VectorType(vector), list(parts) if len(parts) == len(vector.components):
                if type_ in self.named_parts:
                    self._note(self._unusual, type_)
            case (
                (ir.VectorType(ir.Vector.COLOR), _)
                | (ir.PointerType(), dict())
                | (ir.FileType(), dict() | None)
                | (ir.ArrayType(ir.BYTE), str())
            ):
                self._note(self._unusual, type_)

    def _note(self, types: set[ir.Type], type_: ir.Type) -> None:
        self._changed |= type_ not in types
        types.add(type_)


def _generic(container: Any, *arguments: Any) -> Any:
    return container[arguments if len(arguments) > 1 else arguments[0]]


def _number(scalar: ir.Scalar) -> Any:
    if scalar is ir.Scalar.FIXED:
        return Raw
    if scalar is ir.Scalar.BOOL:
        return bool | Annotated[int, Meta(ge=0, le=1)]
    if scalar.is_float:
        return float
    low, high = scalar.limits
    return Annotated[int, Meta(ge=low) if scalar is ir.Scalar.U64 else Meta(ge=low, le=high)]
