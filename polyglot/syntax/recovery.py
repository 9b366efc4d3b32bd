"""Words a syntax error, and finds the place to go on from."""

from collections.abc import Collection, Sequence

from polyglot.syntax.nodes import Problem, Token

_LEXICAL = {
    "OPEN_STRING": "this string has no closing quote on its line",
    "OPEN_COMMENT": "this comment has no closing '*/'",
}
_FOUND = {"_NL": "the end of the line", "_END": "the end of the file"}
_HINTS = {
    "'": "; text goes in double quotes",
    "“": "; text goes in straight double quotes",
    "#": "; a comment starts with //",
    "*": "; a pointer is written 'ptr Type Name'",
}
_FIELD_HINTS = {
    ":": "; a field is written 'Type Name'",
    "SIZE": "; an array is written 'Type[] Name'",
    "<": _HINTS["*"],
}


def describe(found: Token, acceptable: Collection[str], in_body: bool) -> Problem:
    if found.kind in _LEXICAL:
        return Problem(found, _LEXICAL[found.kind])
    if "STRING" in acceptable:
        expected = "a value"
    elif "]" in acceptable or ")" in acceptable:
        expected = "a closing bracket or ','"
    elif ">" in acceptable:
        expected = "'>' or ','"
    elif "{" in acceptable:
        expected = "'{'"
    elif "NAME" in acceptable:
        expected = "a name"
    elif "NUMBER" in acceptable:
        expected = "a number"
    else:
        expected = "the end of the line"
    hint = _HINTS.get(found.text) or (_FIELD_HINTS.get(found.kind, "") if in_body else "")
    return Problem(found, f"expected {expected}, found {_FOUND.get(found.kind) or f"'{found.text[:40]}'"}{hint}")


def close_bodies(tokens: list[Token], problems: list[Problem]) -> list[Token]:
    """Supplies each missing `}`, so that the declarations after it are still read."""
    kinds = [token.kind for token in tokens]
    if kinds.count("{") <= kinds.count("}"):
        return tokens
    closed: list[Token] = []
    opened: list[int] = []
    copied = 0
    in_value = False
    for at, kind in enumerate(kinds):
        in_value = kind == "=" or (in_value and kind not in ("_NL", "}"))
        if opened and (kind == "_END" or (kind == "{" and not in_value)):
            end = at if kind == "_END" else max(header_start(tokens, at), opened[-1] + 1)
            opener = tokens[opened[0]]
            if "OPEN_COMMENT" not in kinds[-3:]:
                problems.append(Problem(opener, "this '{' has no closing '}'"))
            closed += [*tokens[copied:end], Token("}", "}", tokens[end - 1].line, tokens[end - 1].column)]
            copied, opened = end, []
        if kind == "{":
            opened.append(at)
        elif kind == "}" and opened:
            opened.pop()
    return closed + tokens[copied:]


def header_start(tokens: Sequence[Token], brace: int) -> int:
    """Where the header before this `{` starts, with the lines of attributes above it."""
    at = brace
    while True:
        before = at
        while before and tokens[before - 1].kind == "_NL":
            before -= 1
        start = before
        while start and tokens[start - 1].kind not in ("_NL", "{", "}"):
            start -= 1
        if start == before or (at < brace and (tokens[start].kind, tokens[before - 1].kind) != ("[", "]")):
            return at
        at = start


def entry_end(tokens: Sequence[Token], at: int, depth: int) -> int:
    """The line end, `;` or `}` that ends the field or member around `at`, which is within `depth` braces of its own."""
    while (kind := tokens[at].kind) != "_END":
        if kind == "{":
            depth += 1
        elif kind == "}" and depth:
            depth -= 1
        elif kind in ("_NL", ";", "}") and not depth:
            break
        at += 1
    return at


def next_brace(tokens: Sequence[Token], at: int) -> int:
    """The first `{` or `}` from `at` on, or the end."""
    while tokens[at].kind not in ("{", "}", "_END"):
        at += 1
    return at
