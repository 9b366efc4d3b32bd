"""Holds witnesses to the readings that a package is expected to give."""

import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from typing import Any

from msgspec import Struct

from polyglot import ir
from polyglot.collector import without_collection
from polyglot.conformance.differences import brief, describe, locate, show
from polyglot.conformance.questions import Case, make_questions
from polyglot.conformance.readings import Readings
from polyglot.conformance.report import Mismatch, Outcome
from polyglot.conformance.witness import Form, Load, Reading, Witness
from polyglot.diagnostics import InputError

type Listing = Callable[[], Iterable[tuple[str, str, Reading]]]

EXPECTED = "expected"

_ANYWHERE = "the package"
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
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(depth, 50_000))
    try:
        with without_collection():
            yield
    finally:
        sys.setrecursionlimit(depth)


class _Hearing(Struct):
    """What one reader listed."""

    whole: bool
    """Whether it should list every object."""
    paths: list[str]
    wrong: dict[str, Any]
    """What it has for the objects that it gets wrong; None for one that it lacks."""
    error: Exception | None = None


class Comparison:
    """The steps of comparing one package, which add to `outcome`. A reader that raises fails alone."""

    def __init__(self, schema: ir.Schema, witnesses: Sequence[Witness], load: Load, expected: Readings) -> None:
        self._schema = schema
        self._witnesses = witnesses
        self._load = load
        self._expected = expected
        self._order: list[str] | None = None
        """The paths of the first complete listing."""
        fields = sum(len(schema.fields[struct]) for struct, _ in expected.values())
        self.outcome = Outcome(package=load.package.name, objects=len(expected), fields=fields)

    def read_objects(self, samples: Mapping[str, Listing] | None = None, sources: Readings | None = None) -> None:
        """`samples` are further readers, which list some objects in file order. `sources` are some, in any order."""
        seen: dict[str, Container[str]] = {}
        wrong: dict[str, dict[str, Any]] = {}
        # .NET and the C++ driver work outside the interpreter's lock, so the witnesses overlap.
        with ThreadPoolExecutor() as pool:
            hearings = {reader: one for both in pool.map(self._hear_forms, self._witnesses) for reader, one in both}
        hearings |= {reader: self._hear(listing, whole=False) for reader, listing in (samples or {}).items()}
        for reader, hearing in hearings.items():
            seen[reader], wrong[reader] = self._check_paths(reader, hearing), hearing.wrong
        if sources:
            seen["source files"] = sources
            wrong["source files"] = {path: one for path, one in sources.items() if one != self._expected.get(path)}
        for reader, objects in wrong.items():
            self._count(reader, len(objects))
        for path in dict.fromkeys(path for objects in wrong.values() for path in islice(objects, _DETAILS)):
            right = self._expected.get(path)
            readers = (reader for reader in wrong if path in seen[reader] or path in wrong[reader])
            self._explain(path, {EXPECTED: right} | {reader: wrong[reader].get(path, right) for reader in readers})

    def _hear_forms(self, witness: Witness) -> list[tuple[str, _Hearing]]:
        return [
            (f"{witness.language} {form}s", self._hear(partial(witness.read, self._load, form), whole=True))
            for form in Form
        ]

    def _hear(self, listing: Listing, *, whole: bool) -> _Hearing:
        expected, paths, wrong = self._expected, [], {}
        try:
            for path, struct, reading in listing():
                paths.append(path)
                if expected.get(path) != (struct, reading):
                    wrong[path] = (struct, reading)
        except Exception as error:
            return _Hearing(whole, paths, wrong, error)
        return _Hearing(whole, paths, wrong)

    def _check_paths(self, reader: str, hearing: _Hearing) -> Container[str]:
        """Notes objects that are missing or out of order, and gives the paths that were listed."""
        expected, paths, whole = self._expected, hearing.paths, hearing.whole
        if hearing.error:
            listed = set(paths)
            due = (path for path in self._order or expected if path not in listed)
            self._stopped(reader, next(due, _ANYWHERE) if whole and paths else _ANYWHERE, hearing.error)
            return listed
        if paths == self._order:
            return expected
        listed = set(paths)
        if whole and listed != expected.keys():
            hearing.wrong |= {path: None for path in expected if path not in listed}
        elif whole and self._order is None and len(paths) == len(listed):
            self._order = paths
            return expected
        # With no order to go by, a listing is held to its own, which shows an object that it has twice.
        places = {path: place for place, path in enumerate(self._order or paths)}
        for earlier, later in pairwise(path for path in paths if path in places):
            if places[earlier] >= places[later]:
                self._fail(later, "place in the listing", {EXPECTED: "once, in file order", reader: f"after {earlier}"})
                break
        return listed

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
                self._stopped(reader, _ANYWHERE, error)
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
        if isinstance(error, InputError):
            cause = "; ".join(one.message for first in error.diagnostics for one in (first, *first.notes))
        else:
            cause = f"{type(error).__name__}: {error}"
        self._fail(path, "reading", {EXPECTED: "no error", reader: cause})

    def _fail(self, path: str, field: str, values: Mapping[str, str]) -> None:
        wrong = _dissenters(values)
        self.outcome.mismatches.append(Mismatch(path, field, values, wrong))
        self._count(wrong[0], 1)

    def _count(self, reader: str, failures: int) -> None:
        self.outcome.failures[reader] = self.outcome.failures.get(reader, 0) + failures


def _dissenters(values: Mapping[str, object]) -> list[str]:
    return [reader for reader, value in values.items() if value != values[EXPECTED]]
