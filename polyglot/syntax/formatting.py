"""Lays a schema out in one style. It moves only white space and spare separators, so comments stay where they are."""

from collections.abc import Iterator
from itertools import pairwise

import msgspec

from polyglot.diagnostics import Diagnostic, InputError, Location, fail
from polyglot.syntax.lexer import NOTES, plain_lines, tokenize
from polyglot.syntax.nodes import File, Token
from polyglot.syntax.parser import parse

type Line = list[Token]

_INDENT = "    "
_OPENERS = ("[", "(", "{", "BODY")
_CLOSERS = ("]", ")", "}", "END_BODY")
_NO_SPACE_BEFORE = (",", ";", ")", "]", "}", "<", ">", "?", ".")
_NO_SPACE_AFTER = ("(", "[", "{", "<", ".")


def format_schema(text: str, file: str = "<schema>") -> str:
    """Keeps CRLF line ends where the first line has one. Raises InputError for syntax errors."""
    tree = parse(text)
    plain = plain_lines(text)
    if tree.problems:
        lines = plain.split("\n")
        raise InputError(
            Diagnostic("error", problem.message, problem.token.locate(file), lines[problem.token.line - 1])
            for problem in tree.problems
        )
    formatted = "".join(f"{line}\n" for line in _rendered(list(_lines(tokenize(plain)))))
    if _meaning(parse(formatted)) != _meaning(tree):
        fail("formatting would change this file's meaning; put each brace on a line of its own", Location(file))
    return formatted.replace("\n", "\r\n") if text.partition("\n")[0].endswith("\r") else formatted


def _meaning(tree: File) -> object:
    def without_places(value: object) -> object:
        if isinstance(value, list | tuple):
            return [without_places(item) for item in value if type(item) is not int]
        return value.rstrip() if isinstance(value, str) else value

    return without_places(msgspec.to_builtins(tree))


def _lines(tokens: list[Token]) -> Iterator[Line]:
    """The lines as written, but with each brace of a body that spans lines on a line of its own."""
    alone = _mark_bodies(tokens)
    pieces: list[Line] = [[]]
    for token in tokens:
        if token.kind == "_NL":
            filled = [piece for piece in pieces if piece]
            if len(filled) > 1 and filled[-1][-1].kind == "DOC":
                # It belongs to the first name on its line.
                filled[0].append(filled[-1].pop())
            yield from [piece for piece in filled if piece] or [[]]
            pieces = [[]]
        elif token in alone:
            pieces += [[token], []]
        elif token.kind in ("COMMENT", "DOC") and not pieces[-1] and len(pieces) > 1:
            pieces[-2].append(token)
        else:
            pieces[-1].append(token)


def _mark_bodies(tokens: list[Token]) -> set[Token]:
    """Tells a body's braces from a list's by their kind, and returns those of the bodies that span lines."""
    alone: set[Token] = set()
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.kind in _OPENERS:
            opened.append(at)
        elif token.kind in _CLOSERS:
            start = opened.pop()
            if token.kind == "}" and not opened:
                tokens[start] = msgspec.structs.replace(tokens[start], kind="BODY")
                tokens[at] = msgspec.structs.replace(token, kind="END_BODY")
                if tokens[start].line != token.line:
                    alone |= {tokens[start], tokens[at]}
    return alone


def _rendered(lines: list[Line]) -> Iterator[str]:
    opened: list[str] = []
    blank = False
    previous = "BODY"
    for line in lines:
        blank |= not line
        outer = len(opened) - (bool(line) and line[0].kind in _CLOSERS)
        for token in line:
            if token.kind in _OPENERS:
                opened.append(token.kind)
            elif token.kind in _CLOSERS:
                opened.pop()
        if opened in ([], ["BODY"]):
            _drop_last_separators(line)
        if not line:
            continue
        code = [token.kind for token in line if token.kind not in NOTES]
        if (blank or previous == "END_BODY") and previous != "BODY" and line[0].kind not in ("BODY", "END_BODY"):
            yield ""
        rest = "".join(_gap(left, right) + right.text for left, right in pairwise(line))
        yield (_INDENT * outer + line[0].text + rest).rstrip()
        blank, previous = False, code[0] if len(code) == 1 else ""


def _drop_last_separators(line: Line) -> None:
    for at in reversed(range(len(line))):
        if line[at].kind in (",", ";"):
            del line[at]
        elif line[at].kind not in NOTES:
            return


def _gap(left: Token, right: Token) -> str:
    if right.kind in ("COMMENT", "DOC"):
        return " "
    if (
        left.kind in _NO_SPACE_AFTER
        or right.kind in _NO_SPACE_BEFORE
        or (left.kind, right.kind) == ("BODY", "END_BODY")
    ):
        return ""
    return "" if right.kind in ("SIZE", "(") and left.kind not in ("=", ",", "|") else " "
