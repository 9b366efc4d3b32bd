"""What goes to the process that runs an object's steps, and what comes back."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from polyglot.diagnostics import Diagnostic
from polyglot.pipeline.cache import digest

MAX_GENERATIONS = 8
"""Added objects whose steps add objects, and so on."""
MAX_ADDED = 100_000
"""Objects and resources that come of one object as it is written."""

type Kind = Literal["object", "exists", "objects", "resource", "resources", "config"]
type Answer = bytes | str
"""What was asked for, or why it cannot be had."""
type Ask = Callable[[str, Kind, str], Answer]
"""Takes the path of the object whose steps ask, what they ask for, and its name. Steps have no other input."""

SPOILED = "spoiled"
"""The answer for an object with a wrong value."""


class Job(Struct, frozen=True):
    path: str
    content: bytes
    """The object: its struct and its fields, from `encode_values`."""


class Read(Struct, frozen=True, array_like=True):
    kind: Kind
    name: str
    digest: bytes


class Result(Struct, array_like=True):
    reads: list[Read] = []
    objects: dict[str, bytes] = {}
    """By path: those that were added, and the job's own if it has changed."""
    resources: dict[str, bytes] = {}
    warnings: list[str] = []
    failure: Diagnostic | None = None
    spoiled: str | None = None
    """The object whose wrong value stopped the steps."""
    opened_files: bool = False
    """The steps read files by themselves. Another checkout or machine may have others, so the result is not kept."""


def digest_of(answer: Answer) -> bytes:
    """A refusal's wording names folders, which differ from one checkout to the next."""
    return digest(answer) if isinstance(answer, bytes) else b"!" * (answer == SPOILED)
