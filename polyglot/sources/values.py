"""Turns loose JSON values into typed ones, and says what is wrong with them.

| Type | Typed value |
| --- | --- |
| numbers, `fixed`, enums, flags, `bigint` | the stored number |
| text, `file`, `type<>` | str |
| vectors; `curve` | a tuple; a list of tuples of four |
| pointers | a `Reference` |
| structs | a dict with every field |
| arrays; maps; `T?` | a sequence; a dict by typed key; the item or None |
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, assert_never

from polyglot import ir
from polyglot.sources import scalars
from polyglot.sources.batches import Entry, Fault, FieldPath, Inline, Reference, Written
from polyglot.sources.lenient import MAX_DEPTH, TOO_DEEP, Loose, Number, Repeating
from polyglot.sources.names import Names, fold
from polyglot.sources.scalars import BadValueError, mismatch, shown

_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,24})")
_FLAG_SEPARATORS = re.compile(r"[|,]")


def integer_in(text: str) -> int | None:
    """The integer that a key or a path spells in plain decimal."""
    return int(text) if _INTEGER.fullmatch(text) and text != "-0" else None


def is_passed_over(key: str) -> bool:
    """Whether a key that names no field is a note, or a leftover that means nothing."""
    return key.startswith("#") or key in ("_rtti_type", "$schema")


def repeats(members: dict[str, Any], at: FieldPath) -> list[Fault]:
    """A fault for each key that comes again."""
    pairs = members.repeats if isinstance(members, Repeating) else ()
    return [Fault((*at, Written(key, nth)), f"'{key}' is given twice") for key, nth in pairs if not key.startswith("#")]


class Converter:
    """For one whole schema. A wrong value adds to `faults` and gives a stand-in, so that one run finds them all."""

    def __init__(self, schema: ir.Schema) -> None:
        self.schema = schema
        self.fields = cache(lambda struct: Names(schema.fields[struct]))
        """The names of a struct's fields, inherited ones included."""
        self.members = cache(lambda enum: Names(schema.enum[enum].members))
        self.numbers = cache(lambda enum: {member.name: member.value for member in schema.enum[enum].members})

    @cached_property
    def structs(self) -> Names[ir.StructDef]:
        return Names(self.schema.structs)

    def convert(self, type_: ir.Type, value: Loose, at: FieldPath, faults: list[Fault]) -> Any:
        try:
            if len(at) > MAX_DEPTH:
                raise BadValueError(TOO_DEEP)
            return self._typed(type_, value, at, faults)
        except BadValueError as error:
            faults.append(Fault(at, str(error)))
            return self._blank(type_, at, [])

    def omitted(self, field: ir.Field, at: FieldPath, faults: list[Fault]) -> Any:
        """The value of a field that is not given. `at` ends with the field."""
        if field.default is not None:
            return field.default
        if field.checks.required and not field.no_in:
            faults.append(Fault(at, "a value is required"))
        return self._blank(field.type, at, faults)

    def struct_named(self, value: Loose, base: str | None = None) -> str:
        """The struct that a value names, which must be `base` or a subtype. Raises `BadValueError`."""
        if not isinstance(value, str):
            raise mismatch("a type's name", value)
        if (struct := self.structs.find(value)) is None:
            names = Names(self.schema.family(base)) if base else self.structs
            raise BadValueError(f"unknown type '{value}'{names.hint(value)}")
        if base and not self.schema.is_a(struct.name, base):
            raise BadValueError(f"'{struct.name}' is not {base} or one of its subtypes")
        return struct.name

    def record(self, struct: str, value: Loose, at: FieldPath, faults: list[Fault]) -> dict[str, Any]:
        """Every field of a struct, from an object in which inherited fields are flat or under `parent`."""
        if not isinstance(value, dict):
            raise mismatch(f"an object with the fields of {struct}", value)
        given: dict[str, Any] = {}
        for field, key, item in self.given(struct, value, at, faults):
            if field.name in given:
                faults.append(Fault((*at, *key), f"the field '{field.name}' is given twice"))
            elif field.no_in:
                faults.append(Fault((*at, *key), f"'{field.name}' is [no-in], so data cannot give it"))
            else:
                given[field.name] = self.convert(field.type, item, (*at, field.name), faults)
        for field in self.schema.fields[struct]:
            if field.name not in given:
                given[field.name] = self.omitted(field, (*at, field.name), faults)
        return given

    def key(self, type_: ir.Type, text: str) -> Any:
        """A key, which JSON and paths spell as text whatever its type. Raises `BadValueError`."""
        if isinstance(type_, ir.TextType):
            return text
        whole = integer_in(text)
        return self._typed(type_, text if whole is None else whole, (), [])

    def given(
        self, struct: str, members: dict[str, Any], at: FieldPath, faults: list[Fault], within: FieldPath = ()
    ) -> Iterator[tuple[ir.Field, FieldPath, Loose]]:
        """Each member that is a field, with the steps to its key."""
        names, base = self.fields(struct), self.schema.struct[struct].base
        faults += repeats(members, (*at, *within))
        for key, item in members.items():
            field, steps = names.find(key), (*within, Written(key))
            if key == "parent" and base and isinstance(item, dict) and self._means_base(base, field, item):
                yield from self.given(base, item, at, faults, steps)
            elif field is not None:
                yield field, steps, item
            elif not is_passed_over(key) and not self._is_left_by_putki(struct, key, item):
                faults.append(Fault((*at, *steps), f"unknown field '{key}' in {struct}{names.hint(key)}", stale=True))

    def _is_left_by_putki(self, struct: str, key: str, item: Loose) -> bool:
        """Putki's editor leaves an empty `F` beside the `FDefault` that `[build-config]` makes of it."""
        return not item and any(field.config and field.config[0] == key for field in self.schema.fields[struct])

    def _means_base(self, base: str, field: ir.Field | None, members: dict[str, Any]) -> bool:
        """Whether an object under `parent` holds inherited fields, where a field may have that name too."""
        if field is None:
            return True
        inherited = self.fields(base)
        return field.name != "parent" and all(
            inherited.find(key) or key == "parent" or is_passed_over(key) for key in members
        )

    def _typed(self, type_: ir.Type, value: Loose, at: FieldPath, faults: list[Fault]) -> Any:
        match type_:
            case ir.ScalarType():
                return scalars.number(type_.scalar, value)
            case ir.TextType():
                return scalars.compact_json(value) if type_.text is ir.Text.JSON else scalars.text(value)
            case ir.StructType():
                return self.record(type_.name, value, at, faults)
            case ir.PointerType():
                return self._reference(type_, value, at)
            case ir.ArrayType() | ir.FixedArrayType():
                return self._array(type_, value, at, faults)
            case ir.EnumType():
                return self._enum(self.schema.enum[type_.name], value)
            case ir.OptionalType():
                return None if value is None else self._typed(type_.item, value, at, faults)
            case ir.MapType():
                return self._map(type_, value, at, faults)
            case ir.VectorType():
                return scalars.vector(type_.vector, value)
            case ir.BigIntType():
                return scalars.bigint(value)
            case ir.CurveType():
                return scalars.curve(value)
            case ir.SubtypeType():
                return self.struct_named(value, type_.base)
            case ir.FileType():
                if type(value) is dict and "path" in value and value.keys() <= {"path", "size", "hash"}:
                    value = value["path"]
                return "" if value is None else scalars.text(value)
            case _:
                assert_never(type_)

    def _blank(self, type_: ir.Type, at: FieldPath, faults: list[Fault]) -> Any:
        match type_:
            case ir.StructType():
                return {
                    field.name: self.omitted(field, (*at, field.name), faults)
                    for field in self.schema.fields[type_.name]
                }
            case ir.FixedArrayType():
                return [self._blank(type_.item, (*at, 0), faults)] * type_.length
            case ir.PointerType(child=True, nullable=False) if len(at) <= MAX_DEPTH:
                return self._reference(type_, {}, at)
            case ir.ArrayType() | ir.CurveType():
                return ()
            case ir.MapType():
                return {}
            case ir.FileType():
                return ""
            case _:
                return self.schema.zero(type_)

    def _array(self, type_: ir.ArrayType | ir.FixedArrayType, value: Loose, at: FieldPath, faults: list[Fault]) -> Any:
        if type_.item == ir.BYTE and type(value) is str:
            items = scalars.lettered_bytes(value)
        elif isinstance(value, list):
            items = [self.convert(type_.item, item, (*at, index), faults) for index, item in enumerate(value)]
        else:
            raise mismatch("an array", value)
        if isinstance(type_, ir.FixedArrayType) and len(items) != type_.length:
            raise BadValueError(f"expected {type_.length} elements, found {len(items)}")
        return items

    def _map(self, type_: ir.MapType, value: Loose, at: FieldPath, faults: list[Fault]) -> dict[Any, Any]:
        if not isinstance(value, dict):
            raise mismatch("an object of keys and values", value)
        if isinstance(value, Repeating):
            faults += [Fault((*at, Written(*again)), f"the key '{again[0]}' is given twice") for again in value.repeats]
        entries: dict[Any, Any] = {}
        for position, (text, item) in enumerate(value.items()):
            typed = self.convert(type_.item, item, (*at, Entry(text, position)), faults)
            try:
                if (key := self.key(type_.key, text)) in entries:
                    raise BadValueError(f"the key '{text}' is given twice, in two spellings")
                entries[key] = typed
            except BadValueError as error:
                faults.append(Fault((*at, Written(text)), str(error)))
        return entries

    def _enum(self, enum: ir.EnumDef, value: Loose) -> int:
        if type(value) is int:
            if value & ~enum.mask if enum.is_flags else all(member.value != value for member in enum.members):
                raise BadValueError(f"{value} is no value of {enum.name}")
            return value
        if enum.is_flags and isinstance(value, str | list):
            words = value if isinstance(value, list) else [word.strip() for word in _FLAG_SEPARATORS.split(value)]
            mask = 0
            for word in words:
                mask |= 0 if word == "" else self._member(enum, word)
            return mask
        return self._member(enum, value)

    def _member(self, enum: ir.EnumDef, word: Loose) -> int:
        if not isinstance(word, str):
            raise mismatch(f"a member of {enum.name}", word)
        names = self.members(enum.name)
        if (member := names.find(word)) is None:
            raise BadValueError(f"unknown member '{word}' of {enum.name}{names.hint(word)}")
        return member.value

    def _reference(self, type_: ir.PointerType, value: Loose, at: FieldPath) -> Reference:
        if value is None or type(value) is int:
            return value
        if isinstance(value, str):
            return str(value) or None
        if isinstance(value, Number):
            return value.text
        if not isinstance(value, dict):
            raise mismatch(f"a path, a key, null or an inline {type_.target}", value)
        faults: list[Fault] = []
        enveloped = self._is_envelope(type_, value)
        struct = self.struct_named(value["type"], type_.target) if enveloped else type_.target
        inside = (*at, Written("data")) if enveloped else at
        if len(inside) > MAX_DEPTH:
            raise BadValueError(TOO_DEEP)
        fields = self.record(struct, value.get("data", {}) if enveloped else value, inside, faults)
        found = [Fault(fault.path[len(inside) :], fault.message, fault.stale) for fault in faults]
        return Inline(struct, fields, enveloped, found)

    def _is_envelope(self, type_: ir.PointerType, members: dict[str, Any]) -> bool:
        keys = {key for key in members if not is_passed_over(key)}
        if "type" in keys and keys <= {"type", "data"}:
            # A child's own fields may be named Type and Data.
            named = self.structs.find(members["type"]) if isinstance(members["type"], str) else None
            own = {fold(field.name) for field in self.schema.fields[type_.target]}
            if not (type_.child and keys <= own) or (named and isinstance(members.get("data"), dict)):
                if again := repeats(members, ()):
                    raise BadValueError(again[0].message)
                return True
        if not type_.child:
            raise BadValueError(f'an inline object is written {{"type": {shown(type_.target)}, "data": {{...}}}}')
        return False
