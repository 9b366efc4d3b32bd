"""The next value of an array, a map or a curve. Each is for `Editor.edit`."""

from polyglot import ir
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.naming import variants
from polyglot.server.editing.spelling import default_of, loose_of
from polyglot.server.editing.values import Step, Value
from polyglot.sources.lenient import Loose
from polyglot.sources.scalars import BadValueError


def grown(container: Value, item: Loose = None) -> Loose:
    """With one more element at the end: `item`, or a blank one."""
    schema, type_ = container.schema, container.type
    if isinstance(type_, ir.CurveType):
        time, value, *_ = container.typed[-1] if container.typed else (-1, 0)
        return [*container.parts, loose_of(schema, ir.VectorType(ir.Vector.VEC2), (time + 1, value))]
    assert isinstance(type_, ir.ArrayType | ir.MapType)
    item = default_of(schema, type_.item) if item is None else item
    if isinstance(type_, ir.ArrayType):
        return [*container.parts, item]
    if isinstance(type_.key, ir.EnumType):
        keys = iter([member.name for member in schema.enum[type_.key.name].members])
    else:
        keys = variants("key") if isinstance(type_.key, ir.TextType) else map(str, range(len(container.parts) + 1))
    key = next((key for key in keys if container.record.converter.key(type_.key, key) not in container.typed), None)
    if key is None:
        raise EditError("every key has an entry already")
    return {**container.parts, key: item}


def without(container: Value, step: Step) -> Loose:
    container.child(step)
    if isinstance(container.parts, dict):
        return {key: item for key, item in container.parts.items() if key != step}
    return [item for position, item in enumerate(container.parts) if position != step]


def moved(container: Value, position: int, to: int) -> Loose:
    container.child(position), container.child(to)
    items = list(container.parts)
    items.insert(to, items.pop(position))
    return items


def rekeyed(container: Value, old: str, new: str) -> Loose:
    assert isinstance(container.type, ir.MapType)
    container.child(old)
    if new != old and new in container.parts:
        raise EditError(f"the key '{new}' is taken")
    try:
        container.record.converter.key(container.type.key, new)
    except BadValueError as error:
        raise EditError(str(error)) from None
    return {new if key == old else key: item for key, item in container.parts.items()}
