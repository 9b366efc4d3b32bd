"""Keeps the results of work between builds, each under a hash of all that it depends on.

A cache that is damaged, read-only or in use by another build only misses.
"""

import os
import re
import sys
from collections.abc import Buffer
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

from polyglot.diagnostics import InputError
from polyglot.files import user_cache, write_files
from polyglot.sources.listing import read_bytes

MAX_SIZE = 2 << 30
"""Bytes. Beyond it, the entries that were used longest ago go."""

_SEAL_SIZE = 16
_LEAST_ROOM = 4096
"""What a small file takes on a disk."""
_ENTRY = re.compile(r"[0-9a-f]{32}|\.[0-9a-f]{32}\..*\.tmp")
_BUILDER = ("ir", "runtime", "analysis", "project", "sources", "packing", "pipeline", "targets/python")

type CacheChoice = Path | str | bool
"""A folder; or True for one in the user's cache, and False for none."""


def digest(*parts: Buffer | str) -> bytes:
    hasher = xxhash.xxh3_128()
    for part in parts:
        data = memoryview(part.encode(errors="surrogatepass") if isinstance(part, str) else part)
        hasher.update(data.nbytes.to_bytes(8))
        hasher.update(data)
    return hasher.digest()


@cache
def builder_version() -> bytes:
    """A hash of the builder's own source, which unlike a version number cannot be forgotten."""
    root = Path(__file__).parents[1]
    walks = (sorted(os.walk(root / folder)) for folder in _BUILDER)
    files = (f"{folder}/{name}" for walk in walks for folder, _, names in walk for name in sorted(names))
    return digest(str(sys.version_info[:3]), *(read_bytes(file, MAX_SIZE) for file in files if file.endswith(".py")))


def open_cache(choice: CacheChoice) -> Cache | None:
    return None if choice is False else Cache(user_cache("build") if choice is True else Path(choice))


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "entries"
        self._written = 0

    def load(self, key: bytes) -> memoryview | None:
        file = self._file(key)
        try:
            data = memoryview(file.read_bytes())
        except OSError:
            return None
        if data[:_SEAL_SIZE] != digest(key, data[_SEAL_SIZE:]):
            return None
        with suppress(OSError):
            os.utime(file)
        return data[_SEAL_SIZE:]

    def store(self, key: bytes, data: bytes) -> None:
        with suppress(InputError, OSError):
            if write_files({self._file(key): digest(key, data) + data}, durable=False):
                self._written += max(len(data), _LEAST_ROOM)

    def add(self, data: bytes) -> bytes:
        """Stores data under its own hash, which it returns."""
        self.store(key := digest(data), data)
        return key

    def tidy(self) -> None:
        """Call it after storing. It measures the folder only when a tally of what was written says it is full."""
        if not self._written:
            return
        tally = self._folder / "size"
        try:
            size = int(tally.read_bytes()) + self._written
        except OSError, ValueError:
            size = -1
        self._written = 0
        with suppress(InputError, OSError):
            write_files({tally: b"%d" % (size if 0 <= size <= MAX_SIZE else self._trim())}, durable=False)

    def _trim(self) -> int:
        """Leaves some room, so that it is not needed again at once. Returns the size that is left."""
        entries = []
        for file in self._folder.glob("??/*"):
            with suppress(OSError):
                if _ENTRY.fullmatch(file.name):
                    status = file.stat()
                    entries.append((status.st_mtime_ns, max(status.st_size, _LEAST_ROOM), file))
        size = sum(room for _, room, _ in entries)
        for _, room, file in sorted(entries):
            if size <= MAX_SIZE * 3 // 4:
                break
            file.unlink(missing_ok=True)
            size -= room
        return size

    def _file(self, key: bytes) -> Path:
        name = key.hex()
        return self._folder / name[:2] / name
