"""The attributes and modifiers of the language: where each may stand, and what it takes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from polyglot.analysis import literals
from polyglot.analysis.names import MAX_NAME_LENGTH, folded
from polyglot.analysis.scope import RejectedError, Scope
from polyglot.ir.limits import MAX_INDEX_FIELDS
from polyglot.syntax import nodes as n

type Place = Literal["struct", "enum", "field", "member", "link"]


class Spec(Struct, frozen=True):
    usage: str
    summary: str
    least: int = 0
    most: int = 0
    """How many arguments it takes."""


def _by_name(*specs: Spec) -> dict[str, Spec]:
    return {spec.usage.partition("(")[0]: spec for spec in specs}


_ALIAS = Spec("alias(OldName)", "Another name, which data may use and old readers follow.", 1, 64)
_DEPRECATED = Spec("deprecated", "On its way out. It may give a reason in quotes.", 0, 1)
_GROUP = Spec("group(name)", "Left out of code and data unless this group is asked for.", 1, 1)
_NO_OUT = Spec("no-out", "Exists only while building.")
_NULLABLE = Spec("nullable", "A link whose key is missing gives null.")
_NOT_OFFERED = "The editor offers it neither as a file nor as an aux object."

MEANINGLESS = frozenset({"in", "out", "no-inst", "require-path", "@netki", "@-"})
"""Words in the headers of real Putki files that change nothing here."""

SPECS: dict[Place, dict[str, Spec]] = {
    "struct": _by_name(
        Spec("rtti", "Objects carry their type, even before there is a subtype."),
        Spec("model", "Objects are observable nodes of a tree."),
        Spec("root", "This model is the top of a tree."),
        Spec("key(Field, ...)", "These fields together identify an object.", 1, MAX_INDEX_FIELDS),
        Spec("unique(Field, ...)", "No two objects agree in all these fields.", 1, MAX_INDEX_FIELDS),
        Spec("index(Field, ...)", "Finds the objects with given values of these fields.", 1, MAX_INDEX_FIELDS),
        Spec("non-instantiable", _NOT_OFFERED),
        Spec("no-instance", _NOT_OFFERED),
        Spec("no-asset", "The editor does not offer it as a file."),
        Spec("value-type", "The editor does not offer it as a file."),
        Spec("no-auxptr", "The editor does not offer it as an aux object."),
        *(_NO_OUT, _GROUP, _ALIAS, _DEPRECATED),
    ),
    "enum": _by_name(_GROUP, _ALIAS, _DEPRECATED),
    "member": _by_name(Spec("fallback", "Stands for members that a newer schema adds."), _ALIAS, _DEPRECATED),
    "link": _by_name(_NULLABLE, _DEPRECATED),
    "field": _by_name(
        Spec("key", "Identifies an object. Pointers in data may give it in place of a path."),
        Spec("unique", "No two objects have the same value."),
        Spec("index", "Finds the objects with a value, or a range of values."),
        Spec("range(least, greatest)", "Each number must lie within these, both included.", 2, 2),
        Spec("length(least, greatest)", "How long the text, array or map must be.", 2, 2),
        Spec('pattern("regular expression")', "Each text must match it.", 1, 1),
        Spec("required", "Data must give a value."),
        Spec("no-in", "Filled in by a build step, not by data."),
        Spec("hidden", "Not shown in the editor."),
        Spec("build-config", "One value for each build configuration. Exists only while building."),
        Spec("readonly", "The editor cannot change it, and a model has no public setter for it."),
        Spec("event", "Sends <Name>Changed when it changes, or the event named in brackets.", 0, 1),
        Spec("bubbles", "Its event goes up through every ancestor."),
        Spec("event-storage", "Its event holds the previous and the new value."),
        Spec("strict", "The child is made with its owner, and is never null or replaced."),
        Spec("const(Owner)", "Implies readonly and strict. Only Owner can write it.", 1, 1),
        Spec("transient", "Never saved, hashed or replicated."),
        *(_NULLABLE, _NO_OUT, _GROUP, _ALIAS, _DEPRECATED),
    ),
}

_PLACES: dict[Place, str] = {
    "struct": "a struct",
    "enum": "an enum",
    "field": "a field",
    "member": "an enum's member",
    "link": "a link",
}
_REPEATABLE = ("alias", "index", "unique")


class Attributes:
    """The attributes of one declaration. Those that do not fit are reported and left out."""

    def __init__(self, scope: Scope, written: tuple[n.Attribute, ...], place: Place) -> None:
        self.scope = scope
        self.all = [attribute for attribute in written if self._fits(attribute, place)]
        self.first: dict[str, n.Attribute] = {}
        for attribute in self.all:
            name = attribute.name.text
            first = self.first.setdefault(name, attribute)
            if first is not attribute and (first.arguments or attribute.arguments) and name not in _REPEATABLE:
                scope.error(attribute.name, f"'{name}' is given twice")

    def __contains__(self, name: str) -> bool:
        return name in self.first

    def named(self, *names: str) -> Iterator[n.Attribute]:
        return (attribute for attribute in self.all if attribute.name.text in names)

    def aliases(self, name: str) -> tuple[str, ...]:
        if "alias" not in self.first:
            return ()
        values = (value for attribute in self.named("alias") for value in attribute.arguments)
        found = (self._label(value, r"[ -~]*[A-Za-z0-9][ -~]*", "an alias is ASCII text") for value in values)
        return tuple(dict.fromkeys(alias for alias in found if alias and alias != name))

    def group(self) -> str | None:
        if "group" not in self.first:
            return None
        value = self.first["group"].arguments[0]
        group = self._label(value, r"[A-Za-z_][A-Za-z0-9_-]*", "a group's name has only letters, digits, '_' and '-'")
        groups = self.scope.groups
        if group and group not in groups:
            groups[group] = self.scope.locate(value.token)
        return group

    def event_name(self) -> str | None:
        arguments = self.first["event"].arguments
        rule = "an event's name has only letters, digits and '_'"
        return self._label(arguments[0], r"_*[A-Za-z][A-Za-z0-9_]*", rule) if arguments else None

    def doc(self, doc: str) -> str:
        """The doc comment, and after it the reason that `deprecated` gives."""
        if "deprecated" in self.first and (arguments := self.first["deprecated"].arguments):
            with suppress(RejectedError):
                return f"{doc}\nDeprecated: {literals.text(self.scope, arguments[0])}".lstrip("\n")
        return doc

    def _label(self, value: n.Value, pattern: str, rule: str) -> str | None:
        """A word, bare or in quotes."""
        with suppress(RejectedError):
            quoted = value.token.kind == "STRING"
            label = literals.text(self.scope, value) if quoted else literals.word(self.scope, value).text
            if len(label) <= MAX_NAME_LENGTH and re.fullmatch(pattern, label):
                return label
            self.scope.error(value.token, f"{rule}, at most {MAX_NAME_LENGTH} characters")
        return None

    def _fits(self, attribute: n.Attribute, place: Place) -> bool:
        name = attribute.name.text
        if spec := SPECS[place].get(name):
            if spec.least <= len(attribute.arguments) <= spec.most:
                return True
            limit = f", with at most {spec.most} in the brackets" if 2 < spec.most < len(attribute.arguments) else ""
            self.scope.error(attribute.name, f"on {_PLACES[place]}, this is written '{spec.usage}'{limit}")
        elif name in MEANINGLESS and place in ("struct", "enum"):
            pass
        elif places := [_PLACES[other] for other, specs in SPECS.items() if name in specs]:
            self.scope.error(attribute.name, f"'{name}' is for {' or '.join(places)}, not for {_PLACES[place]}")
        else:
            self.scope.error(attribute.name, f"unknown attribute '{name}'{self.scope.suggest(name, SPECS[place])}")
        return False


def check_groups(scope: Scope) -> None:
    """Two spellings of one group would split it, and their packages would share a file name on some systems."""
    seen: dict[str, str] = {}
    for group, location in scope.groups.items():
        if (other := seen.setdefault(folded(group), group)) != group:
            scope.error(location, f"the group '{group}' is spelt '{other}' elsewhere", scope.groups[other])
