"""The base of the objects of `model` types."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import msgspec

from polyglot import ir
from polyglot.collector import without_collection
from polyglot.runtime.model import hashing, links, loading, making
from polyglot.runtime.model.events import Binding, Events, Listener, Notice, deferred, send
from polyglot.runtime.model.properties import Initial, property_of
from polyglot.runtime.model.scopes import check_guards, opened_by
from polyglot.runtime.model.shapes import Form, Shape, Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.model.writing_documents import envelope
from polyglot.runtime.objects import Object
from polyglot.runtime.saving import saves
from polyglot.runtime.saving.codec import Writing
from polyglot.runtime.saving.errors import MisfitError, Refusal, judging

if TYPE_CHECKING:
    from polyglot.runtime.package import Package

_shaping = threading.RLock()


class Description(NamedTuple):
    """What the schema says of a model. Fields and links include those of its bases."""

    name: str
    base: str | None
    fields: tuple[ir.Field, ...]
    links: tuple[ir.Link, ...]


class _NodeMeta(msgspec.StructMeta):
    """Takes a model's fields away from msgspec: they become properties. A node's one real field is its core."""

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> _NodeMeta:
        defaults = {attribute: value.make for attribute, value in namespace.items() if isinstance(value, Initial)}
        inherited = [attribute for base in bases for attribute in getattr(base, "_attributes", ())]
        namespace.pop("__annotate_func__", None)
        namespace.update(
            __annotations__={} if any(isinstance(base, _NodeMeta) for base in bases) else {"_core": object},
            __match_args__=(),
            _attributes=(*inherited, *defaults),
            _defaults=defaults,
            _hooks={},
            _own_shape=None,
        )
        return super().__new__(mcs, name, bases, namespace, **options)

    def __call__(cls: Any, /, **fields: object) -> Any:
        core, notices = making.construct(cls._shape(), fields)
        send(notices)
        return core.node


if TYPE_CHECKING:
    # Type checkers would take `_core` for an argument of the constructor.
    class _Base(Object):
        @property
        def _core(self) -> Core: ...

else:
    _Base = _NodeMeta("_Base", (Object,), {})


class Node(_Base):
    """A node of an observable tree. It equals only itself; `content_hash` compares content."""

    _is_node = True
    _attributes: ClassVar[tuple[str, ...]]
    _defaults: ClassVar[Mapping[str, Callable[[], Any]]]
    _hooks: ClassVar[dict[making.Hook, list[Callable[[Any], object]]]]
    _own_shape: ClassVar[Shape | None]

    @property
    def parent(self) -> Node | None:
        return self._core.route[1].node if self._core.slot else None

    @property
    def root(self) -> Node | None:
        """The topmost node, if its type is marked `root`."""
        return root.node if (root := self._core.root) else None

    @property
    def key(self) -> str:
        return self._core.key_text

    @property
    def collection(self) -> str:
        return self._core.collection

    @property
    def full_key(self) -> str:
        return self._core.full_key

    @property
    def path(self) -> str:
        return self._core.path

    def descend(self, path: str) -> Node | None:
        """The node at this path below this one, if there is one."""
        core: Core | None = self._core
        steps = iter(path.split(".") if path else ())
        while core and (step := next(steps, None)) is not None:
            slot = core.shape.by_name.get(step)
            if not (slot and slot.child_type):
                return None
            core = core.child(slot, None) if slot.form is Form.SINGLE else _child_at(core, slot, next(steps, ""))
        return core.node if core else None

    def bind(self, name: str, listener: Listener, *, immediate: bool = False) -> Binding:
        """Hears the events of this name that reach this node. An `immediate` listener is never deferred."""
        return Binding(self._core, name, None, listener, bool(immediate))

    def bind_field(self, field: str, listener: Listener, *, immediate: bool = False) -> Binding:
        """Hears the changes of one of this node's own fields, which is named as in the schema."""
        slot = self._core.shape.slot(field)
        return Binding(self._core, slot.event.name, slot, listener, bool(immediate))

    def flush(self) -> None:
        """Sends `Changed` to each node from this one down in which, or below which, anything changed."""
        send([Notice(Events.CHANGED, (core,)) for core in self._core.take_changed()])

    @staticmethod
    def deferred() -> AbstractContextManager[None]:
        """A scope of the thread. Listeners that are not `immediate` wait for the outermost one to end."""
        return deferred()

    def unlocked(self) -> AbstractContextManager[None]:
        """A scope that opens this node's guards. It is meant for the code that owns the node."""
        return opened_by(self._core)

    @classmethod
    def on_init[F: Callable[[Any], object]](cls, hook: F) -> F:
        """Decorates a function that sets initial values, when a node of this type is made and after each reset."""
        cls._hooks.setdefault("init", []).append(hook)
        return hook

    @classmethod
    def on_loaded[F: Callable[[Any], object]](cls, hook: F) -> F:
        """Decorates a function that runs after a node of this type is loaded or converted."""
        cls._hooks.setdefault("loaded", []).append(hook)
        return hook

    def reset(self) -> None:
        check_guards(self._core, None)
        loading.reset(self._core)

    def copy(self) -> Self:
        """Deep and detached, with no listeners."""
        with without_collection():
            copied: Any = making.copy(self._core).node
        return copied  # type: ignore[no-any-return]

    def assign(self, other: Self) -> None:
        """Makes this node's content that of another of its type, with events for just what differs."""
        shape = self._core.shape
        if not (isinstance(other, shape.catalog.object_class(shape.name)) and other._id == self._id):
            raise self._core.refusal(Refusal.WRONG_TYPE, None, f"a {type(other).__name__} is not a {shape.name}")
        with judging(other._core.place()):
            document = envelope(other, Writing(shape.catalog.everyone))
        saves.load(self, document, patch=False)

    def attach_package(self, package: Package | None) -> None:
        """Gives the links of this tree their package. It counts while this node is the topmost."""
        if package is not None and getattr(package, "_bindings", None) is not self._bindings:
            raise TypeError(f"expected a package that {self._bindings.package} opened, not {package!r}")
        self._core.attachment = None if package is None else links.Attachment(package)

    def validate(self) -> list[links.BrokenLink]:
        return links.broken_links(self._core)

    def content_hash(self, groups: Iterable[str] = ()) -> int:
        """Equal in every language for equal content, as the audience of these groups sees it."""
        return hashing.content_hash(self._core, hashing.audience_of(self._core, groups))

    @property
    def describe(self) -> Description:
        shape = self._core.shape
        fields = tuple(slot.field for slot in shape.slots)
        return Description(shape.name, shape.struct.base, fields, tuple(shape.links.values()))

    def get(self, field: str) -> Any:
        """By the field's name in the schema."""
        return getattr(self, self._core.shape.slot(field).attribute)

    def set(self, field: str, value: object) -> None:
        """By the field's name in the schema. It obeys the guards."""
        setattr(self, self._core.shape.slot(field).attribute, value)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __copy__(self) -> Self:
        return self.copy()

    def __replace__(self, **fields: object) -> Self:
        copied = self.copy()
        with opened_by("everything"):
            for attribute, value in fields.items():
                setattr(copied, attribute, value)
        copied._core.take_changed()
        return copied

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (type(self), dict(zip(self._attributes, self._content(), strict=True)))

    def __rich_repr__(self) -> None:  # type: ignore[override]
        """Makes `rich` use `__repr__`."""

    def _content(self) -> tuple[Any, ...]:
        return tuple(self._core.snapshot(slot) for slot in self._core.shape.slots)

    def _link[T](self, field: str) -> T:  # type: ignore[type-var]
        found: T = links.follow(self._core, field)
        return found

    @classmethod
    def _around(cls, core: Core) -> Self:
        node: Self = msgspec.StructMeta.__call__(cls, core)
        return node

    @classmethod
    def _shape(cls) -> Shape:
        if cls._own_shape is None:
            with _shaping:
                cls._own_shape = cls._own_shape or cls._make_shape()
        return cls._own_shape

    @classmethod
    def _make_shape(cls) -> Shape:
        if not hasattr(cls, "_id"):
            raise TypeError("only the models of a schema can be made")
        bases = [base for base in cls.__bases__ if issubclass(base, Node) and hasattr(base, "_id")]
        inherited = bases[0]._shape().slots if bases else []
        shape = Shape(cls, inherited)
        for slot in shape.slots[len(inherited) :]:
            setattr(cls, slot.attribute, property_of(slot))
        return shape


def _unpickle(kind: type[Node], fields: dict[str, Any]) -> Node:
    return kind(**fields)


def _child_at(core: Core, slot: Slot, text: str) -> Core | None:
    keys = slot.keys if slot.form is Form.MAP else core.shape.catalog.key_codec(ir.ScalarType(ir.Scalar.U32))
    try:
        key = keys.parse_key(text)
    except MisfitError:
        return None
    return core.child(slot, key) if keys.key_text(key) == text else None
