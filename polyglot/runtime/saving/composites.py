"""The codecs of containers, structs, engine values and pointers."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from polyglot import ir
from polyglot.runtime.bindings import fields_of
from polyglot.runtime.objects import Object
from polyglot.runtime.resources import Resource
from polyglot.runtime.saving.codec import Codec, KeyCodec, Spellings, Targets, Writing
from polyglot.runtime.saving.documents import Document, Record
from polyglot.runtime.saving.errors import MisfitError
from polyglot.runtime.saving.frozen import FrozenDict, FrozenList, frozen_class
from polyglot.runtime.saving.scalars import TextCodec
from polyglot.runtime.values import Curve

if TYPE_CHECKING:
    from polyglot.runtime.saving.catalog import Catalog


def each(convert: Callable[..., Any], items: Iterable[Any], *context: object) -> list[Any]:
    """Converts the elements of a list, noting the index of one that does not fit."""
    converted: list[Any] = []
    try:
        for item in items:
            converted.append(convert(item, *context))
    except MisfitError as misfit:
        misfit.within(len(converted))
        raise
    return converted


def at(step: object, convert: Callable[..., Any], *arguments: object) -> Any:
    try:
        return convert(*arguments)
    except MisfitError as misfit:
        misfit.within(step)
        raise


def by_key(keys: KeyCodec, document: Document) -> dict[Any, Document]:
    """A map's document with its keys read, in key order."""
    if not isinstance(document, dict):
        raise MisfitError("a map is expected here")
    entries = {keys.parse_key(text): item for text, item in document.items()}
    if len(entries) < len(document):
        raise MisfitError("two keys mean the same")
    return in_key_order(keys, entries)


def in_key_order[T](keys: KeyCodec, entries: Mapping[Any, T]) -> dict[Any, T]:
    return {key: entries[key] for key in sorted(entries, key=keys.rank)}


class ListCodec(Codec):
    def __init__(self, label: str, item: Codec, length: int | None = None) -> None:
        self.label = label
        self.item = item
        self.length = length

    def store(self, value: Any) -> Any:
        return FrozenList(each(self.item.store, self._elements(value)))

    def write(self, value: Any, writing: Writing) -> Document:
        return each(self.item.write, self._elements(value), writing)

    def read(self, document: Document, targets: Targets) -> Any:
        if not isinstance(document, list):
            raise self.misfit(document)
        return each(self.item.read, self._elements(document), targets)

    def same(self, left: Any, right: Any, /) -> bool:
        return len(left) == len(right) and all(map(self.item.same, left, right, strict=True))

    def _elements(self, value: Any) -> Sequence[Any]:
        if not isinstance(value, Sequence) or isinstance(value, str) or self.length not in (None, len(value)):
            raise self.misfit(value)
        return value


class VectorCodec(ListCodec):
    """Also a curve's key."""

    def __init__(self, label: str, item: Codec, kind: Any) -> None:
        super().__init__(label, item, len(kind.__struct_fields__))
        self.kind = kind

    def store(self, value: Any) -> Any:
        return self.kind(*super().store(value))

    def read(self, document: Document, targets: Targets) -> Any:
        return self.kind(*super().read(document, targets))

    def same(self, left: Any, right: Any, /) -> bool:
        return all(map(self.item.same, left, right, strict=True))

    def _elements(self, value: Any) -> Sequence[Any]:
        return super()._elements(tuple(value) if isinstance(value, self.kind) else value)


class CurveCodec(ListCodec):
    def store(self, value: Any) -> Curve:
        return Curve(tuple(super().store(self._keys(value))))

    def write(self, value: Any, writing: Writing) -> Document:
        return super().write(self._keys(value), writing)

    def read(self, document: Document, targets: Targets) -> Curve:
        return Curve(tuple(super().read(document, targets)))

    def same(self, left: Curve, right: Curve, /) -> bool:
        return super().same(left.keys, right.keys)

    def _keys(self, value: Any) -> Sequence[Any]:
        if not isinstance(value, Curve):
            raise self.misfit(value)
        return value.keys


class MapCodec(Codec):
    def __init__(self, label: str, keys: KeyCodec, item: Codec) -> None:
        self.label = label
        self.keys = keys
        self.item = item

    def store(self, value: Any) -> Any:
        return FrozenDict({key: at(key, self.item.store, item) for key, item in self._entries(value).items()})

    def write(self, value: Any, writing: Writing) -> Document:
        entries = self._entries(value).items()
        return {self.keys.key_text(key): at(key, self.item.write, item, writing) for key, item in entries}

    def read(self, document: Document, targets: Targets) -> Any:
        return {key: at(key, self.item.read, item, targets) for key, item in by_key(self.keys, document).items()}

    def same(self, left: Any, right: Any, /) -> bool:
        """Both are in key order."""
        return (
            len(left) == len(right)
            and all(map(self.keys.same, left, right, strict=True))
            and all(map(self.item.same, left.values(), right.values(), strict=True))
        )

    def _entries(self, value: Any) -> dict[Any, Any]:
        if not isinstance(value, Mapping):
            raise self.misfit(value)
        entries = {self.keys.store(key): item for key, item in value.items()}
        if len(entries) < len(value):
            raise MisfitError("two keys mean the same")
        return in_key_order(self.keys, entries)


class OptionalCodec(Codec):
    def __init__(self, item: Codec) -> None:
        self.item = item

    def store(self, value: Any) -> Any:
        return None if value is None else self.item.store(value)

    def write(self, value: Any, writing: Writing) -> Document:
        return None if value is None else self.item.write(value, writing)

    def read(self, document: Document, targets: Targets) -> Any:
        return None if document is None else self.item.read(document, targets)

    def same(self, left: Any, right: Any, /) -> bool:
        return left is right if left is None or right is None else self.item.same(left, right)


class FileCodec(Codec):
    label = "file"
    _text = TextCodec()

    def store(self, value: Any) -> Any:
        if not (isinstance(value, Resource) and isinstance(value.data, bytes | bytearray | memoryview)):
            raise self.misfit(value)
        make: Any = frozen_class(Resource)
        return make(self._text.store(value.path), bytes(value.data))

    def write(self, value: Any, writing: Writing) -> Document:
        file = self.store(value)
        return Record(path=file.path, data=file.data)

    def read(self, document: Document, targets: Targets) -> Resource:
        if not (isinstance(document, dict) and isinstance(data := document.get("data"), bytes | str)):
            raise self.misfit(document)
        try:
            content = data if isinstance(data, bytes) else base64.b64decode(data, validate=True)
        except ValueError:
            raise MisfitError("a file's data is not base64") from None
        return Resource(self._text.store(document.get("path")), content)


class PointerCodec(Codec):
    def __init__(self, target: str, kind: type[Object]) -> None:
        self.label = target
        self.kind = kind

    def store(self, value: Any) -> Object:
        if not isinstance(value, self.kind):
            raise self.misfit(value)
        return value

    def write(self, value: Any, writing: Writing) -> Document:
        return writing.number(self.store(value))

    def read(self, document: Document, targets: Targets) -> Object:
        if type(document) is not int or not 0 <= document < len(targets):
            raise MisfitError("this is not the number of a saved object")
        if not isinstance(targets[document], self.kind):
            raise MisfitError(f"object {document} is no {self.label}")
        return targets[document]


class FieldNames:
    """Finds a struct's fields in a record."""

    def __init__(self, fields: Iterable[ir.Field]) -> None:
        self._spellings = Spellings((field, field) for field in fields)

    def given(self, document: Document) -> dict[str, Document]:
        """What it has for each field, by the field's own name."""
        if not isinstance(document, dict):
            raise MisfitError("a record of fields is expected here")
        given = {}
        for name, item in document.items():
            if (field := self._spellings.find(name)) and not field.transient:
                if field.name in given:
                    raise MisfitError(f"{field.name} is given twice")
                given[field.name] = item
        return given


class StructCodec(Codec):
    """A struct that is no model."""

    def __init__(self, name: str, catalog: Catalog) -> None:
        self.label = name
        self.catalog = catalog
        self.kind = catalog.object_class(name)
        self.names = FieldNames(catalog.schema.fields[name])

    @cached_property
    def members(self) -> list[tuple[str, str, Codec]]:
        """Each field's name, attribute and codec. They are found late, since a struct may hold itself."""
        return [(one.name, attribute, self.catalog.codec(one.type)) for attribute, one in fields_of(self.kind).items()]

    def store(self, value: Any) -> Object:
        self._check(value)
        values = {one: at(name, codec.store, getattr(value, one)) for name, one, codec in self.members}
        return frozen_class(self.kind)(**values)

    def write(self, value: Any, writing: Writing) -> Document:
        self._check(value)
        wanted = writing.audience.fields[self.label]
        record = Record()
        for name, attribute, codec in self.members:
            if name in wanted:
                record[name] = at(name, codec.write, getattr(value, attribute), writing)
        return record

    def read(self, document: Document, targets: Targets, patched: Object | None = None) -> Object:
        """A new object. Absent fields are those of `patched`, if it is given."""
        given, values = self.names.given(document), {}
        for name, attribute, codec in self.members:
            if name not in given:
                if patched is not None:
                    values[attribute] = getattr(patched, attribute)
            elif patched is not None and isinstance(codec, StructCodec):
                values[attribute] = at(name, codec.read, given[name], targets, getattr(patched, attribute))
            else:
                values[attribute] = at(name, codec.read, given[name], targets)
        try:
            return self.kind(**values)
        except TypeError:
            raise MisfitError("a pointer that is never null is not given") from None

    def same(self, left: Any, right: Any, /) -> bool:
        return all(codec.same(getattr(left, one), getattr(right, one)) for _, one, codec in self.members)

    def _check(self, value: Any) -> None:
        """A subtype would lose its own fields."""
        if not isinstance(value, self.kind) or value._id != self.kind._id:
            raise self.misfit(value)
