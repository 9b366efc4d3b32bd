"""Single values as short text, for paths and messages."""

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import Column, Items, Lists, Numbers
from polyglot.sources.batches import Inline
from polyglot.sources.scalars import fixed_text


def labels(schema: ir.Schema, type_: ir.Type, column: Column) -> list[str]:
    """For a type that can be a key. What is absent or null is empty."""
    if isinstance(column, Items):
        return ["" if value is None or isinstance(value, Inline) else str(value) for value in column.tolist()]
    if isinstance(column, Lists) and isinstance(type_, ir.OptionalType):
        present = iter(labels(schema, type_.item, column.items))
        return [next(present) if count else "" for count in column.counts.tolist()]
    assert isinstance(column, Numbers)
    if column.values.dtype == np.float32:
        return [str(value) for value in column.values]
    values = column.values.tolist()
    if isinstance(type_, ir.EnumType):
        names = {member.value: member.name for member in reversed(schema.enum[type_.name].members)}
        return [names.get(value) or str(value) for value in values]
    if type_ == ir.ScalarType(ir.Scalar.FIXED):
        return list(map(fixed_text, values))
    return [str(value).lower() for value in values] if column.values.dtype == bool else list(map(str, values))
