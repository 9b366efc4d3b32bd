"""The parts of a package that do not depend on its schema. See docs/format.md."""

import struct
from enum import IntEnum

from msgspec import Struct

MAGIC = b"\x89PGLT\r\n\x1a"
VERSION = 1
HEADER = struct.Struct("<8sQIIQII")
"""Magic, checksum, version, size, fingerprint, size of the schema, number of sections."""
CHECKED_FROM = 16
DIRECTORY_ENTRY = struct.Struct("<6I")
SECTION_ALIGN = 8
HASH_TAIL = 8
"""The empty slots that end a hash table."""


class Kind(IntEnum):
    OBJECTS = 1
    RESOURCES = 2
    PATHS = 3
    RUNS = 4
    IMPORTS = 5
    POOL = 6
    SORTED = 7
    HASH_SLOTS = 8
    HASH_TAGS = 9
    TEXT = 10


ELEMENT_SIZES = {
    Kind.RESOURCES: 16,
    Kind.PATHS: 12,
    Kind.RUNS: 20,
    Kind.IMPORTS: 20,
    Kind.SORTED: 4,
    Kind.HASH_SLOTS: 4,
    Kind.HASH_TAGS: 1,
    Kind.TEXT: 1,
}
"""Objects and pools take theirs from the schema."""


class Section(Struct, frozen=True, gc=False):
    """An entry of the directory."""

    kind: int
    id: int
    slot: int
    count: int
    position: int
    size: int

    @property
    def stride(self) -> int:
        """The size of an element. Only a sorted index can be empty."""
        return self.size // self.count if self.count else ELEMENT_SIZES[Kind.SORTED]
