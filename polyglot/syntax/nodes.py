"""The syntax tree of one schema file. It holds no file name, so it depends on the text alone."""

from msgspec import Struct

from polyglot.diagnostics import Location


class _Node(Struct, frozen=True, array_like=True, gc=False):
    pass


class Token(_Node, frozen=True):
    kind: str
    """A terminal of grammar.lark; for punctuation, its text."""
    text: str
    line: int
    column: int

    def locate(self, file: str) -> Location:
        return Location(file, self.line, self.column, len(self.text))


class Literal(_Node, frozen=True, tag=True):
    """A number, a string with its quotes, or a word, which `owner.` may precede."""

    token: Token
    owner: Token | None = None


class Shift(_Node, frozen=True, tag=True):
    """`token << amount`."""

    token: Token
    amount: Token


class Union(_Node, frozen=True, tag=True):
    """`A | B`."""

    token: Token
    items: tuple[Value, ...]


class Listed(_Node, frozen=True, tag=True):
    """`[1, 2]`, `(1, 2)`, `{1, 2}` or `vec2(1, 2)`."""

    token: Token
    items: tuple[Value, ...]


type Value = Literal | Shift | Union | Listed
"""Its `token` is its first."""


class Attribute(_Node, frozen=True):
    """Also a modifier in a header."""

    name: Token
    arguments: tuple[Value, ...] = ()


class TypeName(_Node, frozen=True):
    name: Token
    suffixes: tuple[Token, ...] = ()
    """`[]`, `[N]` and `?`, innermost first."""
    arguments: tuple[TypeName, ...] = ()
    keyword: Token | None = None
    """`ptr`, `auxptr`, either with `!`, or `enum`."""


class Field(_Node, frozen=True):
    name: Token
    type: TypeName
    default: Value | None
    attributes: tuple[Attribute, ...]
    doc: str


class Link(_Node, frozen=True):
    name: Token
    target: Token
    path: tuple[Token, ...]
    attributes: tuple[Attribute, ...]
    doc: str


class Member(_Node, frozen=True):
    name: Token
    value: Value | None
    attributes: tuple[Attribute, ...]
    doc: str


class Declaration(_Node, frozen=True):
    keyword: str
    """`enum`, `flags` or `struct`."""
    name: Token
    base: Token | None
    attributes: tuple[Attribute, ...]
    doc: str
    fields: tuple[Field, ...] = ()
    links: tuple[Link, ...] = ()
    members: tuple[Member, ...] = ()
    incomplete: bool = False
    """Part of it was passed over after a syntax error."""


class Problem(_Node, frozen=True):
    """A syntax error."""

    token: Token
    message: str


class File(_Node, frozen=True):
    declarations: tuple[Declaration, ...] = ()
    directives: tuple[Token, ...] = ()
    """Lines that start with `#`, `%` or `@`."""
    problems: tuple[Problem, ...] = ()
    unread: tuple[str, ...] = ()
    """Names in the text that was passed over. One of them may be a type's."""
