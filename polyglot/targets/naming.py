"""Spelling that the targets share."""

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+")


@cache
def words(name: str) -> tuple[str, ...]:
    """`UISlice9Fill` is `UI Slice9 Fill`, and `max_hp` is `max hp`."""
    return tuple(_WORD.findall(name))


@cache
def snake_case(name: str) -> str:
    return _identifier("_".join(words(name)).lower(), "n")


@cache
def pascal_case(name: str) -> str:
    """Capitals within a word are kept: `UIScreen` stays as it is, and `max_hp` is `MaxHp`."""
    return _identifier("".join(word[0].upper() + word[1:] for word in words(name)), "N")


def upper_case(name: str) -> str:
    return snake_case(name).upper()


def _identifier(spelling: str, prefix: str) -> str:
    """A name such as `_3d` would start with a digit."""
    return spelling if spelling[:1].isalpha() else prefix + spelling
