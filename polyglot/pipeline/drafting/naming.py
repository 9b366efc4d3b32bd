"""Names for a schema, from what people call sheets and columns."""

import re
import unicodedata

from polyglot.sources.names import fold

_MAX_LENGTH = 60


def identifier(text: str, fallback: str) -> str:
    """PascalCase from the text's ASCII letters and digits. `fallback` also goes before a leading digit."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.findall("[A-Za-z0-9]+", plain)
    name = "".join(word.capitalize() if word.isupper() else word[0].upper() + word[1:] for word in words)
    return (name if name[:1].isalpha() else fallback + name)[:_MAX_LENGTH]


def singular(name: str) -> str:
    for plural, one in (("(?i)(ss|us|is|species|series)$", r"\1"), ("ies$", "y"), ("(ss|x|sh|ch|ero)es$", r"\1")):
        if re.search(plural, name) and len(name) > 4:
            return re.sub(plural, one, name)
    return name.removesuffix("s")


class Namespace:
    """Hands out names that differ by more than case and underscores."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        # Each type has a generated `NameView` beside it.
        folded = fold(name)
        return not self._taken.isdisjoint((folded, f"{folded}view", folded.removesuffix("view")))

    def claim(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self:
            number += 1
            name = f"{wanted}{number}"
        self._taken.add(fold(name))
        return name
