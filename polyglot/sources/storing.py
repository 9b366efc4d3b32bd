"""Typed values and batches of object files as MessagePack, which unlike a pickle can run no code."""

from collections.abc import Buffer, Sequence
from pathlib import Path
from typing import Any, assert_never

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from polyglot.runtime.columns import Column, Items, Lists, Numbers, Records
from polyglot.runtime.texts import Texts
from polyglot.sources.batches import Batch, Inline
from polyglot.sources.locating import Aliases
from polyglot.sources.object_files import FileOrigin

_BIG_INTEGER, _INLINE = range(2)


class HasFaultsError(Exception):
    """Faults are not stored: what has some is read again."""


def encode_values(value: object) -> bytes:
    """Values as `Converter` gives them, except inline objects. Tuples come back as lists."""
    try:
        return msgpack.encode(value)
    except OverflowError:
        return msgpack.encode(_wrapped(value))


def decode_values(data: Buffer) -> Any:
    return msgpack.decode(data, ext_hook=_unwrapped)


def _wrapped(value: object) -> object:
    match value:
        case int() if not -(2**63) <= value < 2**64:
            return msgpack.Ext(_BIG_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
        case Inline(struct, fields, enveloped, faults):
            if faults:
                raise HasFaultsError
            return msgpack.Ext(_INLINE, msgpack.encode([struct, _wrapped(fields), enveloped]))
        case dict():
            return {key: _wrapped(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_wrapped, value))
        case _:
            return value


def _unwrapped(code: int, data: memoryview) -> object:
    return int.from_bytes(data, signed=True) if code == _BIG_INTEGER else Inline(*decode_values(data))


def encode_batches(batches: Sequence[Batch]) -> bytes:
    """For batches of object files. Raises `HasFaultsError`."""
    origins = list(dict.fromkeys(batch.origin for batch in batches))
    if any(batch.faults for batch in batches):
        raise HasFaultsError
    stored = [
        [b.struct, _plain(b.records), b.paths, _array(b.rows), origins.index(b.origin), sorted(b.groups), b.owners]
        for b in batches
    ]
    return msgpack.encode([[origin.rows for origin in origins if isinstance(origin, FileOrigin)], stored])


def decode_batches(data: Buffer, folder: Path, aliases: Aliases) -> list[Batch]:
    rows, stored = decode_values(data)
    origins = [FileOrigin(folder, names, aux, aliases) for names, aux in rows]
    return [
        Batch(
            struct=struct,
            records=_column(records),
            paths=paths,
            rows=_from_array(numbers),
            origin=origins[origin],
            groups=frozenset(groups),
            owners=owners,
        )
        for struct, records, paths, numbers, origin, groups, owners in stored
    ]


def _plain(column: Column) -> list[object]:
    match column:
        case Numbers(values):
            return ["numbers", _array(values)]
        case Items(Texts() as texts, codes):
            return ["texts", _array(texts.data), _array(texts.lengths), _array(codes)]
        case Items(distinct, codes):
            return ["items", _wrapped(list(distinct)), _array(codes)]
        case Lists(counts, items):
            return ["lists", _array(counts), _plain(items)]
        case Records(count, fields):
            return ["records", count, {name: _plain(field) for name, field in fields.items()}]
        case _:
            assert_never(column)


def _column(plain: list[Any]) -> Any:
    match plain:
        case "numbers", values:
            return Numbers(_from_array(values))
        case "texts", data, sizes, codes:
            return Items(Texts(_from_array(data), _from_array(sizes)), _from_array(codes))
        case "items", distinct, codes:
            return Items(distinct, _from_array(codes))
        case "lists", counts, items:
            return Lists(_from_array(counts), _column(items))
        case _:
            _, count, fields = plain
            return Records(count, {name: _column(field) for name, field in fields.items()})


def _array(values: NDArray[Any]) -> list[object]:
    return [values.dtype.str, values.shape, values.tobytes()]


def _from_array(plain: list[Any]) -> NDArray[Any]:
    dtype, shape, data = plain
    return np.frombuffer(data, dtype).reshape(shape)
