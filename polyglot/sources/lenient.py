"""JSON as people write it: with comments, bare keys and words, and trailing or missing commas."""

import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec import Struct

MAX_DEPTH = 150
"""Objects and arrays within one another."""
TOO_DEEP = f"this is nested more than {MAX_DEPTH} levels deep"


class Number(Struct, frozen=True, gc=False):
    """A number as it was written, so that its type decides how it is rounded. Plain integers are `int`."""

    text: str


class Word(str):
    """Text without quotes."""

    __slots__ = ()


class Repeating(dict[str, Any]):
    """An object in which some keys come more than once. The first value of each is kept."""

    repeats: list[tuple[str, int]]
    """Each key that came again, and how often it had come before."""


type Loose = bool | int | Number | str | list[Any] | dict[str, Any] | None


class JsonError(Exception):
    """Text that is not JSON even leniently. `offset` counts characters from 0."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset


class Node(Struct):
    """A value and its place in the text."""

    value: Loose
    start: int
    end: int
    children: Sequence[Node] = ()
    keys: Sequence[Node] = ()
    """For an object: the key of each child."""


def parse(text: str) -> Loose:
    """Raises `JsonError`. Standard JSON takes a quicker way to the same result."""
    if not _SURROGATE.search(text):
        try:
            value: Loose = _STANDARD.decode(text)
        except ValueError, RecursionError:
            pass
        else:
            return value
    return parse_located(text).value


def parse_located(text: str) -> Node:
    return _Parser(text).document()


def _integer(text: str) -> int | Number:
    return Number(text) if text == "-0" or len(text) > 20 else int(text)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = Repeating()
    repeating.repeats = []
    seen: dict[str, int] = {}
    for key, value in pairs:
        if repeating.setdefault(key, value) is not value or key in seen:
            repeating.repeats.append((key, seen[key]))
        seen[key] = seen.get(key, 0) + 1
    return repeating


_STANDARD = json.JSONDecoder(object_pairs_hook=_object, parse_float=Number, parse_int=_integer, parse_constant=Word)
_STRINGS = json.JSONDecoder(strict=False)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOKEN = re.compile(
    r"""(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+
    (?: (?P<string>"(?:[^"\\\r\n]++|\\[^\r\n])*+")
      | (?P<word>(?:[^\s,:\[\]{}"/]++|/(?![/*]))++)
      | (?P<mark>.|\Z) )""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?P<rest>(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_CONSTANTS = {"true": True, "false": False, "null": None}


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.finditer(text)
        self._advance()

    def document(self) -> Node:
        node = self._value(1)
        while self._text == ",":
            self._advance()
        if self._text:
            self._expected("the end of the text")
        return node

    def _advance(self) -> None:
        match = next(self._tokens)
        self._kind = match.lastgroup or ""
        self._text = match[self._kind]
        self._start, self._end = match.span(self._kind)

    def _value(self, depth: int) -> Node:
        if self._text not in ("{", "["):
            return self._atom("a value")
        if depth > MAX_DEPTH:
            raise JsonError(TOO_DEEP, self._start)
        start, opener = self._start, self._text
        closer = "}" if opener == "{" else "]"
        keys: list[Node] = []
        children: list[Node] = []
        self._advance()
        while self._text != closer:
            if not self._text:
                raise JsonError(f"this '{opener}' is never closed", start)
            if opener == "{":
                # In an array, a comma too many may stand for a value that was forgotten.
                if self._text == ",":
                    self._advance()
                    continue
                keys.append(self._key())
            children.append(self._value(depth + 1))
            if self._text == ",":
                self._advance()
        end = self._end
        self._advance()
        if opener == "[":
            return Node([child.value for child in children], start, end, children)
        pairs = [(str(key.value), child.value) for key, child in zip(keys, children, strict=True)]
        return Node(_object(pairs), start, end, children, keys)

    def _key(self) -> Node:
        bare = self._text if self._kind == "word" else None
        key = self._atom("a key or '}'")
        key.value = bare or key.value
        if self._text != ":":
            if bare and bare[0].isdigit():
                raise JsonError("a number stands where a key should; write numbers as 1234.5", key.start)
            if bare and bare.startswith("#"):
                raise JsonError("a comment starts with '//', not with '#'", key.start)
            self._expected(f"':' after '{str(key.value)[:40]}'")
        self._advance()
        return key

    def _atom(self, wanted: str) -> Node:
        text = self._text
        value: Loose
        if self._kind == "string":
            value = self._unescaped() if "\\" in text else text[1:-1]
        elif self._kind != "word":
            self._expected(wanted)
        elif number := _NUMBER.fullmatch(text):
            value = Number(text) if number["rest"] else _integer(text)
        elif text[0] in "'‘’“”„«`":
            raise JsonError(f'text goes in straight double quotes ("), not in {text[0]}', self._start)
        elif text.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise JsonError("this is the mark of a merge conflict", self._start)
        else:
            value = _CONSTANTS.get(text, Word(text))
        node = Node(value, self._start, self._end)
        self._advance()
        return node

    def _unescaped(self) -> str:
        try:
            value: str = _STRINGS.decode(self._text)
            value.encode()
        except json.JSONDecodeError as error:
            raise JsonError("unknown escape; a backslash is written '\\\\'", self._start + error.pos) from None
        except UnicodeEncodeError:
            raise JsonError("this text has half of a surrogate pair, which is no character", self._start) from None
        return value

    def _expected(self, wanted: str) -> NoReturn:
        if self._text == '"':
            raise JsonError("this text is not closed on its line; a line break is written '\\n'", self._start)
        if self._text == "/":
            raise JsonError("this comment is never closed", self._start)
        found = f"'{self._text[:40]}'" if self._text else "the end of the text"
        raise JsonError(f"expected {wanted}, found {found}", self._start)
