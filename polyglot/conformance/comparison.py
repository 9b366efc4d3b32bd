"""Holds witnesses to the readings that a package is expected to give."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from typing import Any

from polyglot import ir
from polyglot.conformance.differences import brief, describe, locate, show
from polyglot.conformance.questions import Case, make_questions
from polyglot.conformance.readings import Readings
from polyglot.conformance.report import Mismatch, Outcome
from polyglot.conformance.witness import Form, Load, Reading, Witness

type Listing = Callable[[], Iterable[tuple[str, str, Reading]]]

EXPECTED = "expected"

_DETAILS = 20
"""How many of one reader's failures, and of one object's fields, are shown in detail."""


def compare(schema: ir.Schema, witnesses: Sequence[Witness], load: Load, expected: Readings, seed: int = 0) -> Outcome:
    """Compares each witness's views, objects and answers with `expected`, which may be in any order."""
    comparison = Comparison(schema, witnesses, load, expected)
    with room_for_readings():
        comparison.read_objects()
        comparison.ask(comparison.questions(seed))
    return comparison.outcome


@contextmanager
def room_for_readings() -> Iterator[None]:
    """Readings are millions of lists with no cycles, which the collector would scan in vain, and they nest deeply."""
    was_collecting, depth = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(depth, 50_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        if was_collecting:
            gc.enable()


class Comparison:
    """The steps of comparing one package, which add to `outcome`. A reader that raises fails alone."""

    def __init__(self, schema: ir.Schema, witnesses: Sequence[Witness], load: Load, expected: Readings) -> None:
        self._schema = schema
        self._witnesses = witnesses
        self._load = load
        self._expected = expected
        self._order: dict[str, int] | None = None
        """Each path's place in the first complete listing."""
        fields = sum(len(schema.fields[struct]) for struct, _ in expected.values())
        self.outcome = Outcome(package=load.package.name, objects=len(expected), fields=fields)

    def read_objects(self, samples: Mapping[str, Listing] | None = None, sources: Readings | None = None) -> None:
        """`samples` are further readers, which list some objects in file order. `sources` are some, in any order."""
        seen: dict[str, Mapping[str, Any]] = {}
        wrong: dict[str, dict[str, Any]] = {}
        for witness in self._witnesses:
            for form in Form:
                reader = f"{witness.language} {form}s"
                seen[reader], wrong[reader] = self._listen(reader, partial(witness.read, self._load, form), whole=True)
        for reader, listing in (samples or {}).items():
            seen[reader], wrong[reader] = self._listen(reader, listing, whole=False)
        if sources:
            seen["source files"] = sources
            wrong["source files"] = {path: one for path, one in sources.items() if one != self._expected.get(path)}
        for reader, objects in wrong.items():
            self._count(reader, len(objects))
        for path in dict.fromkeys(path for objects in wrong.values() for path in islice(objects, _DETAILS)):
            right = self._expected.get(path)
            readers = (reader for reader in wrong if path in seen[reader] or path in wrong[reader])
            self._explain(path, {EXPECTED: right} | {reader: wrong[reader].get(path, right) for reader in readers})

    def _listen(self, reader: str, listing: Listing, *, whole: bool) -> tuple[dict[str, int], dict[str, Any]]:
        """Where a reader lists each path, and what it has for those that it gets wrong."""
        expected = self._expected
        paths: list[str] = []
        wrong: dict[str, Any] = {}
        try:
            for path, struct, reading in listing():
                paths.append(path)
                if expected.get(path) != (struct, reading):
                    wrong[path] = (struct, reading)
        except Exception as error:
            listed = set(paths)
            due = next((path for path in self._order or expected if whole and path not in listed), "the package")
            self._stopped(reader, due, error)
            return dict.fromkeys(paths, 0), wrong
        places = {path: place for place, path in enumerate(paths)}
        if whole and places.keys() != expected.keys():
            wrong |= {path: None for path in expected if path not in places}
        elif whole and self._order is None:
            self._order = places
        # A listing is also held to its own order, which shows an object that it has twice.
        order = self._order or places
        for earlier, later in pairwise(path for path in paths if path in order):
            if order[earlier] >= order[later]:
                self._fail(later, "place in the listing", {EXPECTED: "once, in file order", reader: f"after {earlier}"})
                break
        return places, wrong

    def _explain(self, path: str, objects: Mapping[str, Any]) -> None:
        types = {reader: found[0] if found else "no such object" for reader, found in objects.items()}
        if len(set(types.values())) > 1:
            self.outcome.mismatches.append(Mismatch(path, "runtime type", types, _dissenters(types)))
            return
        readings = {reader: reading for reader, (_, reading) in objects.items()}
        for field, type_, values in islice(locate(self._schema, ir.StructType(types[EXPECTED]), readings), _DETAILS):
            shown = {reader: show(self._schema, type_, value) for reader, value in values.items()}
            self.outcome.mismatches.append(Mismatch(path, field, shown, _dissenters(values)))

    def expected_in_order(self) -> Readings:
        """In the order of the file, once `read_objects` has learnt it."""
        return {path: self._expected[path] for path in self._order or self._expected}

    def questions(self, seed: int) -> list[Case]:
        return make_questions(self._schema, self.expected_in_order(), seed)

    def ask(self, cases: Sequence[Case]) -> None:
        self.outcome.questions += len(cases)
        questions = [question for question, _ in cases]
        answers = {EXPECTED: [answer for _, answer in cases]}
        detailed: set[int] = set()
        for witness in self._witnesses:
            reader = f"{witness.language} answers"
            try:
                given = witness.answer(self._load, questions)
                pairs = enumerate(zip(given, answers[EXPECTED], strict=True))
                wrong = [number for number, (answer, right) in pairs if answer != right]
            except Exception as error:
                self._stopped(reader, "the package", error)
                continue
            answers[reader] = given
            self._count(reader, len(wrong))
            detailed.update(wrong[:_DETAILS])
        for number in sorted(detailed):
            values = {reader: given[number] for reader, given in answers.items()}
            shown = {reader: brief(value) for reader, value in values.items()}
            path, field = describe(self._schema, questions[number])
            self.outcome.mismatches.append(Mismatch(path, field, shown, _dissenters(values)))

    def judge(self, name: str, load: Load, reason: str) -> None:
        """Every witness must give this verdict: `ok`, or a reason to refuse."""
        verdicts = {EXPECTED: (reason, "")}
        for witness in self._witnesses:
            reader = f"{witness.language} verdicts"
            try:
                verdicts[reader] = witness.verdict(load)
            except Exception as error:
                verdicts[reader] = ("stopped", str(error))
            self._count(reader, verdicts[reader][0] != reason)
        if wrong := _dissenters({reader: verdict for reader, (verdict, _) in verdicts.items()}):
            shown = {reader: ": ".join(filter(None, verdict)) for reader, verdict in verdicts.items()}
            self.outcome.mismatches.append(Mismatch(name, "verdict", shown, wrong))

    def _stopped(self, reader: str, path: str, error: Exception) -> None:
        self._fail(path, "reading", {EXPECTED: "no error", reader: f"{type(error).__name__}: {error}"})

    def _fail(self, path: str, field: str, values: Mapping[str, str]) -> None:
        wrong = _dissenters(values)
        self.outcome.mismatches.append(Mismatch(path, field, values, wrong))
        self._count(wrong[0], 1)

    def _count(self, reader: str, failures: int) -> None:
        self.outcome.failures[reader] = self.outcome.failures.get(reader, 0) + failures


def _dissenters(values: Mapping[str, object]) -> list[str]:
    return [reader for reader, value in values.items() if value != values[EXPECTED]]
