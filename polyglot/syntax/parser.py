"""Turns a schema's text into a syntax tree, going on after each error."""

from collections.abc import Mapping
from typing import Any

import xxhash

from polyglot.syntax import cache, recovery
from polyglot.syntax.building import Builder
from polyglot.syntax.lexer import KEYWORDS, NOTES, plain_lines, tokenize
from polyglot.syntax.nodes import Declaration, File, Problem, Token
from polyglot.syntax.tables import tables

MAX_FILE_SIZE = 2**24
"""Characters of one schema file."""
MAX_PROBLEMS = 1000
"""Syntax errors in one file. With more, it is hardly a schema."""
_MAX_STACK = 160
"""Bounds the depth of the tree, so that the passes after this one can recurse."""

_START = Token("_NL", "", 1, 1)


def parse(text: str) -> File:
    """Never raises: errors are in the tree's `problems`."""
    if len(text) > MAX_FILE_SIZE:
        return File(problems=(Problem(_START, f"a schema file holds at most {MAX_FILE_SIZE:,} characters"),))
    if "\0" in text or text.encode(errors="replace").decode() != text:
        return File(problems=(Problem(_START, "this file is not UTF-8 text"),))
    tokens = tokenize(plain_lines(text))
    notes = [token for token in tokens if token.kind in NOTES]
    if notes:
        # A comment that spans lines ends the line that it starts on.
        tokens = [
            Token("_NL", "\n", token.line, token.column) if token.kind == "COMMENT" else token
            for token in tokens
            if token.kind not in NOTES or "\n" in token.text
        ]
    builder = Builder(note for note in notes if note.kind in ("DOC", "NOTE"))
    parser = _Parser(recovery.close_bodies(tokens, builder.problems), builder)
    declarations = parser.run()
    directives = tuple(note for note in notes if note.kind == "DIRECTIVE")
    return File(tuple(declarations), directives, tuple(builder.problems), tuple(sorted(parser.unread)))


def parse_all(sources: Mapping[str, str], cache_key: str | None = None) -> dict[str, File]:
    """With a key, such as the project's folder, only text that changed since the last call with that key is parsed."""
    if cache_key is None:
        return {name: parse(text) for name, text in sources.items()}
    known = cache.load(_digest(cache_key), dict[str, File]) or {}
    digests = {name: _digest(text) for name, text in sources.items()}
    trees = {digest: known.get(digest) or parse(sources[name]) for name, digest in digests.items()}
    if trees.keys() != known.keys():
        cache.store(_digest(cache_key), trees)
    return {name: trees[digest] for name, digest in digests.items()}


def _digest(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode(errors="surrogatepass"))


class _Parser:
    """Runs the tables. `values[i]` is the token or node that led to `states[i + 1]`."""

    def __init__(self, tokens: list[Token], builder: Builder) -> None:
        self.tokens = tokens
        self.builder = builder
        self.tables = tables()
        self.states = [self.tables.start]
        self.values: list[Any] = []
        self.unread: set[str] = set()

    def run(self) -> list[Declaration]:
        tokens, states, values, builder = self.tokens, self.states, self.values, self.builder
        actions, forced = self.tables.actions, self.tables.forced
        rules = [(rule.symbol, getattr(builder, rule.builder), rule.size, rule.passed) for rule in self.tables.rules]
        at = 0
        token = tokens[0]
        state = states[-1]
        while True:
            action = forced[state] or actions[state].get(token.kind)
            if action is None and token.kind in KEYWORDS and token.text.isalpha():
                action = actions[state].get("NAME")
            if action is not None and action < 0:
                symbol, build, size, passed = rules[~action]
                if size:
                    value = build(*[values[part] for part in passed])
                    del states[-size:], values[-size:]
                    state = states[-1]
                else:
                    value = build()
                state = actions[state][symbol]
                states.append(state)
                values.append(value)
            elif action is not None and len(states) < _MAX_STACK:
                if token.kind == "_END":
                    return builder.file(*values)
                states.append(state := action)
                values.append(token)
                builder.line = token.line
                at += 1
                token = tokens[at]
            else:
                at = self._recover(at, too_deep=action is not None)
                token, state = tokens[at], states[-1]

    def _recover(self, at: int, too_deep: bool) -> int:
        """Reports the token at `at`, cuts the stack back, and returns the token to go on with."""
        tokens, problems = self.tokens, self.builder.problems
        braces = [place for place, value in enumerate(self.values) if isinstance(value, Token) and value.kind == "{"]
        in_body = bool(braces) and isinstance(self.values[1], Declaration)
        if too_deep:
            problems.append(Problem(tokens[at], "this is nested too deeply"))
        elif not problems or problems[-1].token is not tokens[at]:
            problems.append(recovery.describe(tokens[at], self._acceptable(), in_body))
        if len(problems) >= MAX_PROBLEMS:
            problems.append(Problem(tokens[at], "too many errors; the rest of this file was not read"))
            return self._drop_declaration(at, len(tokens) - 1)
        if not in_body:
            return self._recover_in_header(at)
        end = recovery.entry_end(tokens, at, len(braces) - 1)
        if tokens[end].kind == "_END":
            return self._drop_declaration(at, end)
        self.builder.incomplete = True
        self._cut(braces[0] + 2)
        return end

    def _recover_in_header(self, at: int) -> int:
        brace = recovery.next_brace(self.tokens, at)
        if self.tokens[brace].kind != "{":
            return self._drop_declaration(at, brace + (self.tokens[brace].kind == "}"))
        start = recovery.header_start(self.tokens, brace)
        if start > at or (start == at and len(self.values) > 1 and self.tokens[at].kind in ("NAME", *KEYWORDS, "[")):
            return self._drop_declaration(at, start)
        fitting = ["{" in self.tables.actions[state] for state in self.states[:6]]
        if True not in fitting:
            return self._drop_declaration(at, recovery.entry_end(self.tokens, brace, 0))
        first = fitting.index(True)
        self._cut(first + [*fitting[first:], False].index(False) - 1)
        self.builder.incomplete = True
        return brace

    def _drop_declaration(self, at: int, end: int) -> int:
        for value in (*self.values, *self.tokens[at:end]):
            name = value.name if isinstance(value, Declaration) else value
            if isinstance(name, Token) and name.kind == "NAME":
                self.unread.add(name.text)
        self._cut(1)
        return end

    def _cut(self, size: int) -> None:
        del self.values[size:], self.states[size + 1 :]

    def _acceptable(self) -> list[str]:
        """The tokens that could come next. A state alone offers too many, since LALR merges states."""
        actions, rules = self.tables.actions, self.tables.rules

        def shifts(kind: str) -> bool:
            states = self.states.copy()
            while (action := actions[states[-1]].get(kind)) is not None and action < 0:
                del states[len(states) - rules[~action].size :]
                states.append(actions[states[-1]][rules[~action].symbol])
            return action is not None

        return [kind for kind in actions[self.states[-1]] if shifts(kind)]
