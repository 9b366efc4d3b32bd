"""Makes the syntax tree's nodes. Each method builds the rule of that name in grammar.lark."""

from collections import deque
from collections.abc import Iterable

from msgspec.structs import replace

from polyglot.syntax import nodes as n

type Attributes = list[n.Attribute]
type Prefix = tuple[n.Token, list[n.Token], Attributes]
type Entry = n.Field | n.Link | n.Member


class Builder:
    def __init__(self, docs: Iterable[n.Token]) -> None:
        self.docs = deque(docs)
        self.problems: list[n.Problem] = []
        self.incomplete = False
        """Whether part of the current declaration was passed over."""
        self.line = 0
        """Of the last `}` that was read."""

    def none[T](self) -> list[T]:
        return []

    def absent(self) -> None:
        return None

    def same[T](self, value: T) -> T:
        return value

    def single[T](self, item: T) -> list[T]:
        return [item]

    def pair[T](self, first: T, second: T) -> list[T]:
        return [first, second]

    def appended[T](self, items: list[T], item: T) -> list[T]:
        items.append(item)
        return items

    def extended[T](self, items: list[T], more: list[T]) -> list[T]:
        items += more
        return items

    def file(self, declarations: list[n.Declaration], lead: Attributes) -> list[n.Declaration]:
        self._refuse_dangling(lead)
        return declarations

    def declaration(self, head: n.Declaration, entries: list[Entry], last: Entry | Attributes) -> n.Declaration:
        if isinstance(last, list):
            self._refuse_dangling(last)
        else:
            entries.append(last)
        self._doc(self.line)
        incomplete, self.incomplete = self.incomplete, False
        return replace(
            head,
            fields=tuple([entry for entry in entries if isinstance(entry, n.Field)]),
            links=tuple([entry for entry in entries if isinstance(entry, n.Link)]),
            members=tuple([entry for entry in entries if isinstance(entry, n.Member)]),
            incomplete=incomplete,
        )

    def struct_head(self, lead: Attributes, name: n.Token, modifiers: list[n.Attribute | n.Token]) -> n.Declaration:
        bases = [modifier for modifier in modifiers if isinstance(modifier, n.Token)]
        if len(bases) > 1:
            self.problems.append(n.Problem(bases[1], "a type has at most one base"))
        lead += [modifier for modifier in modifiers if isinstance(modifier, n.Attribute)]
        return n.Declaration("struct", name, bases[0] if bases else None, tuple(lead), self._doc(name.line))

    def enum_head(
        self, lead: Attributes, keyword: n.Token, name: n.Token, modifiers: list[n.Attribute | n.Token]
    ) -> n.Declaration:
        return replace(self.struct_head(lead, name, modifiers), keyword=keyword.text)

    def field(
        self,
        lead: Attributes,
        prefix: Prefix | None,
        named: n.TypeName,
        middle: Attributes,
        name: n.Token,
        default: n.Value | None,
        tail: Attributes,
    ) -> n.Field:
        if prefix:
            named = _prefixed(prefix, named)
            lead += prefix[2]
        return n.Field(name, named, default, (*lead, *middle, *tail), self._doc(name.line))

    def link(self, lead: Attributes, target: n.Token, name: n.Token, path: list[n.Token], tail: Attributes) -> n.Link:
        return n.Link(name, target, tuple(path), (*lead, *tail), self._doc(name.line))

    def member(self, lead: Attributes, name: n.Token, value: n.Value | None, tail: Attributes) -> n.Member:
        return n.Member(name, value, (*lead, *tail), self._doc(name.line))

    def type(self, prefix: Prefix | None, named: n.TypeName) -> n.TypeName:
        if prefix and prefix[2]:
            self.problems.append(n.Problem(prefix[2][0].name, "an attribute cannot stand between '<' and '>'"))
        return _prefixed(prefix, named) if prefix else named

    def prefix(self, keyword: n.Token, suffixes: list[n.Token], attributes: Attributes) -> Prefix:
        return keyword, suffixes, attributes

    def named(self, name: n.Token, suffixes: list[n.Token]) -> n.TypeName:
        return n.TypeName(name, tuple(suffixes))

    def generic(self, name: n.Token, arguments: list[n.TypeName], suffixes: list[n.Token]) -> n.TypeName:
        return n.TypeName(name, tuple(suffixes), tuple(arguments))

    def attribute(self, name: n.Token, arguments: Iterable[n.Value] = ()) -> n.Attribute:
        return n.Attribute(name, tuple(arguments))

    def literal(self, token: n.Token) -> n.Literal:
        return n.Literal(token)

    def qualified(self, owner: n.Token, name: n.Token) -> n.Literal:
        return n.Literal(name, owner)

    def shift(self, number: n.Token, amount: n.Token) -> n.Shift:
        return n.Shift(number, amount)

    def union(self, items: list[n.Value]) -> n.Union:
        return n.Union(items[0].token, tuple(items))

    def listed(self, opener: n.Token, items: list[n.Value]) -> n.Listed:
        return n.Listed(opener, tuple(items))

    def short_list(self, size: n.Token) -> n.Listed:
        """`[]` and `[5]` are single tokens, as they are after a type."""
        number = size.text[1:-1].strip()
        return n.Listed(size, (n.Literal(replace(size, kind="NUMBER", text=number)),) if number else ())

    def _doc(self, line: int) -> str:
        """Takes the doc comments up to and on this line."""
        docs = self.docs
        if not docs or docs[0].line > line:
            return ""
        lines = []
        while docs and docs[0].line <= line:
            token = docs.popleft()
            text = token.text[3:] if token.kind == "DOC" else token.text[1:-1].removeprefix("Description:")
            lines.append(text.removeprefix(" ").rstrip())
        return "\n".join(lines).strip("\n")

    def _refuse_dangling(self, attributes: Attributes) -> None:
        if attributes:
            self.problems.append(n.Problem(attributes[0].name, "nothing follows this attribute"))


def _prefixed(prefix: Prefix, named: n.TypeName) -> n.TypeName:
    """`ptr[] T` is `ptr T[]`."""
    return n.TypeName(named.name, (*named.suffixes, *prefix[1]), named.arguments, prefix[0])
