"""The LALR tables that lark works out from grammar.lark, as plain data.

Lark's own cache is a pickle, and loading it takes longer than parsing most projects. These tables load without lark.
"""

from functools import cache
from pathlib import Path

from msgspec import Struct
lazy import lark

from polyglot.syntax import cache as disk


class Rule(Struct, frozen=True, array_like=True):
    symbol: str
    builder: str
    """The name of a method of `Builder`."""
    size: int
    passed: tuple[int, ...]
    """Which of its parts the method gets, counted from the end, so that they index the parser's stack."""


class Tables(Struct, frozen=True):
    """An action is a state to go to or, if negative, the complement of a rule's position."""

    start: int
    rules: list[Rule]
    actions: list[dict[str, int]]
    """For each state, by the next token's kind or by a rule's symbol."""
    forced: list[int | None]
    """For each state, the action that it takes whatever comes next."""


@cache
def tables() -> Tables:
    found = disk.load("tables", Tables)
    if found is None:
        found = _work_out()
        disk.store("tables", found)
    return found


def _work_out() -> Tables:
    parser = lark.Lark(Path(__file__).with_name("grammar.lark").read_text("utf-8"), parser="lalr", lexer="basic")
    table = parser.parse_interactive().parser_state.parse_conf.parse_table
    kinds = {terminal.name: terminal.pattern.value for terminal in parser.terminals}
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {
            str(kinds.get(symbol, symbol)): target if isinstance(target, int) else ~numbers[target]
            for symbol, (_, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    rules = [
        Rule(
            str(rule.origin.name),
            str(rule.alias or rule.origin.name),
            len(rule.expansion),
            tuple(at for at, part in enumerate(rule.expansion, -len(rule.expansion)) if not _is_filler(part)),
        )
        for rule in parser.rules
    ]
    choices = [set(state.values()) for state in actions]
    forced = [min(choice) if len(choice) == 1 and min(choice) < 0 else None for choice in choices]
    return Tables(table.start_states["start"], rules, actions, forced)


def _is_filler(part: lark.grammar.Symbol) -> bool:
    return part.name == "gap" or (isinstance(part, lark.grammar.Terminal) and part.filter_out)
