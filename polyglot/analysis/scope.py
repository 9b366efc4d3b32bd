"""What the passes share: the declared types, and a way to report at a token."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct, field

from polyglot.diagnostics import Diagnostic, Location, Severity, suggest
from polyglot.ir import EnumDef, Field, Member, Schema, StructDef
from polyglot.syntax import nodes as n
from polyglot.syntax.lexer import plain_lines

_SUGGESTION_BUDGET = 200_000
"""Errors times types. Each suggestion costs a pass over all candidates."""


class Declared(Struct):
    """A type as it was written, and what the passes have found out about it."""

    node: n.Declaration
    location: Location
    base: Declared | None = None
    model: bool = False
    incomplete: bool = False
    """An error hid part of it or of a base, so a name that it lacks is not reported."""
    fields: dict[str, Field] = field(default_factory=dict)
    """Inherited ones included."""
    members: dict[str, Member] = field(default_factory=dict)
    nullable_keys: dict[str, n.Token] = field(default_factory=dict)
    """Its own fields that are marked `nullable` on behalf of a link."""

    @property
    def name(self) -> str:
        return self.node.name.text

    @property
    def is_struct(self) -> bool:
        return self.node.keyword == "struct"

    def lineage(self) -> list[Declared]:
        """Itself first, the root of its hierarchy last."""
        return [self, *self.base.lineage()] if self.base else [self]


class RejectedError(Exception):
    """Gives up on one field, member or attribute. The reason is reported already."""


class Scope:
    def __init__(
        self, sources: Mapping[str, str], putki: bool, uses: list[tuple[Location, Location]] | None = None
    ) -> None:
        self.sources = sources
        self.putki = putki
        self.file = ""
        """The file that tokens are taken to be in."""
        self.declared: dict[str, Declared] = {}
        self.unread: set[str] = set()
        self.enums: dict[str, EnumDef] = {}
        self.structs: dict[str, StructDef] = {}
        """A base comes before its subtypes."""
        self.groups: dict[str, Location] = {}
        self.diagnostics: list[Diagnostic] = []
        self.uses = uses
        """If an editor asks: each use of a name, with its declaration."""
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def enum_schema(self) -> Schema:
        """The enums alone, for the questions that a schema answers. Ask only once all are lowered."""
        return Schema(enums=tuple(self.enums.values()))

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Each struct with all its subtypes. Ask only once the bases are known."""
        families: dict[str, list[str]] = {}
        for declared in self.declared.values():
            for ancestor in declared.lineage():
                families.setdefault(ancestor.name, []).append(declared.name)
        return families

    def enter(self, declared: Declared) -> None:
        self.file = declared.location.file

    def locate(self, token: n.Token) -> Location:
        return token.locate(self.file)

    def refer(self, token: n.Token, declaration: Location | None) -> None:
        if self.uses is not None and declaration:
            self.uses.append((self.locate(token), declaration))

    def error(self, place: n.Token | Location | None, message: str, other: Location | None = None) -> None:
        """`other` is an earlier declaration that the message speaks of."""
        notes = (self._diagnostic("note", "the other is here", other),) if other else ()
        self.diagnostics.append(self._diagnostic("error", message, place, notes))

    def warning(self, place: n.Token | Location | None, message: str) -> None:
        self.diagnostics.append(self._diagnostic("warning", message, place))

    def reject(self, place: n.Token | Location | None, message: str) -> RejectedError:
        self.error(place, message)
        return RejectedError()

    def suggest(self, word: str, candidates: Iterable[str]) -> str:
        affordable = len(self.diagnostics) * max(len(self.declared), 1000) < _SUGGESTION_BUDGET
        return suggest(word, candidates) if affordable else ""

    def find(self, token: n.Token, others: Iterable[str] = ()) -> Declared:
        """The declared type that a token names. `others` are further words that would have fitted."""
        if declared := self.declared.get(token.text):
            self.refer(token, declared.location)
            return declared
        if token.text in self.unread:
            raise RejectedError
        candidates = (name for names in (others, self.declared) for name in names)
        raise self.reject(token, f"unknown type '{token.text}'{self.suggest(token.text, candidates)}")

    def find_struct(self, token: n.Token, role: str) -> Declared:
        declared = self.find(token)
        if not declared.is_struct:
            raise self.reject(token, f"{role} must be a struct, and '{token.text}' is an enum")
        return declared

    def find_field(self, owner: Declared, token: n.Token) -> Field:
        if found := owner.fields.get(token.text):
            self.refer(token, found.location)
            return found
        if owner.incomplete:
            raise RejectedError
        raise self.reject(token, f"'{owner.name}' has no field '{token.text}'{self.suggest(token.text, owner.fields)}")

    def _diagnostic(
        self, severity: Severity, message: str, place: n.Token | Location | None, notes: tuple[Diagnostic, ...] = ()
    ) -> Diagnostic:
        location = self.locate(place) if isinstance(place, n.Token) else place
        if location is None:
            return Diagnostic(severity, message)
        if location.file not in self._lines:
            self._lines[location.file] = plain_lines(self.sources[location.file]).split("\n")
        return Diagnostic(severity, message, location, self._lines[location.file][location.line - 1], notes)
