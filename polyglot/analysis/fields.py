"""Lowers one field."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from polyglot.analysis import defaults, literals
from polyglot.analysis.attributes import Attributes
from polyglot.analysis.checks import lower_checks
from polyglot.analysis.resolving import resolve
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.diagnostics import Location
from polyglot.ir import Event, Field, PointerType
from polyglot.syntax import nodes as n

_FOR_MODELS = ("event", "bubbles", "event-storage", "strict", "const", "transient", "nullable")


def lower_field(
    scope: Scope, owner: Declared, node: n.Field, location: Location, attributes: Attributes | None
) -> Field:
    """Raises RejectedError if it has no type."""
    type_ = resolve(scope, node.type, owner.model)
    default = None
    if node.default:
        with suppress(RejectedError):
            default = defaults.default_of(scope, type_, node.default)
    field = Field(name=node.name.text, doc=node.doc, location=location, type=type_, default=default)
    if attributes is None:
        return field
    field = replace(
        field,
        doc=attributes.doc(node.doc),
        aliases=attributes.aliases(field.name),
        deprecated="deprecated" in attributes,
        checks=lower_checks(scope, attributes, type_, default),
        group=attributes.group(),
        no_out="no-out" in attributes,
        no_in="no-in" in attributes,
        hidden="hidden" in attributes,
        readonly="readonly" in attributes,
    )
    if owner.model:
        return _in_model(scope, owner, node, field, attributes)
    if not owner.incomplete:
        for attribute in attributes.named(*_FOR_MODELS):
            scope.error(
                attribute.name, f"'{attribute.name.text}' is for a model's field, and '{owner.name}' is no model"
            )
    return field


def for_each_config(field: Field, configs: Sequence[str]) -> list[Field]:
    """What `[build-config]` makes of a field."""
    return [
        replace(
            field,
            name=field.name + config,
            aliases=tuple(alias + config for alias in field.aliases),
            no_out=True,
            config=(field.name, config),
        )
        for config in configs
    ]


def _in_model(scope: Scope, owner: Declared, node: n.Field, field: Field, attributes: Attributes) -> Field:
    def refuse(name: str, message: str) -> None:
        if name in attributes:
            scope.error(attributes.first[name].name, message)

    refuse("hidden", "'hidden' is not for a model's field; did you mean 'transient', which is never saved?")
    if "nullable" in attributes:
        owner.nullable_keys[field.name] = attributes.first["nullable"].name
    type_ = field.type
    if not (isinstance(type_, PointerType) and type_.child):
        refuse("strict", f"'strict' is for a field that holds one model, not for {type_}")
    elif "strict" in attributes or "const" in attributes:
        type_ = replace(type_, nullable=False)
        refuse("event", "a strict field is never replaced, so it cannot have an event")
        if node.type.suffixes or node.default:
            scope.error(node.name, "a strict field is never null")
    event = None
    if "event" in attributes:
        name = attributes.event_name() or f"{field.name}Changed"
        event = Event(name=name, bubbles="bubbles" in attributes, storage="event-storage" in attributes)
    else:
        refuse("bubbles", "'bubbles' needs 'event' on the same field")
        refuse("event-storage", "'event-storage' needs 'event' on the same field")
    return replace(
        field,
        type=type_,
        event=event,
        readonly=field.readonly or "const" in attributes,
        const_owner=_const_owner(scope, attributes.first["const"]) if "const" in attributes else None,
        transient="transient" in attributes,
    )


def _const_owner(scope: Scope, attribute: n.Attribute) -> str | None:
    with suppress(RejectedError):
        return scope.find_struct(literals.word(scope, attribute.arguments[0]), "the owner").name
    return None
