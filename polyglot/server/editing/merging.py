"""Joins two people's changes to one text, line by line."""

from difflib import SequenceMatcher

type _Hunk = tuple[int, int, tuple[bytes, ...]]
"""Some lines of the common text, and those that take their place."""


def merged(base: bytes, mine: bytes, theirs: bytes) -> bytes | None:
    """None if both changed the same lines."""
    lines = base.splitlines(keepends=True)
    result: list[bytes] = []
    done, last_start = 0, -1
    for start, end, replacement in sorted({*_hunks(lines, mine), *_hunks(lines, theirs)}):
        if start < done or start == last_start:
            return None
        result += [*lines[done:start], *replacement]
        done, last_start = end, start
    return b"".join(result + lines[done:])


def _hunks(base: list[bytes], text: bytes) -> list[_Hunk]:
    lines = text.splitlines(keepends=True)
    changes = SequenceMatcher(None, base, lines).get_opcodes()
    return [(start, end, tuple(lines[first:last])) for kind, start, end, first, last in changes if kind != "equal"]
