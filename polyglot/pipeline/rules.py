"""The project's own rules: Python functions that judge objects."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from polyglot.diagnostics import Report, Severity
from polyglot.pipeline.inspecting import Inspector, Record, SpoiledError, spot, struct_of
from polyglot.pipeline.plugins import Registration, failure, registrar
from polyglot.runtime.columns import NULL
from polyglot.sources.batches import describe
from polyglot.sources.graph import Mask
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.names import Names


def rule[F: Callable[[Any, RuleContext], None]](struct: str) -> Callable[[F], F]:
    """Makes a function `(object, context)` a check on every object of a type and of its subtypes."""
    return registrar("rule", struct)


class RuleContext:
    """What a rule reports through, and looks at other objects through."""

    def __init__(self, graph: LinkedGraph, report: Report) -> None:
        self._graph = graph
        self._report = report
        self._inspector = Inspector(graph)
        self._all: dict[str, tuple[Record, ...]] = {}

    def error(self, record: Record, message: str, field: str | None = None) -> None:
        """Fails the build, at the place of an object or embedded struct, or of one of its fields."""
        self._say("error", record, message, field)

    def warning(self, record: Record, message: str, field: str | None = None) -> None:
        """As `error`, but the build goes on."""
        self._say("warning", record, message, field)

    def find(self, path: str) -> Record | None:
        """The object with this path."""
        number = int(self._graph.paths.find([path])[0])
        return None if number == NULL else self._inspector.object(number)

    def all(self, struct: str) -> Sequence[Record]:
        """Every object of a type and its subtypes, whether it is packaged or not."""
        if struct not in self._all:
            if struct not in self._graph.schema.struct:
                raise LookupError(f"unknown type '{struct}'{Names(self._graph.schema.structs).hint(struct)}")
            numbers = (n for store in self._graph.family(struct) for n in range(store.first, store.numbers.stop))
            self._all[struct] = tuple(map(self._inspector.object, numbers))
        return self._all[struct]

    def path_of(self, record: Record) -> str:
        """The path of an object, or of the object that an embedded struct is in."""
        return self._graph.path_of(spot(record, None)[0])

    def type_of(self, record: Record) -> str:
        """The name of its own type, which may be a subtype of the one that was asked for."""
        return struct_of(record)

    def _say(self, severity: Severity, record: Record, message: str, field: str | None) -> None:
        if not isinstance(record, Record):
            raise TypeError(f'the object comes first, as in context.{severity}(item, "too cheap", "price")')
        number, path = spot(record, field)
        text = f"{describe(path)}: {message}" if path else str(message)
        self._report.diagnostics.append(self._graph.place(number, path).diagnostic(text, severity))


def run_rules(registrations: Sequence[Registration], graph: LinkedGraph, judged: Mask, report: Report) -> list[int]:
    """Returns the objects whose wrong values stopped a rule, which must be judged too."""
    spoiled: list[int] = []
    context = RuleContext(graph, report)
    for registration in registrations:
        numbers = [np.flatnonzero(judged[store.numbers]) + store.first for store in graph.family(registration.struct)]
        spoiled += _run(registration, [number for some in numbers for number in some.tolist()], context, report)
    return spoiled


def _run(registration: Registration, numbers: list[int], context: RuleContext, report: Report) -> list[int]:
    """An exception is reported once for each line that raises one, with the first object that met it."""
    name = registration.name
    failed, spoiled = set(), []
    for number in numbers:
        try:
            result = registration.function(context._inspector.object(number), context)
        except SpoiledError as error:
            spoiled.append(error.args[0])
            continue
        except (Exception, SystemExit) as error:
            what = f"the rule '{name}' failed on '{context._graph.path_of(number)}'"
            diagnostic = failure(what, error, registration.location)
            if diagnostic.location not in failed:
                failed.add(diagnostic.location)
                report.diagnostics.append(diagnostic)
            continue
        if result is not None:
            message = f"the rule '{name}' returns a value; a rule reports with context.error(object, message)"
            report.error(message, registration.location)
            break
    return spoiled
