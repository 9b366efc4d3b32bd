"""Lowers `range`, `length`, `pattern` and `required`."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

from polyglot.analysis import defaults, literals
from polyglot.analysis.attributes import Attributes
from polyglot.analysis.scope import RejectedError, Scope
from polyglot.ir import Checks, Constant
from polyglot.ir import types as t
from polyglot.syntax import nodes as n


def lower_checks(scope: Scope, attributes: Attributes, type_: t.Type, default: Constant | None) -> Checks:
    def read[T](name: str, reader: Callable[[Scope, n.Attribute, t.Type, Constant | None], T]) -> T | None:
        if name in attributes:
            with suppress(RejectedError):
                return reader(scope, attributes.first[name], type_, default)
        return None

    return Checks(
        range=read("range", _range),
        length=read("length", _length),
        pattern=read("pattern", _pattern),
        required="required" in attributes,
    )


def _range(scope: Scope, attribute: n.Attribute, type_: t.Type, default: Constant | None) -> tuple[float, float]:
    item = t.innermost(type_)
    if isinstance(item, t.BigIntType):
        bounds: list[float] = [literals.integer(scope, value, quotes=True) for value in attribute.arguments]
    elif isinstance(item, t.ScalarType) and item.scalar is not t.Scalar.BOOL:
        bounds = [defaults.number(scope, item.scalar, value) for value in attribute.arguments]
    else:
        raise scope.reject(attribute.name, f"'range' is for numbers, not for {type_}")
    least, greatest = bounds
    if not least <= greatest:
        raise scope.reject(attribute.name, "this range is empty: the least value comes first")
    if not all(least <= number <= greatest for number in _numbers(default)):
        raise scope.reject(attribute.name, "the field's default is outside this range")
    return least, greatest


def _length(scope: Scope, attribute: n.Attribute, type_: t.Type, default: Constant | None) -> tuple[int, int]:
    if not isinstance(type_.item if isinstance(type_, t.OptionalType) else type_, t.TextType | t.ArrayType | t.MapType):
        raise scope.reject(attribute.name, f"'length' is for text, arrays and maps, not for {type_}")
    least, greatest = (int(defaults.number(scope, t.Scalar.U32, value)) for value in attribute.arguments)
    if least > greatest:
        raise scope.reject(attribute.name, "no length fits: the least comes first")
    if isinstance(default, str | tuple) and not least <= len(default) <= greatest:
        raise scope.reject(attribute.name, f"the field's default has length {len(default)}")
    return least, greatest


def _pattern(scope: Scope, attribute: n.Attribute, type_: t.Type, _: Constant | None) -> str:
    if not isinstance(t.innermost(type_), t.TextType):
        raise scope.reject(attribute.name, f"'pattern' is for text, not for {type_}")
    value = attribute.arguments[0]
    pattern = literals.regular_expression(scope, value)
    try:
        # Python warns of patterns, such as [[:alpha:]], that it reads otherwise than their writer expects.
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.PatternError, Warning, OverflowError, RecursionError, ValueError) as error:
        raise scope.reject(value.token, f"this is not a regular expression: {error}") from None
    return pattern


def _numbers(default: Constant | None) -> Iterator[float]:
    return (one for one in (default if isinstance(default, tuple) else (default,)) if isinstance(one, int | float))
