"""Lowers enums and flags."""

from contextlib import suppress

from polyglot.analysis import defaults
from polyglot.analysis.attributes import Attributes
from polyglot.analysis.names import Names
from polyglot.analysis.resolving import BUILT_IN
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.ir import EnumDef, Member, Scalar, ScalarType
from polyglot.syntax import nodes as n


def lower_enum(scope: Scope, declared: Declared) -> EnumDef:
    node = declared.node
    attributes = Attributes(scope, node.attributes, "enum")
    numbering = _Numbering(scope, declared)
    names = Names(scope, "member")
    fallback = None
    for written in node.members:
        name, location = written.name.text, scope.locate(written.name)
        marks = Attributes(scope, written.attributes, "member")
        aliases = marks.aliases(name)
        value = numbering.value_of(written)
        if names.declare(name, location):
            names.add_aliases(aliases, location)
        declared.members[name] = Member(
            name=name,
            doc=marks.doc(written.doc),
            aliases=aliases,
            deprecated="deprecated" in marks,
            location=location,
            value=value,
        )
        if "fallback" in marks:
            if fallback:
                scope.error(marks.first["fallback"].name, f"'{fallback}' is the fallback already")
            fallback = fallback or name
    if not (node.members or node.incomplete):
        scope.error(node.name, f"'{declared.name}' needs at least one member")
    return EnumDef(
        name=declared.name,
        doc=attributes.doc(node.doc),
        aliases=attributes.aliases(declared.name),
        deprecated="deprecated" in attributes,
        location=declared.location,
        members=tuple(declared.members.values()),
        scalar=numbering.scalar,
        is_flags=numbering.is_flags,
        fallback=fallback,
        group=attributes.group(),
    )


class _Numbering:
    """Gives each member in turn its value."""

    def __init__(self, scope: Scope, declared: Declared) -> None:
        self.scope = scope
        self.declared = declared
        self.is_flags = declared.node.keyword == "flags"
        self.scalar = self._scalar(declared.node.base)
        self.numbers = {
            member.name: self._evaluate(member.value)
            for member in declared.node.members
            if member.value and member.value.token.kind == "NUMBER" and not isinstance(member.value, n.Union)
        }
        """Values that need no other member. Automatic members keep clear of them even where they come later."""
        self.taken = set(self.numbers.values())
        self.next = 1 if self.is_flags else max({-1, *self.taken}) + 1 if scope.putki else 0

    def value_of(self, member: n.Member) -> int:
        if member.value:
            value = self.numbers[member.name] if member.name in self.numbers else self._evaluate(member.value)
        else:
            while self.is_flags and self.next in self.taken:
                self.next *= 2
            value = self._checked(self.next, member.name)
        if self.is_flags:
            self.taken.add(value)
            if value.bit_count() == 1:
                self.next = value * 2
        elif not (self.scope.putki and member.value):
            self.next = value + 1
        return value

    def _scalar(self, base: n.Token | None) -> Scalar:
        if base is None:
            return Scalar.U32 if self.is_flags else Scalar.I32
        type_ = BUILT_IN.get(base.text)
        if isinstance(type_, ScalarType) and type_.scalar.is_integer:
            return type_.scalar
        self.scope.error(base, f"an enum is stored as an integer type, such as u8 or i32, not as '{base.text}'")
        return Scalar.I64

    def _evaluate(self, value: n.Value) -> int:
        with suppress(RejectedError):
            return self._checked(defaults.member_value(self.scope, self.declared, value), value.token)
        return 0

    def _checked(self, value: int, token: n.Token) -> int:
        """A value that does not fit is reported, and counts as 0."""
        with suppress(RejectedError):
            if self.is_flags and value < 0:
                raise self.scope.reject(token, "flags cannot be negative")
            defaults.check_fit(self.scope, self.scalar, value, token)
            return value
        return 0
