"""Documents, and their binary form."""

import math
import struct
from collections.abc import Buffer
from typing import Any

import xxhash

from polyglot.collector import without_collection
from polyglot.ir.varints import MalformedError, Reader, Writer, need
from polyglot.runtime.saving.errors import MisfitError, ModelError, Refusal

HEADER = b"\x89PGS\x01"
MAX_DEPTH = 256
INTEGERS = range(-(2**63), 2**64)

_NULL, _FALSE, _TRUE, _POSITIVE, _NEGATIVE, _F32, _F64, _TEXT, _SYMBOL, _BYTES, _LIST, _RECORD, _MAP = range(13)
_SMALL = 128
_MAX_NAME = 255
_CHECKSUM_SIZE = 8
_SINGLE, _DOUBLE = struct.Struct("<f"), struct.Struct("<d")


class F32(float):
    __slots__ = ()


class Symbol(str):
    __slots__ = ()


class Record(dict[str, Any]):
    __slots__ = ()


type Document = Any
"""None, bool, int, `F32`, float, str, `Symbol`, bytes, list, `Record`, or a dict for a map."""


def pack(document: Document) -> bytes:
    """The binary form, with its header and checksum. Raises `MisfitError` if it is nested too deeply."""
    return seal(HEADER + encode(document))


def seal(content: bytes) -> bytes:
    """Appends the checksum."""
    return content + xxhash.xxh64_intdigest(content).to_bytes(_CHECKSUM_SIZE, "little")


def encode(document: Document) -> bytes:
    """The document alone."""
    encoder = _Encoder()
    encoder.document(document, MAX_DEPTH)
    return bytes(encoder.out)


@without_collection()
def unpack(buffer: Buffer) -> Document:
    data = bytes(memoryview(buffer))
    content = data[:-_CHECKSUM_SIZE]
    try:
        need(data.startswith(HEADER[:-1]), "it does not start as one does")
        need(seal(content) == data, "its checksum is wrong")
        need(content.startswith(HEADER), "it is of another format version")
        decoder = _Decoder(content, len(HEADER))
        document = decoder.document(MAX_DEPTH)
        decoder.finish()
    except MalformedError as error:
        raise ModelError(Refusal.DAMAGED, f"this is no valid save: {error}") from None
    except UnicodeDecodeError:
        raise ModelError(Refusal.DAMAGED, "this is no valid save: it has text that is not UTF-8") from None
    return document


def one_nan(number: float) -> float:
    return number if number == number else math.nan


class _Encoder(Writer):
    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, int] = {}

    def document(self, value: Document, room: int) -> None:
        out, kind = self.out, type(value)
        if kind is int:
            if 0 <= value < _SMALL:
                out.append(_SMALL + value)
            elif value > 0:
                self.numbers(_POSITIVE, value)
            else:
                self.numbers(_NEGATIVE, -1 - value)
        elif kind is str or kind is bytes:
            out.append(_TEXT if kind is str else _BYTES)
            self.blob(value.encode() if kind is str else value)
        elif kind is Symbol:
            out.append(_SYMBOL)
            self.name(value)
        elif kind is F32 or kind is float:
            out.append(_F32 if kind is F32 else _F64)
            out += (_SINGLE if kind is F32 else _DOUBLE).pack(one_nan(value))
        elif value is None or kind is bool:
            out.append(_NULL if value is None else _TRUE if value else _FALSE)
        elif not room:
            raise MisfitError(f"it is nested more than {MAX_DEPTH} deep")
        elif kind is list:
            self.numbers(_LIST, len(value))
            for item in value:
                self.document(item, room - 1)
        else:
            self.numbers(_RECORD if kind is Record else _MAP, len(value))
            for key, item in value.items():
                if kind is Record:
                    self.name(key)
                else:
                    self.blob(key.encode())
                self.document(item, room - 1)

    def name(self, name: str) -> None:
        number = self.names.get(name, 0)
        self.numbers(number)
        if not number:
            self.blob(name.encode())
            self.names[name] = len(self.names) + 1


class _Decoder(Reader):
    def __init__(self, data: bytes, at: int) -> None:
        super().__init__(data, at)
        self.names: list[Symbol] = []

    def document(self, room: int) -> Document:
        tag = self.take(1)[0]
        if tag >= _SMALL:
            return tag - _SMALL
        if tag <= _TRUE:
            return None if tag == _NULL else tag == _TRUE
        if tag == _POSITIVE:
            return self.number()
        if tag == _NEGATIVE:
            return -1 - self.number(2**63)
        if tag == _F32:
            return F32(one_nan(_SINGLE.unpack(self.take(4))[0]))
        if tag == _F64:
            return one_nan(_DOUBLE.unpack(self.take(8))[0])
        if tag == _TEXT:
            return self.blob().decode()
        if tag == _SYMBOL:
            return self.name()
        if tag == _BYTES:
            return self.blob()
        need(tag <= _MAP, "it has an unknown kind of value")
        need(room > 0, f"it is nested more than {MAX_DEPTH} deep")
        count = self.count()
        if tag == _LIST:
            return [self.document(room - 1) for _ in range(count)]
        entries: dict[str, Document] = Record() if tag == _RECORD else {}
        for _ in range(count):
            key = str(self.name()) if tag == _RECORD else self.blob().decode()
            entries[key] = self.document(room - 1)
        need(len(entries) == count, "a key is repeated")
        return entries

    def name(self) -> Symbol:
        if number := self.number(len(self.names) + 1):
            return self.names[number - 1]
        self.names.append(Symbol(self.take(self.number(_MAX_NAME + 1)).decode()))
        return self.names[-1]
