"""Lowers a model's links, and checks their paths and keys."""

from contextlib import suppress

from msgspec.structs import replace

from polyglot.analysis.attributes import Attributes
from polyglot.analysis.indexes import key_of
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.ir import Field, Link
from polyglot.ir import types as t
from polyglot.syntax import nodes as n

type Steps = tuple[n.Token, ...]


def lower_links(scope: Scope) -> None:
    """Adds the links to `scope.structs`."""
    roots = [scope.declared[struct.name] for struct in scope.structs.values() if struct.root]
    bases = {struct.base for struct in scope.structs.values()}
    in_force: dict[str | None, dict[str, Link]] = {None: {}}
    for struct in list(scope.structs.values()):
        owner = scope.declared[struct.name]
        scope.enter(owner)
        own: dict[str, Link] = {}
        for node in owner.node.links:
            with suppress(RejectedError):
                if node.name.text in own:
                    raise scope.reject(node.name, f"'{node.name.text}' has a link already")
                own[node.name.text] = _lower(scope, owner, node, roots, in_force[struct.base].get(node.name.text))
        linked = {node.name.text for node in owner.node.links}
        for name, token in owner.nullable_keys.items():
            if name not in linked and not owner.incomplete:
                scope.error(token, f"'nullable' is for a link, and '{name}' has none; did you mean a type with '?'")
        in_force[struct.name] = in_force[struct.base] | own
        if own:
            scope.structs[struct.name] = replace(struct, links=tuple(own.values()))
        if struct.name not in bases and not owner.incomplete:
            for name, link in in_force[struct.name].items():
                if _is_abstract(link) and (name in own or name not in linked):
                    message = f"the link '{name}' has no path in '{struct.name}', and no subtype gives one"
                    scope.warning(link.location if name in own else struct.location, message)


def _is_abstract(link: Link) -> bool:
    return link.path is None and not link.in_package


def _lower(scope: Scope, owner: Declared, node: n.Link, roots: list[Declared], inherited: Link | None) -> Link:
    attributes = Attributes(scope, node.attributes, "link")
    if not owner.model:
        if owner.incomplete:
            raise RejectedError
        raise scope.reject(node.name, f"only a model can have a link, and '{owner.name}' is no model")
    target = scope.find_struct(node.target, "a link's target")
    field = scope.find_field(owner, node.name)
    link = Link(
        name=field.name,
        doc=attributes.doc(node.doc),
        deprecated="deprecated" in attributes,
        location=scope.locate(node.name),
        target=target.name,
        nullable="nullable" in attributes
        or field.name in owner.nullable_keys
        or bool(inherited and inherited.nullable),
    )
    if inherited and not _is_abstract(inherited):
        raise scope.reject(node.name, f"the link '{field.name}' is settled already, at {inherited.location}")
    if inherited and not _is_a(target, inherited.target):
        raise scope.reject(
            node.target, f"the base's link leads to '{inherited.target}', and '{target.name}' is not one"
        )
    if node.path:
        root, path = _start(scope, owner, node.path, roots)
        _check_key(scope, node, field, _follow(scope, root, path, target))
        return replace(link, path=tuple(step.text for step in path), root=root.name)
    if not target.model and (key := key_of(scope, target)):
        if len(key.fields) > 1:
            raise scope.reject(node.target, f"a link cannot give the key of '{target.name}', which has several fields")
        _check_key(scope, node, field, target.fields[key.fields[0]].type)
        return replace(link, in_package=True)
    if not scope.enum_schema.can_be_map_key(_key_type(field)):
        raise scope.reject(node.name, f"a link's key is a string, name, integer or enum, not {field.type}")
    return link


def _start(scope: Scope, owner: Declared, path: Steps, roots: list[Declared]) -> tuple[Declared, Steps]:
    """The root that has the path's first field, and the path from it. Of several, one whose tree can hold the owner.

    A path may also start with the name of a root.
    """
    first = path[0]
    if not roots:
        if scope.unread or any(declared.node.incomplete for declared in scope.declared.values()):
            raise RejectedError
        raise scope.reject(first, "a link's path starts at a root, and no type is marked 'model root'")
    fitting = [root for root in roots if first.text in root.fields]
    fitting = [root for root in fitting if not any(one is other for one in root.lineage()[1:] for other in fitting)]
    if len(fitting) > 1:
        fitting = [root for root in fitting if _can_hold(scope, root, owner)] or fitting
    if len(fitting) > 1:
        one, other = fitting[0].name, fitting[1].name
        raise scope.reject(first, f"this path could start at '{one}' or at '{other}'; put the root's name first")
    if not fitting and len(path) > 1 and any(root.name == first.text for root in roots):
        return scope.find(first), path[1:]
    return (fitting or [root for root in roots if _can_hold(scope, root, owner)] or roots)[0], path


def _can_hold(scope: Scope, root: Declared, owner: Declared) -> bool:
    reached = {root.name}
    waiting = [root.name]
    while waiting:
        for name in scope.families[waiting.pop()]:
            if _is_a(scope.declared[name], owner.name):
                return True
            for field in scope.declared[name].fields.values():
                item = t.innermost(field.type)
                if isinstance(item, t.PointerType) and item.child and item.target not in reached:
                    reached.add(item.target)
                    waiting.append(item.target)
    return False


def _follow(scope: Scope, root: Declared, path: Steps, target: Declared) -> t.Type:
    """Returns the key type of the map at the end."""
    holder = root
    for step in path[:-1]:
        type_ = scope.find_field(holder, step).type
        if not (isinstance(type_, t.PointerType) and type_.child):
            raise scope.reject(step, f"a path goes through fields that hold one model, and '{step.text}' is {type_}")
        holder = scope.declared[type_.target]
    type_ = scope.find_field(holder, path[-1]).type
    match type_:
        case t.MapType(key, t.PointerType(item) | t.StructType(item)) if _is_a(scope.declared[item], target.name):
            return key
    raise scope.reject(path[-1], f"the path must end at a map of '{target.name}', and '{path[-1].text}' is {type_}")


def _is_a(declared: Declared, base: str) -> bool:
    return any(ancestor.name == base for ancestor in declared.lineage())


def _key_type(field: Field) -> t.Type:
    return field.type.item if isinstance(field.type, t.ArrayType | t.OptionalType) else field.type


def _check_key(scope: Scope, node: n.Link, field: Field, wanted: t.Type) -> None:
    def kind(type_: t.Type) -> object:
        return type_ if isinstance(type_, t.EnumType) else type(type_)

    given = _key_type(field)
    if not (all(map(scope.enum_schema.can_be_map_key, (given, wanted))) and kind(given) == kind(wanted)):
        message = f"'{field.name}' is {field.type}, which cannot be a link's key where the keys are {wanted}"
        raise scope.reject(node.name, message)
