"""Cuts a schema's text into tokens."""

import re

from polyglot.syntax.nodes import Token

NOTES = frozenset({"COMMENT", "DOC", "NOTE", "DIRECTIVE", "CATEGORY"})
"""The kinds of token that the grammar does not see."""

KEYWORDS = frozenset({"POINTER", "ENUM", "FLAGS", "_LINK"})
"""The kinds of token that are names wherever the keyword does not fit."""

_TOKEN = re.compile(
    r"""
    ^[^\S\n]*+(?:
        (?P<DIRECTIVE>[#%@].*)
      | (?P<NOTE>\[(?:Description|Info|Warning|Editor):.*\])
      | (?P<CATEGORY>\{[^{}\n]*\}\+?(?=[ \t]+(?:string|text)\b))
    )
    | [^\S\n]*+(?:
        (?P<POINTER>(?:aux)?ptr\b!?)
      | (?P<ENUM>enum\b)
      | (?P<FLAGS>flags(?=[ \t]++\w))
      | (?P<_LINK>link(?=[ \t]++\w++[ \t]++\w))
      | (?P<NAME>[^\W\d]\w*+(?!-[A-Za-z]))
      | (?P<_NL>\n)
      | (?P<SIZE>\[[ \t]*+(?:[0-9]\w*+[ \t]*+)?\])
      | (?P<PUNCTUATION>->|<<|[][{}()<>,;:=?|]|\.(?![0-9]))
      | (?P<NUMBER>[+-]?\.?[0-9](?:[eE][+-][0-9]|[\w.])*+|[+-](?i:inf|nan)\w*)
      | (?P<WORD>@[\w-]+|[^\W\d][\w-]*)
      | (?P<STRING>"(?:[^"\\\n]|\\.)*+")
      | (?P<DOC>///(?!/).*)
      | (?P<COMMENT>//.*|/\*(?s:.*?)\*/)
      | (?P<OPEN_COMMENT>/\*(?s:.*))
      | (?P<OPEN_STRING>".*)
      | (?P<STRAY>.)
    )
    """,
    re.VERBOSE | re.MULTILINE,
)


def plain_lines(text: str) -> str:
    """The text without a byte order mark, and with `\\n` for every line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def tokenize(text: str) -> list[Token]:
    """Every token of text from `plain_lines`, comments included. The last two are a line end and `_END`."""
    tokens = []
    line, before_line = 1, -1
    for match in _TOKEN.finditer(text + "\n"):
        kind = match.lastgroup or ""
        word = match[kind]
        start = match.end() - len(word)
        tokens.append(Token(word if kind == "PUNCTUATION" else kind, word, line, start - before_line))
        if "\n" in word:
            line += word.count("\n")
            before_line = start + word.rindex("\n")
    last = tokens[-1]
    if last.kind != "_NL":
        tokens.append(last := Token("_NL", "\n", last.line, last.column))
    tokens.append(Token("_END", "", last.line, last.column))
    return tokens
