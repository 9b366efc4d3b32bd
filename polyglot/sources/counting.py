"""Finds what msgspec drops from standard JSON without a word: repeated keys, by counting, and the sign of `-0`."""

import numpy as np

_QUOTE, _COLON, _MINUS, _ZERO = b'":-0'
_AFTER_A_NUMBER = np.array([byte in b",]} \t\r\n" for byte in range(256)])


def count_keys(text: bytes) -> int:
    """The keys of all objects in valid JSON: one for each colon outside a string."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    codes = np.frombuffer(text, np.uint8)
    marks = codes[(codes == _QUOTE) | (codes == _COLON)] == _QUOTE
    return len(marks) - int(np.count_nonzero(marks | np.logical_xor.accumulate(marks)))


def has_keys(text: bytes, decoded: int) -> bool:
    """Whether the text has no more keys than were decoded from it."""
    return _count_colons(text) == decoded or count_keys(text) == decoded


def has_keys_around(text: bytes, parts: bytes, decoded: int) -> bool:
    """The same, for the keys outside some values of the text, which are joined in `parts`."""
    return _count_colons(text) - _count_colons(parts) == decoded or count_keys(text) - count_keys(parts) == decoded


def may_have_minus_zero(text: bytes) -> bool:
    """Whether an object or array may hold `-0` with no fraction or exponent."""
    codes = np.frombuffer(text, np.uint8)
    signs = np.flatnonzero(codes[:-2] == _MINUS)
    return bool(_AFTER_A_NUMBER[codes[signs[codes[signs + 1] == _ZERO] + 2]].any())


def _count_colons(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == _COLON))
