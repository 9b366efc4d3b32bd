"""What the runtime can do with the values of one type."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from polyglot.runtime.objects import Object
from polyglot.runtime.saving.documents import Document
from polyglot.runtime.saving.errors import MisfitError
from polyglot.runtime.values import fold

if TYPE_CHECKING:
    from polyglot.runtime.saving.catalog import Audience


class Writing:
    """One save: whom it is for, and the objects that its pointers have reached."""

    def __init__(self, audience: Audience) -> None:
        self.audience = audience
        self.objects: list[Object] = []
        self._numbers: dict[int, int] = {}

    def number(self, target: Object) -> int:
        number = self._numbers.setdefault(id(target), len(self.objects))
        if number == len(self.objects):
            self.objects.append(target)
        return number


type Targets = list[Object]
"""The objects of a save, by number."""


class Codec(ABC):
    """Each method raises `MisfitError` for what is not of the type."""

    label: str

    @abstractmethod
    def store(self, value: Any) -> Any:
        """The value as a node keeps it: checked, and a copy that cannot be changed."""

    @abstractmethod
    def write(self, value: Any, writing: Writing) -> Document: ...

    @abstractmethod
    def read(self, document: Document, targets: Targets) -> Any: ...

    def same(self, left: Any, right: Any, /) -> bool:
        """Whether two stored values are the same to the bit."""
        return bool(left == right)

    def misfit(self, value: object) -> MisfitError:
        try:
            shown = reprlib.repr(value)
        except ValueError:
            shown = "so long a number"
        return MisfitError(f"{shown} is no {self.label}")


class KeyCodec(Codec):
    """A type that a map's keys can have."""

    @abstractmethod
    def key_text(self, key: Any) -> str: ...

    @abstractmethod
    def parse_key(self, text: str) -> Any: ...

    def rank(self, key: Any) -> Any:
        """Sorts keys."""
        return key


class _Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def aliases(self) -> tuple[str, ...]: ...


class Spellings[T]:
    """Finds types, fields or members as a load does."""

    def __init__(self, entries: Iterable[tuple[_Named, T]]) -> None:
        listed = list(entries)
        self._exact = {named.name: found for named, found in listed}
        self._loose = {_loosely(alias): found for named, found in listed for alias in named.aliases}
        self._loose |= {_loosely(name): found for name, found in self._exact.items()}

    def find(self, name: str) -> T | None:
        return self._exact[name] if name in self._exact else self._loose.get(_loosely(name))


def _loosely(name: str) -> str:
    return fold(name).replace("_", "")
