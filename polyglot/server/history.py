"""The packages that were handed out lately, and patches from them."""

import asyncio
from collections.abc import Buffer, Hashable, Iterator

import numpy as np
from msgspec import Struct

from polyglot.packing.patches import make_patch
from polyglot.runtime.image import Image, KnownSchema, read_image
from polyglot.runtime.patch_file import Plan, Recipe, write_patch

MOST_VERSIONS = 256
MOST_BYTES = 256 << 20
_SLOW_TO_PAIR = 256 << 10
_MOST_FIXED_WORDS = 512
"""With more changes, things have probably moved, and copying them makes a smaller patch."""


class _Version(Struct, eq=False):
    data: memoryview
    result: int = 0
    patches: dict[bool, asyncio.Future[bytes | None]] = {}
    """From here to the `result` that was asked for last, by whether the caller was in a hurry."""


class History:
    """A line is one package of one set of groups. Patches stay within a line, so they show nothing of other groups."""

    def __init__(self) -> None:
        self._versions: dict[tuple[Hashable, int], _Version] = {}
        self._bytes = 0
        self._known: KnownSchema | None = None

    def remember(self, line: Hashable, package: Buffer) -> None:
        key = line, stored_checksum(package)
        if not (version := self._versions.pop(key, None)):
            version = _Version(memoryview(package))
            self._bytes += len(version.data)
        self._versions[key] = version
        room = max(MOST_BYTES, 2 * len(version.data))
        while len(self._versions) > MOST_VERSIONS or self._bytes > room:
            self._bytes -= len(self._versions.pop(next(iter(self._versions))).data)

    def checksums(self, line: Hashable) -> list[int]:
        return [checksum for owner, checksum in self._versions if owner == line]

    async def patch(self, line: Hashable, base: int, package: Buffer, *, hurry: bool = False) -> bytes | None:
        """None if the base is not known, or with `hurry` if making it takes long. All who ask share the work."""
        if not (version := self._versions.get((line, base))):
            return None
        if version.result != stored_checksum(package):
            version.result, version.patches = stored_checksum(package), {}
        if hurry not in version.patches:
            loop = asyncio.get_running_loop()
            version.patches[hurry] = loop.run_in_executor(None, self._make, version.data, package, hurry)
        return await asyncio.shield(version.patches[hurry])

    def _make(self, base: Buffer, package: Buffer, hurry: bool) -> bytes | None:
        new = read_image(package, known=self._known, trusted=True)
        self._known = KnownSchema(new.encoded_schema, new.schema)
        old = read_image(base, known=self._known, trusted=True)
        return _patch_in_place(old, new) or (None if hurry and len(new.data) > _SLOW_TO_PAIR else make_patch(old, new))


def stored_checksum(package: Buffer) -> int:
    return int.from_bytes(memoryview(package)[8:16], "little")


def _patch_in_place(old: Image, new: Image) -> bytes | None:
    """Byte fixes alone, if the package kept its shape. That takes one comparison, and no pairing of objects."""
    if old.encoded_schema != new.encoded_schema or old.sections != new.sections or not new.sections:
        return None
    start = new.sections[0].position
    words = np.flatnonzero(np.frombuffer(old.data[start:], np.uint64) != np.frombuffer(new.data[start:], np.uint64))
    if len(words) > _MOST_FIXED_WORDS:
        return None

    def fixes() -> Iterator[tuple[int, bytes]]:
        done = start
        for position in (start + 8 * words).tolist():
            yield position - done, bytes(new.data[position : position + 8])
            done = position + 8

    recipes = [Recipe.whole(number, section) for number, section in enumerate(old.sections)]
    return write_patch(Plan(b"", recipes, list(fixes())), old.sections, old.checksum, new.checksum)
