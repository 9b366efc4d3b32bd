"""Offers the words that fit at the cursor. It goes by the tokens before it, since the line is rarely whole."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from polyglot.analysis.attributes import SPECS, Place
from polyglot.analysis.resolving import BUILT_IN
from polyglot.analysis.scope import Declared, Scope
from polyglot.diagnostics import Location
from polyglot.ir import IndexKind, PointerType, ScalarType
from polyglot.lsp.hover import signature
from polyglot.lsp.snapshot import Snapshot, Symbol
from polyglot.syntax.lexer import KEYWORDS, NOTES, plain_lines, tokenize
from polyglot.syntax.nodes import Token

type Kind = Literal["Struct", "Enum", "EnumMember", "Field", "Keyword", "Property", "Value"]

_WORDS = ("NAME", "WORD", *KEYWORDS)


class Offer(Struct, frozen=True):
    word: str
    kind: Kind
    detail: str = ""
    doc: str = ""


class _Context(Struct):
    """Where the cursor is."""

    entry: list[Token]
    """The tokens so far of the header, field or member, without its finished attributes."""
    brackets: list[int]
    """Where in `entry` the brackets are that are still open."""
    in_body: bool = False


def complete(snapshot: Snapshot, cursor: Location) -> tuple[list[Offer], int]:
    """The offers, and how many characters before the cursor each replaces."""
    lines = plain_lines(snapshot.sources[cursor.file]).split("\n")[: cursor.line]
    lines[-1] = lines[-1][: cursor.column - 1]
    tokens = tokenize("\n".join(lines))[:-2]
    last = tokens[-1] if tokens else Token("_NL", "\n", 1, 1)
    if last.kind in ("DOC", "DIRECTIVE", "OPEN_STRING") or last.text.startswith("//"):
        return [], 0
    touching = last.kind in _WORDS and last.column + len(last.text) == cursor.column
    typed = len(tokens.pop().text) if touching else 0
    context = _context(token for token in tokens if token.kind not in NOTES)
    return _offers(snapshot.scope, context, _owner(snapshot.scope, cursor, context)), typed


def _context(tokens: Iterable[Token]) -> _Context:
    context = _Context([], [])
    for token in tokens:
        entry, brackets, kind = context.entry, context.brackets, token.kind
        if kind == "_NL" and brackets and entry[-1].kind in (",", "[", "("):
            continue
        is_list = kind == "{" and context.in_body and bool(entry) and entry[-1].kind in ("=", ",")
        if kind in ("[", "(", "<") or is_list:
            brackets.append(len(entry))
        elif kind in ("]", ")", ">", "}") and brackets:
            start = brackets.pop()
            if _opens_attributes(entry, start):
                del entry[start:]
                continue
        elif kind in ("_NL", "{", "}") or (kind in (",", ";") and not brackets):
            context = _Context([], [], kind == "{" or (context.in_body and kind != "}"))
            continue
        entry.append(token)
    return context


def _opens_attributes(entry: list[Token], at: int) -> bool:
    return entry[at].kind == "[" and not (at and entry[at - 1].kind in ("=", ",", "[", "("))


def _owner(scope: Scope, cursor: Location, context: _Context) -> Declared | None:
    """The declaration around the cursor or, for attributes before a header, after it."""
    here = [declared for declared in scope.declared.values() if declared.location.file == cursor.file]
    if context.in_body:
        return next((declared for declared in reversed(here) if declared.location.line <= cursor.line), None)
    return next((declared for declared in here if declared.location.line >= cursor.line), None)


def _offers(scope: Scope, context: _Context, owner: Declared | None) -> list[Offer]:
    entry, brackets = context.entry, context.brackets
    words = [token.text for token in entry if token.kind != "SIZE"]
    in_enum = owner is not None and not owner.is_struct
    if brackets and _opens_attributes(entry, brackets[0]):
        if len(brackets) > 1:
            return _arguments(scope, entry[brackets[1] - 1].text, owner)
        if not context.in_body:
            return _attributes("enum" if in_enum else "struct")
        return _attributes("member" if in_enum else "link" if "link" in words[:1] else "field")
    if not context.in_body:
        return _in_header(scope, words)
    if "=" in words:
        return _values(scope, owner if in_enum else None, words[: words.index("=")])
    return [] if in_enum else _in_field(scope, words, owner, bool(brackets))


def _in_header(scope: Scope, words: list[str]) -> list[Offer]:
    match words:
        case []:
            return _keywords(("enum", "flags"))
        case ["enum" | "flags", _, ":"]:
            scalars = {name: type_.scalar for name, type_ in BUILT_IN.items() if isinstance(type_, ScalarType)}
            return _keywords(name for name, scalar in scalars.items() if scalar.is_integer)
        case ["enum" | "flags", *_]:
            return []
        case [*_, ":"]:
            return _symbols(scope.structs.values(), "Struct")
        case _:
            return _attributes("struct")


def _in_field(scope: Scope, words: list[str], owner: Declared | None, in_generic: bool) -> list[Offer]:
    match words:
        case ["link", _, _, "->", *steps]:
            return _steps(scope, steps[::2])
        case ["link", _]:
            return _symbols(owner.fields.values() if owner else (), "Field")
        case ["link"] | [*_, "ptr" | "ptr!" | "auxptr" | "auxptr!"] | [*_, "type", "<"]:
            return _symbols(scope.structs.values(), "Struct")
        case ["enum"]:
            return _symbols(scope.enums.values(), "Enum")
        case [*_, last] if not (in_generic and last in ("<", ",")):
            return []
    links = ("link",) if owner and owner.model and not words else ()
    built_in = (name for name in BUILT_IN if name not in scope.declared)
    return [
        *_symbols(scope.structs.values(), "Struct"),
        *_symbols(scope.enums.values(), "Enum"),
        *_keywords((*built_in, "ptr", "ptr!", "auxptr", "map", "type", *links)),
    ]


def _steps(scope: Scope, steps: list[str]) -> list[Offer]:
    roots = [scope.declared[struct.name] for struct in scope.structs.values() if struct.root]
    fields = {name: field for root in roots for name, field in root.fields.items()}
    for step in steps:
        type_ = fields[step].type if step in fields else PointerType(step)
        holder = scope.declared.get(type_.target) if isinstance(type_, PointerType) else None
        fields = holder.fields if holder else {}
    return _symbols(fields.values(), "Field")


def _values(scope: Scope, enum: Declared | None, before: list[str]) -> list[Offer]:
    """`before` is the field's type and name."""
    named = enum or next((scope.declared[word] for word in before[:-1] if word in scope.declared), None)
    if named and not named.is_struct:
        return _symbols(named.members.values(), "EnumMember")
    if named and "type" in before[:1]:
        return _symbols((scope.structs[name] for name in scope.families[named.name]), "Struct")
    return _keywords(("true", "false")) if "bool" in before[:1] else []


def _arguments(scope: Scope, attribute: str, owner: Declared | None) -> list[Offer]:
    if attribute in IndexKind and owner:
        return _symbols(owner.fields.values(), "Field")
    if attribute == "const":
        return _symbols(scope.structs.values(), "Struct")
    return [Offer(group, "Value") for group in scope.groups if attribute == "group"]


def _attributes(place: Place) -> list[Offer]:
    return [Offer(name, "Property", spec.usage, spec.summary) for name, spec in SPECS[place].items()]


def _symbols(symbols: Iterable[Symbol], kind: Kind) -> list[Offer]:
    return [Offer(symbol.name, kind, signature(symbol), symbol.doc) for symbol in symbols]


def _keywords(words: Iterable[str]) -> list[Offer]:
    return [Offer(word, "Keyword") for word in words]
