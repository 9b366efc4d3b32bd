"""An object as it is written, seen through its schema. Wrong values stay as they are, so that they can be mended."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec import Struct

from polyglot import ir
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.sources import Source
from polyglot.server.editing.spelling import COLOR, default_of, in_style, loose_of
from polyglot.sources.batches import Fault, Inline, Written
from polyglot.sources.lenient import Loose
from polyglot.sources.names import fold
from polyglot.sources.scalars import BadValueError, lettered_bytes
from polyglot.sources.values import Converter

type Step = str | int
type Steps = tuple[Step, ...]
"""Fields' names, positions, maps' keys as they are written, and `INSIDE`. `#name` first leads to an aux object."""

INSIDE = "."
"""The step from an optional to its value, and from a pointer to its inline object."""

_REAL = ir.ScalarType(ir.Scalar.F32)


class Record(Struct, frozen=True, eq=False, dict=True):
    """An object file or a row, with the aux and inline objects in it."""

    converter: Converter
    path: str
    struct: str
    source: Source
    row: int
    tree: Loose

    @cached_property
    def root(self) -> Value:
        keys = () if self.source.table else ("data",)
        return Value(self, ir.StructType(self.struct), _dig(self.tree, keys), keys=keys)

    @cached_property
    def aux(self) -> list[Value]:
        """Those that can be read."""
        entries = None if self.source.table else _dig(self.tree, ("aux",))
        found = []
        for position, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(ref := _dig(entry, ("ref",)), str) and ref.startswith("#"):
                with suppress(BadValueError):
                    type_ = ir.StructType(self.converter.struct_named(entry.get("type")))
                    found.append(Value(self, type_, entry.get("data"), step=str(ref), keys=("aux", position, "data")))
        return found

    def at(self, steps: Sequence[Step]) -> Value:
        value = next((aux for aux in self.aux if steps and aux.step == steps[0]), self.root)
        for step in steps[len(value.steps) :]:
            value = value.child(step)
        return value

    def pointers(self) -> Iterator[Value]:
        for top in self.root, *self.aux:
            yield from top.pointers()

    def objects(self) -> list[Value]:
        return [self.root, *self.aux, *(pointer.child(INSIDE) for pointer in self.pointers() if pointer.inline)]


class Value(Struct, frozen=True, eq=False, dict=True):
    """One value in a record. It never changes: `replaced` gives the record's next tree."""

    record: Record
    type: ir.Type
    raw: Loose
    """As it is written, or else its default."""
    parent: Value | None = None
    step: Step | None = None
    keys: Steps = ()
    """The way to it from its parent, as the file spells it."""
    field: ir.Field | None = None
    given: bool = True

    @property
    def schema(self) -> ir.Schema:
        return self.record.converter.schema

    @cached_property
    def steps(self) -> Steps:
        return (self.parent.steps if self.parent else ()) + (() if self.step is None else (self.step,))

    @property
    def written(self) -> Steps:
        """The way to it from the top of the record's tree."""
        return (self.parent.written if self.parent else ()) + self.keys

    @property
    def is_object(self) -> bool:
        return self.parent is None or isinstance(self.parent.type, ir.PointerType)

    @property
    def struct(self) -> str:
        assert isinstance(self.type, ir.StructType)
        return self.type.name

    @property
    def path(self) -> str:
        """For an object, its path. For another value, the one that an inline object in its place would have."""
        if self.parent is None:
            return f"{self.record.path}{self.step or ''}"
        if self.field:
            return f"{self.parent.path}{'.' if self.parent.steps else '#'}{self.step}"
        is_passage = isinstance(self.parent.type, ir.PointerType | ir.OptionalType)
        return self.parent.path if is_passage else f"{self.parent.path}[{self.step}]"

    @property
    def locked(self) -> bool:
        if self.field and self.field.readonly:
            return True
        return self.parent.locked if self.parent else self.record.source.read_only

    @property
    def is_key(self) -> bool:
        key = self.field and self.parent and self.parent.is_object and self.schema.key_of(self.parent.struct)
        return isinstance(key, ir.Index) and self.step in key.fields

    @property
    def is_name(self) -> bool:
        """Whether other objects may refer to its object by it, as a key or as part of a row's path."""
        if self.parent and isinstance(self.parent.type, ir.OptionalType):
            return self.parent.is_name
        table = self.record.source.table
        if table and table.path and self.field and len(self.steps) == 1:
            words = (self.field.name, *self.field.aliases)
            return self.is_key or any(f"{{{fold(word)}}}" in fold(table.path) for word in words)
        return self.is_key

    @cached_property
    def typed(self) -> Any:
        """As `Converter` gives it. A wrong value gives a stand-in."""
        return self.record.converter.convert(self.type, self.raw, (), [])

    @property
    def faults(self) -> list[Fault]:
        found: list[Fault] = []
        self.record.converter.convert(self.type, self.raw, (), found)
        return found

    @property
    def inline(self) -> Inline | None:
        is_inline = isinstance(self.type, ir.PointerType) and isinstance(self.raw, dict)
        return self.typed if is_inline and isinstance(self.typed, Inline) else None

    @cached_property
    def parts(self) -> Any:
        """The list or dict that its children are in. None if it is written as something that has none."""
        match self.type, self.raw:
            case ir.StructType() | ir.MapType() | ir.VectorType() | ir.PointerType(), dict():
                return self.raw
            case ir.VectorType(vector), list() if len(self.raw) == len(vector.components):
                return self.raw
            case ir.VectorType(), _ if self.type == COLOR and not self.faults:
                return loose_of(self.schema, COLOR, self.typed)
            case ir.ArrayType() | ir.FixedArrayType() | ir.CurveType(), list():
                return self.raw
            case ir.ArrayType(), dict() if self.parent and isinstance(self.parent.type, ir.CurveType):
                return self.raw
            case ir.ArrayType(ir.BYTE) | ir.FixedArrayType(ir.BYTE), str(letters):
                with suppress(BadValueError):
                    return lettered_bytes(letters)
        return None

    def child_steps(self) -> Sequence[Step]:
        if isinstance(self.type, ir.OptionalType | ir.PointerType):
            return [INSIDE] if self.inline or (isinstance(self.type, ir.OptionalType) and self.raw is not None) else []
        if self.parts is None:
            return []
        if isinstance(self.type, ir.StructType):
            return [field.name for field in self.schema.fields[self.struct] if not field.no_in]
        if isinstance(self.type, ir.VectorType):
            return range(len(self.type.vector.components))
        return list(self.parts) if isinstance(self.parts, dict) else range(len(self.parts))

    def children(self) -> list[Value]:
        return [self.child(step) for step in self.child_steps()]

    def child(self, step: Step) -> Value:
        """Raises `EditError` if there is none."""
        match self.type:
            case ir.OptionalType(item) if step == INSIDE and self.raw is not None:
                return Value(self.record, item, self.raw, self, step)
            case ir.PointerType() if step == INSIDE and (inline := self.inline):
                return self._part(ir.StructType(inline.struct), step, ("data",) if inline.enveloped else ())
            case ir.StructType(name) if step in self.child_steps():
                field = self.schema.field(name, str(step))
                return self._part(field.type, step, self._given.get(field.name) or self._home(field), field)
            case ir.VectorType(vector) if isinstance(step, int) and step in self.child_steps():
                letter = vector.components[step]
                keys = (key for key in self.parts if fold(key) == letter) if isinstance(self.parts, dict) else [step]
                key = next(iter(keys), letter)
                if letter == "a" and not _has(self.parts, key):
                    return Value(self.record, _REAL, 1, self, step, (key,), given=False)
                return self._part(ir.ScalarType(vector.scalar), step, (key,))
            case ir.ArrayType(item) | ir.FixedArrayType(item) | ir.MapType(_, item) if _has(self.parts, step):
                return self._part(item, step, (step,))
            case ir.CurveType() if _has(self.parts, step):
                return self._part(ir.ArrayType(_REAL), step, (step,))
        raise EditError(f"{self.path} has no '{step}'")

    def pointers(self) -> Iterator[Value]:
        """Those that are written, in it and in its inline objects."""
        if self.given and isinstance(ir.innermost(self.type), ir.PointerType | ir.StructType):
            if isinstance(self.type, ir.PointerType):
                yield self
            for child in self.children():
                yield from child.pointers()

    def replaced(self, new: Loose) -> Loose:
        """The record's tree, with another value here."""
        new = in_style(self.type, self.raw if self.given else None, new)
        if self.parent is None:
            return put(self.record.tree, self.keys, new)
        return self.parent.replaced(put(self.parent.parts, self.keys, new))

    def omitted(self) -> Loose:
        """The record's tree, with this field left to its default."""
        if not (self.given and self.parent):
            return self.record.tree
        members = _dig(self.parent.parts, self.keys[:-1])
        kept = {key: item for key, item in members.items() if key != self.keys[-1]}
        return self.parent.replaced(put(self.parent.parts, self.keys[:-1], kept))

    def _part(self, type_: ir.Type, step: Step, keys: Steps, field: ir.Field | None = None) -> Value:
        given = not keys or _has(_dig(self.parts, keys[:-1]), keys[-1])
        raw = _dig(self.parts, keys) if given else default_of(self.schema, type_, field)
        return Value(self.record, type_, raw, self, step, keys, field, given)

    @cached_property
    def _given(self) -> dict[str, Steps]:
        members = list(self.record.converter.given(self.struct, self.parts, (), []))
        return {
            field.name: tuple(step.key for step in steps if isinstance(step, Written))
            for field, steps, _ in reversed(members)
        }

    def _home(self, field: ir.Field) -> Steps:
        """Where a field goes that is not written yet: under `parent` if its neighbours are."""
        keys: Steps = ()
        for struct in reversed(self.schema.lineage(self.struct)):
            deeper = (*keys, "parent")
            if field in struct.fields or deeper in self._given.values() or not isinstance(_dig(self.raw, deeper), dict):
                break
            keys = deeper
        return (*keys, field.name)


def put(tree: Any, keys: Steps, new: Loose) -> Loose:
    """A copy that shares all that is not on the way to the new value."""
    if not keys:
        return new
    copy: list[Any] | dict[str, Any] = list(tree) if isinstance(tree, list) else dict(tree)
    copy[keys[0]] = put(_dig(tree, keys[:1]), keys[1:], new)  # type: ignore[index]
    return copy


def _has(container: Loose, key: Step) -> bool:
    if isinstance(container, list):
        return isinstance(key, int) and 0 <= key < len(container)
    return isinstance(container, dict) and key in container


def _dig(tree: Any, keys: Steps) -> Any:
    for key in keys:
        tree = tree[key] if _has(tree, key) else None
    return tree
