"""An open package: the base of each generated `Package`, which adds the schema's lookups."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.diagnostics import suggest
from polyglot.runtime import lookups, paths, readers
from polyglot.runtime.bindings import Bindings, fields_of, struct_of
from polyglot.runtime.container import Section
from polyglot.runtime.memory import Memory
from polyglot.runtime.opening import Source, open_image
from polyglot.runtime.scanning import NOTHING_AHEAD
from polyglot.runtime.sequences import ArrayView, ChainView
from polyglot.runtime.views import View


class Package:
    """It needs no closing: its bytes stay for as long as it, or anything read from it, is in use."""

    __slots__ = ("_memory",)
    _bindings: ClassVar[Bindings]

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    @classmethod
    def _open(cls, source: Source, patches: Iterable[Source], dependencies: Iterable[Source], *, trusted: bool) -> Self:
        image = open_image(
            source,
            schema=cls._bindings.schema,
            encoded_schema=cls._bindings.encoded_schema,
            patches=patches,
            dependencies=dependencies,
            trusted=trusted,
        )
        return cls(Memory(image, cls._bindings))

    @property
    def checksum(self) -> int:
        """That of the package as stored and patched, before linking or conversion: what the next patch names."""
        image = self._memory.image
        return image.checksum if image.stored_checksum is None else image.stored_checksum

    def find[T: View](self, kind: type[T], path: str) -> T | None:
        """The object with this path, if there is one and it is of this type or a subtype."""
        self._struct(kind)
        return self._view_at(kind, paths.paths_of(self._memory).find(self._memory, path))

    def all[T: View](self, kind: type[T]) -> Sequence[T]:
        """Every object of this type and its subtypes, in the order of the file."""
        parts: list[Sequence[T]] = [
            ArrayView(self._memory, one.position, one.count, readers.embedded(one.id, one.size // one.count))
            for one in self._sections(kind)
        ]
        return parts[0] if len(parts) == 1 else ChainView(parts)

    def path_of(self, view: View) -> str:
        if not isinstance(view, View) or view._memory is not self._memory:
            raise ValueError(f"this {type(view).__name__} was not read from this package")
        if (path := paths.path_of(view)) is None:
            raise ValueError(f"this {type(view).__name__} is part of another object, and has no path of its own")
        return path

    def column(self, kind: type[View], name: str) -> NDArray[Any]:
        """One field, such as `level` or `pos.x`, of each object that `all` lists, as a read-only array.

        Numbers are not copied if the objects are all of one type. Enums and `fixed` give their stored integers,
        vectors and fixed arrays add a dimension, and an optional number gives a masked array.
        """
        sections = self._sections(kind)
        type_, offset = self._locate(kind, name)
        if isinstance(type_, ir.OptionalType) and not type_.boxed:
            numbers = self._numbers(sections, type_.item, offset, name)
            flag = offset + self._bindings.schema.extent(type_.item).size
            absent = ~self._numbers(sections, ir.ScalarType(ir.Scalar.BOOL), flag, name)
            return np.ma.MaskedArray(numbers, np.broadcast_to(absent, numbers.shape[::-1]).T)
        return self._numbers(sections, type_, offset, name)

    def __repr__(self) -> str:
        count = sum(section.count for section in paths.paths_of(self._memory).objects)
        return f"<{self._bindings.package} package of {count} objects>"

    def _struct(self, kind: type[View]) -> ir.StructDef:
        if not (
            isinstance(kind, type) and issubclass(kind, View) and getattr(kind, "_bindings", None) is self._bindings
        ):
            raise TypeError(f"expected a view class of {self._bindings.package}, whose name ends in View, not {kind!r}")
        return struct_of(kind)

    def _sections(self, kind: type[View]) -> list[Section]:
        return self._memory.image.objects(self._struct(kind).name)

    def _view_at[T: View](self, kind: type[T], position: int) -> T | None:
        if not position:
            return None
        memory = self._memory
        view, unpack = memory.views[paths.paths_of(memory).section_at(position).id]
        return view(memory, position, NOTHING_AHEAD, *unpack(memory.data, position)) if issubclass(view, kind) else None

    def _one[T: View](self, kind: type[T], index_id: int, *key: object) -> T | None:
        return self._view_at(kind, lookups.find_by_key(self._memory, index_id, key))

    def _many(self, index_id: int, low: Sequence[object], high: Sequence[object] | None = None) -> Sequence[Any]:
        index = lookups.index_of(self._memory, index_id)
        assert isinstance(index, lookups.SortedIndex)
        return index.between(self._memory, low, high or low)

    def _locate(self, kind: type[View], name: str) -> tuple[ir.Type, int]:
        """The type and offset of a dotted name. Each step is an attribute, or a name as the schema spells it."""
        schema, offset = self._bindings.schema, 0
        type_: ir.Type = ir.StructType(struct_of(kind).name)
        for step in name.split("."):
            members: dict[str, tuple[ir.Type, int]] = {}
            if isinstance(type_, ir.StructType):
                for attribute, field in fields_of(self._bindings.views[schema.struct[type_.name].id]).items():
                    members[field.name] = members[attribute] = field.type, field.offset
            elif isinstance(type_, ir.VectorType):
                component = ir.ScalarType(type_.vector.scalar)
                members = {letter: (component, 4 * number) for number, letter in enumerate(type_.vector.components)}
            if step not in members:
                raise ValueError(f"{type_} has no field '{step}'{suggest(step, members)}")
            type_, within = members[step]
            offset += within
        return type_, offset

    def _numbers(self, sections: Sequence[Section], type_: ir.Type, offset: int, name: str) -> NDArray[Any]:
        shape: list[int] = []
        element = type_
        while isinstance(element, ir.FixedArrayType):
            shape.append(element.length)
            element = element.item
        if isinstance(element, ir.VectorType):
            shape.append(len(element.vector.components))
        if not isinstance(element, ir.ScalarType | ir.EnumType | ir.VectorType):
            raise TypeError(f"a column holds numbers, and '{name}' is of type {type_}: read it through all()")
        dtype = np.dtype((f"<{self._bindings.schema.scalar_of(element).code}", tuple(shape)))
        buffer = self._memory.buffer
        parts = [np.ndarray(one.count, dtype, buffer, one.position + offset, one.size // one.count) for one in sections]
        numbers = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
        numbers.flags.writeable = False
        return numbers
