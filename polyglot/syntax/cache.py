"""Keeps parse tables and syntax trees between runs. A cache that is damaged, stale or read-only is only a miss."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import xxhash

from polyglot.diagnostics import InputError
from polyglot.files import user_cache, write_files

_SEAL_SIZE = 16


def load[T](name: str, type_: type[T]) -> T | None:
    with suppress(OSError, msgspec.DecodeError):
        data = memoryview(_path(name).read_bytes())
        if data[:_SEAL_SIZE] == _seal(data[_SEAL_SIZE:]):
            return msgspec.msgpack.decode(data[_SEAL_SIZE:], type=type_)
    return None


def store(name: str, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    with suppress(InputError, OSError):
        write_files({_path(name): _seal(data) + data}, durable=False)


def _path(name: str) -> Path:
    return user_cache("syntax") / f"{_parser_version():016x}" / f"{name}.msgpack"


def _seal(data: bytes | memoryview) -> bytes:
    return xxhash.xxh3_128_digest(data, _parser_version())


@cache
def _parser_version() -> int:
    """A hash of the parser's own source, which unlike a version number cannot be forgotten."""
    names = ("grammar.lark", "building.py", "lexer.py", "nodes.py", "parser.py", "recovery.py", "tables.py")
    return xxhash.xxh3_64_intdigest(b"".join(Path(__file__).with_name(name).read_bytes() for name in names))
