"""Plays a script through generated Python. This is the reference for `polyglot.conformance.model.protocol`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import Any

from polyglot.conformance.python.witness import import_generated
from polyglot.diagnostics import fail
from polyglot.runtime.api import Binding, Event, ModelError, Node, Object, Replica, Replicator, View
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import gathered, keyed
from polyglot.runtime.paths import path_of
from polyglot.runtime.saving.catalog import Catalog
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.documents import Document, pack, unpack
from polyglot.targets.rendering import Job

type Operation = Sequence[Any]
type Save = bytes | str


def create(job: Job, generated: Path) -> PythonPlayer:
    return PythonPlayer(import_generated(job, generated))


class PythonPlayer:
    language = "python"

    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def play(self, script: bytes) -> bytes:
        stage = Stage(self.module)
        try:
            return pack([stage.perform(operation) for operation in unpack(script)])
        except Exception as error:
            fail(f"the generated Python failed: {error!r}")

    def close(self) -> None:
        """It holds nothing to release."""


class _AbsentError(Exception):
    pass


class _ThrownError(Exception):
    pass


class _Json(str):
    __slots__ = ()


def _numbered[T](things: Sequence[T], number: int) -> T:
    if not 0 <= number < len(things):
        raise _AbsentError
    return things[number]


def _added[T](things: list[T], thing: T) -> int:
    things.append(thing)
    return len(things) - 1


def _saved(saved: Object, format_: str) -> Save:
    return _Json(saved.to_json()) if format_ == "json" else saved.to_bytes()


def _load(target: Object, save: Save, patch: bool) -> None:
    if isinstance(save, str):
        target.load_json(save, patch=patch)
    else:
        target.load_bytes(save, patch=patch)


class Stage:
    """The state of one script. Each `_do_` method is an operation."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.catalog: Catalog = module.Package._bindings.catalog
        self.nodes: list[Node] = []
        self.bindings: list[Binding] = []
        self.replicators: list[Replicator] = []
        self.replicas: list[Replica] = []
        self.numbers: dict[Node, int] = {}
        self._packages: list[Any] = []
        self._entries: list[Document] = []

    def perform(self, operation: Operation) -> list[Document]:
        """The entries of one operation of the script."""
        self._entries = []
        self._run([operation])
        return self._entries

    def _run(self, operations: Sequence[Operation]) -> None:
        for name, *arguments in operations:
            try:
                result = getattr(self, f"_do_{name}")(*arguments)
                entry = ["json", str(result)] if isinstance(result, _Json) else ["ok", result]
            except ModelError as error:
                entry = ["error", error.reason.value]
            except _ThrownError as thrown:
                entry = ["thrown", *thrown.args]
            except _AbsentError:
                entry = ["absent"]
            self._entries.append(entry)

    def _number(self, node: Node | None) -> int | None:
        if node is None:
            return None
        if node not in self.numbers:
            for core in node._core.route[-1].subtree():
                if core.node not in self.numbers:
                    self.numbers[core.node] = _added(self.nodes, core.node)
        return self.numbers[node]

    def _node(self, number: int) -> Node:
        return _numbered(self.nodes, number)

    def _field(self, number: int, field: str) -> tuple[Any, Slot]:
        node = self._node(number)
        return node.get(field), node._core.shape.slot(field)

    def _view(self, path: str, struct: str | None = None) -> Any:
        package, bindings = _numbered(self._packages, 0), self.catalog.bindings
        structs = [self.catalog.schema.struct[struct]] if struct else self.catalog.schema.structs
        return next(view for one in structs if (view := package.find(bindings.views[one.id], path)) is not None)

    def _item(self, slot: Slot, document: Document) -> Any:
        if not slot.child_type:
            return slot.item.read(document, [])
        return None if document is None else self._node(document)

    def _key(self, held: Any, slot: Slot, key: Any, *, may_be_new: bool = False) -> Any:
        key = slot.keys.parse_key(key) if slot.form is Form.MAP else key
        if not (may_be_new or key in (held if slot.form is Form.MAP else range(len(held)))):
            raise _AbsentError
        return key

    def _document(self, slot: Slot, held: Any) -> Document:
        if not slot.child_type:
            return slot.codec.write(held, Writing(self.catalog.everyone))
        return gathered(slot, [(slot.key_text(key), self._number(node)) for key, node in keyed(slot, held)])

    def _bound(self, bind: Callable[..., Binding], what: str, listener: Operation) -> int:
        immediate, times, operations, ending = listener
        number = len(self.bindings)

        def hear(event: Event) -> None:
            nonlocal times
            entry = ["event", number, str(event.name), self._number(event.target), self._number(event.current)]
            slot = event.target._core.shape.slot(event.field) if event.field else None
            stored = slot and slot.event.storage
            values = [self._document(slot, one) if slot and stored else None for one in (event.previous, event.value)]
            self._entries.append([*entry, event.field, *values])
            if times > 0:
                times -= 1
                self._run(operations)
                if ending == "throw":
                    raise _ThrownError(number)
                if ending:
                    getattr(event, ending)()

        return _added(self.bindings, bind(what, hear, immediate=immediate))

    def _within(self, scope: AbstractContextManager[None], operations: Sequence[Operation]) -> None:
        with scope:
            self._run(operations)

    def _made(self, struct: str, save: Save) -> Any:
        kind = self.catalog.object_class(struct)
        return kind.from_json(save) if isinstance(save, str) else kind.from_bytes(save)

    def _do_new(self, struct: str) -> Document:
        kind: Any = self.catalog.object_class(struct)
        return self._number(kind())

    def _do_get(self, node: int, field: str) -> Document:
        held, slot = self._field(node, field)
        return self._document(slot, held)

    def _do_set(self, node: int, field: str, document: Document) -> None:
        _, slot = self._field(node, field)
        if slot.form is Form.SINGLE:
            value = self._item(slot, document)
        elif slot.form is Form.LIST:
            value = [self._item(slot, item) for item in document]
        else:
            value = {slot.keys.parse_key(key): self._item(slot, item) for key, item in document.items()}
        self._node(node).set(field, value)

    def _do_insert(self, node: int, field: str, index: int, item: Document) -> None:
        held, slot = self._field(node, field)
        held.insert(self._key(held, slot, index, may_be_new=index == len(held)), self._item(slot, item))

    def _do_put(self, node: int, field: str, key: Any, item: Document) -> None:
        held, slot = self._field(node, field)
        held[self._key(held, slot, key, may_be_new=slot.form is Form.MAP)] = self._item(slot, item)

    def _do_remove(self, node: int, field: str, key: Any) -> None:
        held, slot = self._field(node, field)
        del held[self._key(held, slot, key)]

    def _do_clear(self, node: int, field: str) -> None:
        self._node(node).get(field).clear()

    def _do_where(self, number: int) -> Document:
        node = self._node(number)
        return [self._number(node.parent), self._number(node.root), node.key, node.collection, node.full_key, node.path]

    def _do_nodes(self, node: int) -> Document:
        return [self._number(core.node) for core in self._node(node)._core.subtree()]

    def _do_descend(self, node: int, path: str) -> Document:
        return self._number(self._node(node).descend(path))

    def _do_copy(self, node: int) -> Document:
        return self._number(self._node(node).copy())

    def _do_reset(self, node: int) -> None:
        self._node(node).reset()

    def _do_assign(self, node: int, other: int) -> None:
        self._node(node).assign(self._node(other))

    def _do_flush(self, node: int) -> None:
        self._node(node).flush()

    def _do_deferred(self, operations: Sequence[Operation]) -> None:
        self._within(Node.deferred(), operations)

    def _do_unlocked(self, node: int, operations: Sequence[Operation]) -> None:
        self._within(self._node(node).unlocked(), operations)

    def _do_bind(self, node: int, name: str, listener: Operation) -> int:
        return self._bound(self._node(node).bind, name, listener)

    def _do_bind_field(self, node: int, field: str, listener: Operation) -> int:
        return self._bound(self._node(node).bind_field, field, listener)

    def _do_bind_collection(self, node: int, field: str, name: str, listener: Operation) -> int:
        return self._bound(self._node(node).get(field).bind, name, listener)

    def _do_unbind(self, binding: int) -> None:
        _numbered(self.bindings, binding).unbind()

    def _do_package(self, content: bytes) -> None:
        self._packages = [self.module.open(content)]

    def _do_attach(self, node: int) -> None:
        self._node(node).attach_package(_numbered(self._packages, 0))

    def _do_convert(self, path: str) -> Document:
        return self._number(self._view(path).to_object())

    def _do_fill(self, node: int, field: str, paths: Sequence[str]) -> None:
        _numbered(self._packages, 0)
        self._node(node).get(field).fill([self._view(path) for path in paths])

    def _do_link(self, node: int, field: str) -> Document:
        def shown(target: Any) -> Document:
            if isinstance(target, list):
                return [shown(one) for one in target]
            if isinstance(target, View):
                return path_of(target)
            if target is None or isinstance(target, Node):
                return self._number(target)
            codec = self.catalog.struct_codec(self.catalog.name_of(type(target)))
            return codec.write(target, Writing(self.catalog.everyone))

        return shown(self._node(node)._link(field))

    def _do_validate(self, node: int) -> Document:
        return [list(broken) for broken in self._node(node).validate()]

    def _do_hash(self, node: int, groups: Sequence[str]) -> int:
        return self._node(node).content_hash(groups)

    def _do_save(self, node: int, format_: str) -> Save:
        return _saved(self._node(node), format_)

    def _do_from_save(self, struct: str, save: Save) -> Document:
        return self._number(self._made(struct, save))

    def _do_load(self, node: int, save: Save, patch: bool) -> None:
        _load(self._node(node), save, patch)

    def _do_replicator(self, node: int, groups: Sequence[str]) -> int:
        return _added(self.replicators, Replicator(self._node(node), groups))

    def _do_snapshot(self, replicator: int) -> bytes:
        return _numbered(self.replicators, replicator).snapshot()

    def _do_delta(self, replicator: int) -> bytes | None:
        return _numbered(self.replicators, replicator).delta()

    def _do_replica(self, node: int) -> int:
        return _added(self.replicas, Replica(self._node(node)))

    def _do_apply(self, replica: int, message: bytes) -> None:
        _numbered(self.replicas, replica).apply(message)

    def _do_export(self, struct: str, path: str, format_: str) -> Save:
        return _saved(self._view(path, struct).to_object(), format_)

    def _do_reload(self, struct: str, save: Save, update: Save | None, patch: bool, format_: str) -> Save:
        made = self._made(struct, save)
        if update is not None:
            _load(made, update, patch)
        return _saved(made, format_)
