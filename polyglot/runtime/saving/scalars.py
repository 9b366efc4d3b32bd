"""The codecs of numbers, text, enums and `type<>`."""

import math
import re
from contextlib import suppress
from enum import Enum
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from polyglot import ir
from polyglot.runtime.fixed import Fixed
from polyglot.runtime.objects import Object
from polyglot.runtime.saving.codec import Codec, KeyCodec, Spellings, Targets, Writing
from polyglot.runtime.saving.documents import F32, Document, Symbol
from polyglot.runtime.saving.errors import MisfitError
from polyglot.runtime.values import Name, fold, to_f32

if TYPE_CHECKING:
    from polyglot.runtime.saving.catalog import Catalog

_INTEGER_KEY = re.compile(r"0|-?[1-9][0-9]{0,19}")
_FIXED = re.compile(r"(-?)0*([0-9]{1,13})(?:\.([0-9]{1,6}))?")
_BIGINT_DIGITS = 4000
_BIGINT = re.compile(rf"-?[0-9]{{1,{_BIGINT_DIGITS}}}")
_BIGINT_LIMIT = 10**_BIGINT_DIGITS
_SURROGATE = re.compile("[\ud800-\udfff]")


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


class _Plain(Codec):
    """Its values are their own documents."""

    def write(self, value: Any, writing: Writing) -> Document:
        return self.store(value)

    def read(self, document: Document, targets: Targets) -> Any:
        return self.store(document)


class BoolCodec(_Plain):
    label = "bool"

    def store(self, value: Any) -> bool:
        if type(value) is not bool:
            raise self.misfit(value)
        return value


class IntegerCodec(_Plain, KeyCodec):
    def __init__(self, scalar: ir.Scalar) -> None:
        self.label = scalar.value
        self.least, self.greatest = scalar.limits

    def store(self, value: Any) -> int:
        if type(value) is int and self.least <= value <= self.greatest:
            return value
        if not (_is_integer(value) and self.least <= int(value) <= self.greatest):
            raise self.misfit(value)
        return int(value)

    def read(self, document: Document, targets: Targets) -> int:
        return self.store(int(document) if isinstance(document, float) and document.is_integer() else document)

    def key_text(self, key: int) -> str:
        return str(key)

    def parse_key(self, text: str) -> int:
        return self.store(int(text) if _INTEGER_KEY.fullmatch(text) else text)


class FloatCodec(Codec):
    def __init__(self, scalar: ir.Scalar) -> None:
        self.label = scalar.value
        self.is_single = scalar is ir.Scalar.F32

    def store(self, value: Any) -> float:
        if type(value) is not float:
            if not isinstance(value, Real) or isinstance(value, bool):
                raise self.misfit(value)
            try:
                value = float(value)
            except OverflowError:
                raise self.misfit(value) from None
        rounded: float = to_f32(value) if self.is_single else value
        if rounded != value and math.isinf(rounded):
            raise self.misfit(value)
        return rounded

    def write(self, value: Any, writing: Writing) -> Document:
        return F32(self.store(value)) if self.is_single else self.store(value)

    def read(self, document: Document, targets: Targets) -> float:
        return self.store(float(document) if document in ("nan", "inf", "-inf") else document)

    def same(self, left: float, right: float, /) -> bool:
        if left == right:
            return bool(left) or math.copysign(1, left) == math.copysign(1, right)
        return left != left and right != right


class FixedCodec(Codec):
    label = "fixed"

    def store(self, value: Any) -> Fixed:
        if isinstance(value, Fixed):
            return value
        if not _is_integer(value):
            raise self.misfit(value)
        return self._within_range(int(value) * ir.FIXED_SCALE, value)

    def write(self, value: Any, writing: Writing) -> Document:
        return str(self.store(value))

    def read(self, document: Document, targets: Targets) -> Fixed:
        if isinstance(document, str) and (parts := _FIXED.fullmatch(document)):
            sign, whole, fraction = parts.groups("")
            return self._within_range(int(f"{sign}{whole}{fraction:0<6}"), document)
        return self.store(document)

    def _within_range(self, millionths: int, given: object) -> Fixed:
        try:
            return Fixed.from_millionths(millionths)
        except ValueError:
            raise self.misfit(given) from None


class BigIntCodec(Codec):
    label = "bigint"

    def store(self, value: Any) -> int:
        if not _is_integer(value):
            raise self.misfit(value)
        return int(value)

    def write(self, value: Any, writing: Writing) -> Document:
        if abs(number := self.store(value)) >= _BIGINT_LIMIT:
            raise MisfitError(f"a saved bigint has at most {_BIGINT_DIGITS:,} digits")
        return str(number)

    def read(self, document: Document, targets: Targets) -> int:
        return self.store(int(document) if isinstance(document, str) and _BIGINT.fullmatch(document) else document)


class TextCodec(_Plain, KeyCodec):
    label = "string"

    def store(self, value: Any) -> str:
        if not isinstance(value, str) or (not value.isascii() and _SURROGATE.search(value)):
            raise self.misfit(value)
        return str.__str__(value)

    def same(self, left: str, right: str, /) -> bool:
        return str.__eq__(left, right)

    def key_text(self, key: str) -> str:
        return str.__str__(key)

    def parse_key(self, text: str) -> str:
        return self.store(text)


class NameCodec(TextCodec):
    label = "name"

    def store(self, value: Any) -> Name:
        return Name(super().store(value))

    def write(self, value: Any, writing: Writing) -> Document:
        return super().store(value)

    def rank(self, key: str) -> str:
        return fold(str.__str__(key))


class EnumCodec(KeyCodec):
    def __init__(self, enum: ir.EnumDef, kind: type[Enum]) -> None:
        self.label = enum.name
        self.kind = kind
        self.span = 1 << 8 * enum.scalar.size
        self.greatest = enum.scalar.limits[1]
        # Python's flags are never negative.
        self.values = {one.name: one.value % self.span if enum.is_flags else one.value for one in enum.members}
        self.names = {value: Symbol(name) for name, value in reversed(self.values.items())}
        self.spellings = Spellings((member, self.values[member.name]) for member in enum.members)
        self.fallback = self.values[enum.fallback] if enum.fallback else None

    def store(self, value: Any) -> Any:
        if type(value) is not self.kind:
            raise self.misfit(value)
        return value

    def write(self, value: Any, writing: Writing) -> Document:
        return self.names[self.store(value)]

    def read(self, document: Document, targets: Targets) -> Any:
        return self.kind(self.member(document))

    def key_text(self, key: Any) -> str:
        return str(self.names[key])

    def parse_key(self, text: str) -> Any:
        return self.read(text, [])

    def member(self, name: Document) -> int:
        if isinstance(name, str):
            for value in (self.spellings.find(name), self.fallback):
                if value is not None:
                    return value
        raise self.misfit(name)


class FlagsCodec(EnumCodec):
    def __init__(self, enum: ir.EnumDef, kind: type[Enum]) -> None:
        super().__init__(enum, kind)
        self.mask = enum.mask % self.span

    def store(self, value: Any) -> Any:
        if int(super().store(value)) & ~self.mask:
            raise self.misfit(value)
        return value

    def write(self, value: Any, writing: Writing) -> Document:
        return self._parts(int(self.store(value)))

    def read(self, document: Document, targets: Targets) -> Any:
        if not isinstance(document, list):
            raise self.misfit(document)
        bits = 0
        for part in document:
            bits |= part if type(part) is int else self.member(part)
        if bits & ~self.mask:
            raise self.misfit(document)
        return self.kind(bits)

    def key_text(self, key: Any) -> str:
        return "|".join(map(str, self._parts(int(key)))) or "0"

    def parse_key(self, text: str) -> Any:
        return self.read([int(part) if _INTEGER_KEY.fullmatch(part) else part for part in text.split("|")], [])

    def rank(self, key: Any) -> int:
        return int(key) - self.span * (int(key) > self.greatest)

    def _parts(self, bits: int) -> list[Symbol | int]:
        parts: list[Symbol | int] = []
        left = bits
        for name, value in self.values.items():
            if bits & value == value and left & value:
                parts.append(Symbol(name))
                left &= ~value
        return [*parts, left] if left else parts


class SubtypeCodec(Codec):
    def __init__(self, base: str, catalog: Catalog) -> None:
        self.label = f"type<{base}>"
        self.base = base
        self.catalog = catalog

    def store(self, value: Any) -> type[Object]:
        if not (isinstance(value, type) and issubclass(value, self.catalog.object_class(self.base))):
            raise self.misfit(value)
        return self.catalog.bindings.objects[value._id]

    def write(self, value: Any, writing: Writing) -> Document:
        lineage = self.catalog.schema.lineage(self.catalog.name_of(self.store(value)))
        return Symbol(next(one.name for one in reversed(lineage) if writing.audience.has_type(one.name)))

    def read(self, document: Document, targets: Targets) -> type[Object]:
        with suppress(MisfitError):
            return self.catalog.object_class(self.catalog.subtype(document, self.base))
        raise self.misfit(document)
