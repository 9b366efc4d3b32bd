"""Refuses names that some target language could not tell apart."""

from collections.abc import Iterable

from polyglot.analysis.scope import Scope
from polyglot.diagnostics import Location

MAX_NAME_LENGTH = 200


def folded(name: str) -> str:
    """Equal for names that some target spells alike, or that data may write alike."""
    bare = name.replace("_", "").replace("-", "").replace(" ", "").lower()
    return "n" + bare if bare[:1].isdigit() else bare


def name_fault(name: str) -> str | None:
    """Why this cannot be declared."""
    if not (name.isascii() and name.isidentifier()):
        return f"'{name}' cannot be a name: use the letters A to Z, digits and '_', with no digit first"
    if len(name) > MAX_NAME_LENGTH:
        return f"a name has at most {MAX_NAME_LENGTH} characters"
    return None if name.strip("_") else "a name needs a letter or a digit"


class Names:
    """The names in one namespace: the types, a struct's fields, or an enum's members."""

    def __init__(self, scope: Scope, kind: str, inherited: Names | None = None) -> None:
        self.scope = scope
        self.kind = kind
        self.taken: dict[str, tuple[str, Location]] = dict(inherited.taken) if inherited else {}

    def declare(self, name: str, location: Location) -> bool:
        """Whether the name was free."""
        if fault := name_fault(name):
            self.scope.error(location, fault)
        return self._take(name, location, self.kind)

    def add_aliases(self, aliases: Iterable[str], location: Location) -> None:
        for alias in aliases:
            self._take(alias, location, "alias")

    def _take(self, name: str, location: Location, kind: str) -> bool:
        other_name, other = self.taken.setdefault(folded(name), (name, location))
        if other is location:
            return True
        if other_name == name:
            self.scope.error(location, f"the {kind} '{name}' repeats a name that is declared at {other}", other)
        else:
            message = f"the {kind} '{name}' differs only in case or underscores from '{other_name}' at {other}"
            self.scope.error(location, message, other)
        return False
