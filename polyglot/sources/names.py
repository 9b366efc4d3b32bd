"""Matches the names that data uses to those of the schema."""

from collections.abc import Iterable

from polyglot.diagnostics import suggest
from polyglot.ir import Field, Member, StructDef

_SEPARATORS = str.maketrans("", "", "_- \t\N{NO-BREAK SPACE}")


def fold(word: str) -> str:
    """What is left of a name without case, `_`, `-` and spaces."""
    return word.translate(_SEPARATORS).lower()


class Names[T: (Field, Member, StructDef)]:
    """Finds a declaration by its exact name, by an alias, or else loosely if only one fits."""

    def __init__(self, declarations: Iterable[T]) -> None:
        self.all: tuple[T, ...] = tuple(declarations)
        self._exact: dict[str, T] = {alias: one for one in self.all for alias in one.aliases}
        self._exact |= {one.name: one for one in self.all}
        self._hints: dict[str, str] = {}
        self._loose: dict[str, T | None] = {}
        for word, one in self._exact.items():
            self._loose[fold(word)] = one if self._loose.get(fold(word), one) is one else None

    def find(self, word: str) -> T | None:
        return self._exact.get(word) or self._loose.get(fold(word))

    def hint(self, word: str) -> str:
        """The end of a message about a word that was not found."""
        if word not in self._hints:
            self._hints[word] = suggest(word, (one.name for one in self.all))
        return self._hints[word]
