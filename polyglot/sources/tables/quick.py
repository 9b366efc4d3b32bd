"""Converts a whole column of plain numbers or text at once. Anything else is left to the converter."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot import ir
from polyglot.runtime.columns import Column, Items, Lists, Numbers
from polyglot.sources.tables.cells import SAVED_ERROR, SAVED_LONG_NUMBER, CellReader, is_plain_text
from polyglot.sources.tables.grid import Cell
from polyglot.sources.tables.numerals import EXACT_DIGITS

_WHOLE = re.compile(r"(?:-?+[0-9]{1,18}+\0)*+")
_REAL = re.compile(r"(?:-?+[0-9]{1,18}+(?:\.[0-9]++)?+(?:[eE][-+]?+[0-9]{1,2}+)?+\0)*+")
_REFERENCE = re.compile(r"(?:[\w/][\w/-]*+\0)*+")
_SUSPECT = re.compile(rf"\0(?:{SAVED_ERROR.pattern}|{SAVED_LONG_NUMBER.pattern})\0")
_BELOW_F32, _HALFWAY = 2**29 - 1, 2**28


def quick_column(type_: ir.Type, cells: Sequence[Cell], reader: CellReader) -> Column | None:
    """For cells that are not empty. None unless every one of them is plainly right."""
    if isinstance(type_, ir.OptionalType):
        items = quick_column(type_.item, cells, reader)
        return None if items is None else Lists(np.ones(len(cells), np.int32), items)
    kinds = set(map(type, cells))
    if kinds == {float}:
        return _from_numbers(type_, np.array(cells))
    if kinds != {str}:
        return None
    texts: Sequence[str] = cells  # type: ignore[assignment]
    joined = "\0".join(texts) + "\0"
    if is_plain_text(type_):
        return None if reader.from_text and _SUSPECT.search(f"\0{joined}") else Items.of(texts)
    if joined.count("\0") != len(texts):
        return None
    match type_:
        case ir.PointerType() if _REFERENCE.fullmatch(joined):
            return Items.of(texts)
        case ir.ScalarType(scalar) if scalar.is_integer and _WHOLE.fullmatch(joined):
            return _stored(scalar, np.fromiter(map(int, texts), np.int64, len(texts)))
        case ir.ScalarType(scalar) if scalar.is_float and _REAL.fullmatch(joined):
            if "." not in joined or reader.numerals.trusts_points:
                return _stored(scalar, np.fromiter(map(float, texts), np.float64, len(texts)))
    return None


def _from_numbers(type_: ir.Type, values: NDArray[np.float64]) -> Column | None:
    if isinstance(type_, ir.ScalarType) and type_.scalar.is_float:
        return _stored(type_.scalar, values)
    if not ((values == np.trunc(values)) & (np.abs(values) < 10**EXACT_DIGITS)).all():
        return None
    if isinstance(type_, ir.ScalarType) and type_.scalar.is_integer:
        return _stored(type_.scalar, values.astype(np.int64))
    if isinstance(type_, ir.PointerType) or is_plain_text(type_):
        return Items.of(list(map(str, values.astype(np.int64).tolist())))
    return None


def _stored(scalar: ir.Scalar, values: NDArray[Any]) -> Numbers | None:
    if scalar.is_integer:
        fits = scalar.limits[0] <= int(values.min()) and int(values.max()) <= scalar.limits[1]
    elif scalar is ir.Scalar.F32:
        # Only the digits can say how a double that is halfway between two f32 values should round.
        sizes = np.abs(values[values != 0])
        halfway = values.view(np.uint64) & _BELOW_F32 == _HALFWAY
        fits = bool(((sizes > 1e-37) & (sizes < 1e38)).all()) and not halfway.any()
    else:
        fits = bool(np.isfinite(values).all())
    return Numbers(values.astype(scalar.code)) if fits else None
