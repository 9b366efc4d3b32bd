"""What the harness asks of each language, and the neutral form in which it answers.

A *reading* is a value in a form that `==` compares exactly, and that JSON carries unchanged:

| Type | Reading |
| --- | --- |
| `bool`, integers, enums, flags, `bigint`; `fixed` | the int (0 or 1 for a bool); its millionths |
| `f32`, `f64` | its bits, as an unsigned int |
| text | a str. It comes from the UTF-8 bytes wherever a bridge could alter a string |
| `type<>` | the struct's name in the schema |
| vectors | a list of the components' readings |
| `curve` | a list of keys, each a list of four f32 readings |
| `file` | None, or `[path, size, XXH64 of the bytes]` |
| pointers | None, or `[path, name of the runtime type]` of the target |
| `T?` | None, or the item's reading |
| arrays | a list of readings |
| maps | a list of `[key, item]`, in the package's key order |
| structs | a list of the fields' readings, in declaration order, the base's first |

Witnesses get everything through the public generated API, as a user's program would.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from msgspec import Struct

type Reading = int | str | Sequence[Reading] | None


class Form(StrEnum):
    VIEW = "view"
    OBJECT = "object"
    """All objects are converted together, and a pointer's path is that of the view that its very target came from."""


class Find(Struct, frozen=True, tag="find"):
    """Answer: the pointer reading of what a typed find by path gives."""

    struct: str
    path: str


class Lookup(Struct, frozen=True, tag="lookup"):
    """Answer: a list of the paths found, in order.

    `key` has a reading for each field of the index; for a pointer, just the target's path. With `last`, the range
    from `key[-1]` to `last`, both included, is asked for.
    """

    index: int
    key: Sequence[Reading]
    last: Reading = None


class MapGet(Struct, frozen=True, tag="map"):
    """Answer: `[]` or `[item]`, for a key in a map that is a direct field of an object of exactly this struct."""

    struct: str
    path: str
    field: str
    key: Reading


class Evaluate(Struct, frozen=True, tag="curve"):
    """Answer: the f32 reading at an f32 time, of a curve that is a direct field of an object of exactly this struct."""

    struct: str
    path: str
    field: str
    time: int


class Arithmetic(Struct, frozen=True, tag="fixed"):
    """Answer: `[a + b, a - b, a * b, a / b, -a]` in millionths, then the text of `a`."""

    a: int
    b: int


type Question = Find | Lookup | MapGet | Evaluate | Arithmetic


class Load(Struct, frozen=True):
    """The files that make up one open package."""

    package: Path
    patches: Sequence[Path] = ()
    dependencies: Sequence[Path] = ()


class Witness(Protocol):
    """One language's reader for one schema. It is compiled once and then opens any number of packages."""

    language: str

    def verdict(self, load: Load) -> tuple[str, str]:
        """`("ok", "")`, or the reason (a value of `Reason`) and the message with which the reader refuses it."""

    def read(self, load: Load, form: Form) -> Iterator[tuple[str, str, Reading]]:
        """Each object's path, runtime type and reading: struct by struct in order of id, and within one as listed."""

    def answer(self, load: Load, questions: Sequence[Question]) -> list[Reading]: ...

    def close(self) -> None: ...
