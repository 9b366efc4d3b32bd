"""Limits that the compiler, the builder and every reader share."""

MAX_PACKAGE_SIZE = 2**31 - 2**16
MAX_SCHEMA_SIZE = 2**24
"""Bytes of the embedded schema."""
MAX_STRUCTS = 65_535
MAX_FIELDS = 2**20
"""Fields of all structs together, an inherited field counted once for each struct that has it."""
MAX_STRUCT_SIZE = 2**20
"""Also the most that any one value may take inside its owner."""
MAX_TYPE_DEPTH = 16
"""Containers within containers, in one field's type."""
MAX_STRUCT_DEPTH = 32
"""Bases and embedded structs within one another."""
MAX_POOL_DEPTH = 64
"""Arrays, maps and boxed optionals within one another, in data."""
MAX_INDEX_FIELDS = 8
MAX_RUN_PREFIX = 255
"""Bytes. A prefix is stored once and spelt out for each object, so a long one could ask for any amount of memory."""


def max_text_use(package_size: int) -> int:
    """How many bytes of text all strings may add up to, each use of a shared string counted."""
    return 2**26 + 32 * package_size
