"""Reads numbers, strings and words as they are written."""

import math
import re
lazy from decimal import Decimal

from polyglot.analysis.scope import Scope
from polyglot.ir import Scalar
from polyglot.ir.rounding import nearest_f32
from polyglot.syntax import nodes as n

MAX_DIGITS = 1000

_DECIMAL = re.compile(r"([+-]?(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?)[fF]?")
_RADIX = re.compile(r"[+-]?0(?:[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|[bB][01]+(?:_[01]+)*)")
_NOT_FINITE = re.compile(r"[+-]?(?:inf|infinity|nan)", re.IGNORECASE | re.ASCII)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")
_ESCAPED = dict(zip("\"'\\/0bfnrt", "\"'\\/\0\b\f\n\r\t", strict=True))


def word(scope: Scope, value: n.Value) -> n.Token:
    if not isinstance(value, n.Literal) or value.owner or value.token.kind in ("NUMBER", "STRING"):
        raise scope.reject(value.token, "expected a name")
    return value.token


def text(scope: Scope, value: n.Value) -> str:
    def unescaped(match: re.Match[str]) -> str:
        escape = match[0]
        if len(escape) > 2:
            try:
                return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
            except UnicodeDecodeError:
                raise scope.reject(value.token, f"'{escape}' holds half of a surrogate pair") from None
        if escape[1] not in _ESCAPED:
            raise scope.reject(value.token, f"unknown escape '{escape}'; a backslash itself is written '\\\\'")
        return _ESCAPED[escape[1]]

    return _ESCAPE.sub(unescaped, _quoted(scope, value))


def regular_expression(scope: Scope, value: n.Value) -> str:
    r"""Only `\\` and `\"` are escapes, so `"\d"` and `"\\d"` both mean a digit."""
    return re.sub(r'\\([\\"])', r"\1", _quoted(scope, value))


def integer(scope: Scope, value: n.Value, *, places: int = 0, quotes: bool = False) -> int:
    """The exact value, times ten to the power of `places`."""
    if isinstance(value, n.Shift):
        amount = integer(scope, n.Literal(value.amount))
        if not 0 <= amount <= MAX_DIGITS:
            raise scope.reject(value.amount, f"a shift is from 0 to {MAX_DIGITS}")
        return integer(scope, n.Literal(value.token), places=places) << amount
    written = _number(scope, value, quotes)
    scale: int = 10**places
    if written.isascii() and written.isdigit():
        return int(written) * scale
    if _RADIX.fullmatch(written):
        return int(written, 0) * scale
    if not (match := _DECIMAL.fullmatch(written)):
        raise scope.reject(value.token, f"expected a number, found '{written}'")
    number = Decimal(match[1])
    if abs(number.adjusted()) > MAX_DIGITS:
        raise scope.reject(value.token, f"a number has at most {MAX_DIGITS} digits")
    numerator, denominator = number.as_integer_ratio()
    whole, rest = divmod(numerator * scale, denominator)
    if rest:
        fault = f"has more than {places} decimal places" if places else "is not a whole number"
        raise scope.reject(value.token, f"{written} {fault}")
    return whole


def real(scope: Scope, value: n.Value, scalar: Scalar) -> float:
    """Rounded to `scalar`."""
    written = "" if isinstance(value, n.Shift) else _number(scope, value, quotes=False)
    if _NOT_FINITE.fullmatch(written):
        return math.nan if "nan" in written.lower() else float(written)
    match = _DECIMAL.fullmatch(written)
    digits = match[1] if match else str(integer(scope, value))
    number = nearest_f32(float(digits), digits) if scalar is Scalar.F32 else float(digits)
    if math.isinf(number):
        raise scope.reject(value.token, f"this number does not fit {scalar}")
    return number


def _quoted(scope: Scope, value: n.Value) -> str:
    if not isinstance(value, n.Literal) or value.token.kind != "STRING":
        raise scope.reject(value.token, "expected text in double quotes")
    return value.token.text[1:-1]


def _number(scope: Scope, value: n.Value, quotes: bool) -> str:
    if not isinstance(value, n.Literal) or value.owner:
        raise scope.reject(value.token, "expected a number")
    if len(value.token.text) > MAX_DIGITS:
        raise scope.reject(value.token, f"a number has at most {MAX_DIGITS} digits")
    return value.token.text[1:-1] if quotes and value.token.kind == "STRING" else value.token.text
