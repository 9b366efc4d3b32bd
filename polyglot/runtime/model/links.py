"""Links: from a key field to a map below the root, or into a package."""

from typing import TYPE_CHECKING, Any, NamedTuple

from polyglot import ir
from polyglot.runtime.model.shapes import Form, Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.saving.codec import KeyCodec
from polyglot.runtime.saving.errors import MisfitError, Refusal

if TYPE_CHECKING:
    from polyglot.runtime.package import Package

_UNREAD: tuple[object, Any, Any] = object(), None, None


class BrokenLink(NamedTuple):
    path: str
    field: str
    key: str


class Attachment:
    """A tree's package, and what links have found in it."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._found: dict[tuple[str, Any], Any] = {}

    def find(self, target: str, key: Any) -> Any:
        bindings = self.package._bindings
        schema = bindings.full_schema
        index = schema.key_of(target)
        assert index is not None
        key = _as_key(bindings.catalog.codec(schema.field(target, index.fields[0]).type), key)
        view = self._found.get((target, key))
        if view is None and key is not None:
            view = self.package._one(bindings.views[schema.struct[target].id], schema.indexes.index(index), key)
            if view is not None:
                self._found[target, key] = view
        return view


def follow(core: Core, field: str) -> Any:
    link, slot, top = core.shape.links[field], core.shape.by_name[field], core.route[-1]
    held, is_list = core.values[slot.index], slot.form is Form.LIST
    era, key, found = core.linked.get(field, _UNREAD) if core.linked else _UNREAD
    if era is not top.era or key != held:
        found = _resolve(core, link, slot)
        # A package has a cache of its own.
        if not link.in_package:
            top.era = top.era or object()
            core.linked = (core.linked or {}) | {field: (top.era, core.snapshot(slot), found)}
    return found.copy() if is_list else found


def _resolve(core: Core, link: ir.Link, slot: Slot) -> Any:
    def target(key: Any) -> Any:
        found = _find(core, link, key)
        if found is None and not link.nullable:
            raise core.refusal(Refusal.BROKEN_LINK, slot, _why_broken(core, link, _key_text(core, slot, key)))
        return found

    held = core.values[slot.index]
    if slot.form is Form.LIST:
        return [target(key) for key in held]
    return None if held is None else target(held)


def broken_links(top: Core) -> list[BrokenLink]:
    broken = []
    for core in top.subtree():
        for link in core.shape.links.values():
            slot = core.shape.by_name[link.name]
            held = core.values[slot.index]
            for key in held if slot.form is Form.LIST else [held]:
                if not link.nullable and key is not None and _find(core, link, key) is None:
                    broken.append(BrokenLink(core.path, link.name, _key_text(core, slot, key)))
    return broken


def _find(core: Core, link: ir.Link, key: Any) -> Any:
    holder = core.route[-1]
    if link.in_package:
        return holder.attachment and holder.attachment.find(link.target, key)
    if not (link.path and link.root and holder.shape.is_a(link.root)):
        return None
    for step in link.path[:-1]:
        if (below := holder.child(holder.shape.by_name[step], None)) is None:
            return None
        holder = below
    slot = holder.shape.by_name[link.path[-1]]
    return holder.values[slot.index].get(_as_key(slot.keys, key))


def _as_key(codec: Any, key: Any) -> Any:
    """The key field may be a wider integer than the keys, or a `string` where they are names."""
    try:
        return codec.store(key)
    except MisfitError:
        return None


def _key_text(core: Core, slot: Slot, key: Any) -> str:
    codec: KeyCodec = core.shape.catalog.key_codec(ir.innermost(slot.field.type))
    return codec.key_text(key)


def _why_broken(core: Core, link: ir.Link, key: str) -> str:
    if link.in_package:
        if core.route[-1].attachment is None:
            return "the tree has no package: call attach_package on its topmost node"
        return f"the package has no {link.target} with the key '{key}'"
    if not (link.path and link.root):
        return f"{core.shape.name} gives this link no path"
    if not core.route[-1].shape.is_a(link.root):
        return f"the node is not in the tree of a {link.root}"
    return f"{'.'.join(link.path)} has no '{key}'"
