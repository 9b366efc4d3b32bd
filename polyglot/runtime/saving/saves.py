"""Whole saves: an object's envelope, and those of all that its pointers reach."""

from collections.abc import Callable
from typing import cast

from polyglot.collector import without_collection
from polyglot.runtime.objects import Object, blank
from polyglot.runtime.saving import documents, json_text
from polyglot.runtime.saving.catalog import Catalog
from polyglot.runtime.saving.codec import Targets, Writing
from polyglot.runtime.saving.composites import at
from polyglot.runtime.saving.documents import Document, Record, Symbol
from polyglot.runtime.saving.errors import MisfitError, judging
from polyglot.runtime.saving.frozen import refuse_change
lazy from polyglot.runtime.model import loading, writing_documents


@without_collection()
def to_bytes(root: Object) -> bytes:
    with judging(type(root).__name__):
        return documents.pack(_document(root))


@without_collection()
def to_json(root: Object, indent: int | None) -> str:
    with judging(type(root).__name__):
        return json_text.to_text(_document(root), indent)


@without_collection()
def create[T: Object](kind: type[T], document: Document) -> T:
    catalog = _catalog(kind)
    asked = catalog.name_of(kind)
    with judging(asked):
        name, data = catalog.open_envelope(document, asked, asked)
        if catalog.schema.struct[name].model:
            root, finish = loading.prepare_new(catalog, name, data)
        else:
            root = blank(catalog.object_class(name))
            finish = _prepare_graph(catalog, root, document, data, patch=False)
    finish()
    return cast("T", root)


def load(root: Object, document: Document, *, patch: bool) -> None:
    prepare(root, document, patch=patch)()


@without_collection()
def prepare(root: Object, document: Document, *, patch: bool) -> Callable[[], None]:
    """Judges the whole document, changing nothing. What it returns makes the changes."""
    if type(root) is not root._unfrozen():
        refuse_change()
    catalog = _catalog(type(root))
    own = catalog.name_of(type(root))
    with judging(own):
        name, data = catalog.open_envelope(document, own, own)
        if name != own:
            raise MisfitError(f"the save is of the subtype {name}")
        if root._is_node:
            return loading.prepare(root, data, patch=patch)
        return _prepare_graph(catalog, root, document, data, patch=patch)


def _catalog(kind: type[Object]) -> Catalog:
    if not hasattr(kind, "_id"):
        raise TypeError(f"{kind.__name__} is no type of a schema: save the object that holds it")
    return kind._bindings.catalog


def _document(root: Object) -> Document:
    catalog = _catalog(type(root))
    writing = Writing(catalog.everyone)
    writing.number(root)

    def envelope(one: Object) -> Record:
        if one._is_node:
            return writing_documents.envelope(one, writing)
        name = catalog.name_of(type(one))
        return Record(type=Symbol(name), data=catalog.struct_codec(name).write(one, writing))

    # The list grows while it is gone through.
    first, *others = (
        at(f"objects.{number}", envelope, one) if number else envelope(one)
        for number, one in enumerate(writing.objects)
    )
    return Record(first, objects=others) if others else first


def _prepare_graph(
    catalog: Catalog, root: Object, document: Document, data: Document, *, patch: bool
) -> Callable[[], None]:
    envelopes = document.get("objects", [])
    if not isinstance(envelopes, list):
        raise MisfitError("objects is not a list")
    targets: Targets = [root]
    unread: list[tuple[str, Object, Document]] = []
    nodes: list[Callable[[], None]] = []
    for number, envelope in enumerate(envelopes, 1):
        place = f"objects.{number}"
        name, content = at(place, catalog.open_envelope, envelope, None, None)
        if catalog.schema.struct[name].model:
            target, finish_node = at(place, loading.prepare_new, catalog, name, content)
            nodes.append(finish_node)
        else:
            target = blank(catalog.object_class(name))
            unread.append((place, target, content))
        targets.append(target)

    def read(target: Object, content: Document, patched: Object | None = None) -> tuple[Object, Object]:
        return target, catalog.struct_codec(catalog.name_of(type(target))).read(content, targets, patched)

    contents = [read(root, data, root if patch else None)]
    contents += (at(place, read, target, content) for place, target, content in unread)

    def finish() -> None:
        for target, source in contents:
            for attribute in source.__struct_fields__:
                setattr(target, attribute, getattr(source, attribute))
        for finish_node in nodes:
            finish_node()

    return finish
