"""Writes the statements that read a row. Every side in every language gets them from here, so all do the same work."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from string import Template
from typing import assert_never

from benchmarks.peers.shapes import Kind, Member, Shapes, Table


class Spelling:
    """How one side's API says each step, as patterns that its template gives.

    In a pattern `$o` is the owner, `$n` the member's name, `$d` its type, `$v` a variable and `$t` a table.
    A pattern named `STEP_KIND`, such as `get_text`, overrules `STEP` for that kind of member.

    | Step | Pattern |
    | --- | --- |
    | get | a member's value. `get_part` is for a struct within a struct |
    | each, optional | opens a block in which `$v` is each element, or the value if there is one |
    | bind | declares `$v` as `$x` |
    | is_set, target | whether the reference `$v` is not null; the row that it means |
    | variant | opens a block in which `$v` is `$o`, if that is exactly the struct `$n`, whose number is `$x` |
    | otherwise, when, end | joins such blocks; opens a block if `$x`; closes any block |
    | add | adds `$x` to the checksum; `add_f32` and the like are for one type of number |
    """

    def __init__(self, shapes: Shapes, name: str, *patterns: dict[str, str], **more: str):
        """`name` is a property of `Member`, such as `snake`. Later patterns overrule earlier ones."""
        self._shapes = shapes
        self._name = name
        self._patterns = {step: Template(text) for group in (*patterns, more) for step, text in group.items()}
        self._numbers = count()

    def read(self, table: Table, spell: Callable[[str], str] = str) -> str:
        """Adds every field of `row` to the checksum. `spell` gives this side's name for a struct."""
        return self._row(table, spell, self._read)

    def read_members(self, members: Sequence[Member]) -> str:
        return "\n".join(line for member in members for line in self._read(member, "row"))

    def follow(self, table: Table, spell: Callable[[str], str] = str) -> str:
        """Adds a field of all that `row` points at."""
        return self._row(table, spell, self._follow)

    def probe(self, table: Table, row: str) -> str:
        return self._step("get", table.probe, o=row)

    def _row(self, table: Table, spell: Callable[[str], str], visit: Callable[[Member, str], Iterator[str]]) -> str:
        root, *subtypes = table.variants
        lines = [line for member in root.members for line in visit(member, "row")]
        joint = ""
        for number, variant in enumerate(subtypes, 1):
            cast = self._variable()
            if body := [line for member in variant.members[len(root.members) :] for line in visit(member, cast)]:
                name = spell(variant.name)
                lines += self._block(joint + self._step("variant", o="row", v=cast, n=name, x=str(number)), body)
                joint = self._step("otherwise")
        return "\n".join(lines)

    def _read(self, member: Member, owner: str, inner: bool = False) -> Iterator[str]:
        def add(value: str) -> Iterator[str]:
            match member.kind:
                case Kind.NUMBER:
                    special = f"add_{member.scalar}"
                    yield self._step(special if special in self._patterns else "add", x=value)
                case Kind.TEXT:
                    yield self._step("add", member, x=value)
                case Kind.REFERENCE:
                    yield self._step("add", member, x=self._step("is_set", v=value))
                case Kind.RECORD:
                    for part in self._shapes.records[member.declared].members:
                        yield from self._read(part, value, inner=True)
                case _:
                    assert_never(member.kind)

        if inner and member.kind is Kind.RECORD and "get_part" in self._patterns:
            return self._bound(self._step("get_part", member, o=owner), add)
        return self._values(member, owner, add, bind=member.kind is Kind.RECORD)

    def _follow(self, member: Member, owner: str) -> Iterator[str]:
        def add(value: str) -> Iterator[str]:
            table = self._shapes.tables[member.table]
            probe = self.probe(table, self._step("target", v=value, t=table.rows))
            return self._block(self._step("when", x=self._step("is_set", v=value)), [self._step("add", x=probe)])

        return self._values(member, owner, add, bind=True) if member.kind is Kind.REFERENCE else iter(())

    def _values(self, member: Member, owner: str, use: Callable[[str], Iterator[str]], bind: bool) -> Iterator[str]:
        if member.many or member.optional:
            variable = self._variable()
            opening = self._step("each" if member.many else "optional", member, o=owner, v=variable)
            return self._block(opening, list(use(variable)))
        value = self._step("get", member, o=owner)
        return self._bound(value, use) if bind else use(value)

    def _bound(self, value: str, use: Callable[[str], Iterator[str]]) -> Iterator[str]:
        variable = self._variable()
        yield self._step("bind", v=variable, x=value)
        yield from use(variable)

    def _block(self, opening: str, body: Sequence[str]) -> Iterator[str]:
        first, *rest = opening.splitlines()
        yield first
        yield from (f"    {line}" for line in (*rest, *body))
        if end := self._step("end"):
            yield end

    def _variable(self) -> str:
        return f"v{next(self._numbers)}"

    def _step(self, step: str, member: Member | None = None, **values: str) -> str:
        if member is None:
            return self._patterns[step].substitute(values)
        pattern = self._patterns.get(f"{step}_{member.kind}") or self._patterns[step]
        return pattern.substitute(values, n=getattr(member, self._name), d=member.declared)
