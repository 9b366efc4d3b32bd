"""Puts the harness's questions to the C++ driver."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn, assert_never

import msgspec

from polyglot import ir
from polyglot.conformance.cpp.driver import compile_driver, probed_fields
from polyglot.conformance.cpp.process import Driver, DriverStoppedError
from polyglot.conformance.cpp.toolchain import Toolchain, find_toolchain
from polyglot.conformance.witness import Arithmetic, Evaluate, Find, Form, Load, Lookup, MapGet, Question, Reading
from polyglot.diagnostics import Diagnostic, InputError, Location, fail
from polyglot.targets.rendering import Job

_LOG_LINES = 12


class Request(IntEnum):
    """As `request` in driver_session.hpp."""

    OPEN = 0
    READ_VIEWS = 1
    READ_OBJECTS = 2
    ANNOUNCE = 3
    FIND = 4
    LOOK_UP = 5
    PROBE = 6
    ARITHMETIC = 7
    END = 8


def create(job: Job, generated: Path, toolchain: Toolchain | None = None) -> CppWitness:
    """A toolchain of the caller's can add sanitizers, or cross-compile and run an emulator."""
    return CppWitness(job.schema, compile_driver(job, generated, toolchain or find_toolchain()))


class CppWitness:
    language = "cpp"

    def __init__(self, schema: ir.Schema, command: Sequence[str]) -> None:
        self._schema = schema
        self._command = command
        self._probes = {field: number for number, field in enumerate(probed_fields(schema))}
        self._driver: Driver | None = None

    def verdict(self, load: Load) -> tuple[str, str]:
        reason, message = _decode(self._exchange(load, _opening(load))[0])
        return reason, message

    def read(self, load: Load, form: Form) -> Iterator[tuple[str, str, Reading]]:
        request = _words([Request.READ_VIEWS if form is Form.VIEW else Request.READ_OBJECTS])
        return (tuple(_decode(line)) for line in self._ask(load, request))

    def answer(self, load: Load, questions: Sequence[Question]) -> list[Reading]:
        request = b"".join(_words(self._encoded(question)) for question in questions)
        return list(map(_decode, self._ask(load, request, questions)))

    def close(self) -> None:
        """Fails if the driver ends badly, as it does when a sanitizer finds a leak."""
        driver, self._driver = self._driver, None
        status, log = driver.stop() if driver else (0, "")
        if status:
            _report_stop(DriverStoppedError([], status, log), "as it closed")

    def _ask(self, load: Load, request: bytes, questions: Sequence[Question] = ()) -> list[bytes]:
        reason, message = self.verdict(load)
        if reason != "ok":
            fail(f"the C++ reader refuses this package: {message}", Location(str(load.package)))
        return self._exchange(load, request, questions)

    def _exchange(self, load: Load, request: bytes, questions: Sequence[Question] = ()) -> list[bytes]:
        request += _words([Request.END])
        self._driver = self._driver or Driver(self._command)
        try:
            return self._driver.exchange(request)
        except DriverStoppedError as stopped:
            self._driver = None
            _report_stop(stopped, self._find_culprit(_opening(load) + request, questions), Location(str(load.package)))

    def _find_culprit(self, request: bytes, questions: Sequence[Question]) -> str:
        """Repeats a request that crashed, in the slower mode that tells how far it gets."""
        driver = Driver(self._command)
        try:
            driver.exchange(_words([Request.ANNOUNCE]) + request)
        except DriverStoppedError as stopped:
            lines = [line for line in stopped.lines if line.endswith(b"\n")]
            if announced := [line for line in lines if line.startswith(b"@")]:
                return f"while reading {_decode(announced[-1][1:])}"
            if 0 < len(lines) <= len(questions):
                return f"while answering {questions[len(lines) - 1]}"
            return "while listing objects" if lines else "while opening the package"
        driver.stop()
        return "once, and not when asked again"

    def _encoded(self, question: Question) -> list[Reading]:
        schema = self._schema
        match question:
            case Find(struct, path):
                return [Request.FIND, schema.struct[struct].id, path]
            case Lookup(id_, key, last):
                index = schema.indexes[id_]
                types = [schema.field(index.struct, name).type for name in index.fields]
                keys = [self._key(type_, one) for type_, one in zip(types, key, strict=True)]
                high = [] if last is None else [self._key(types[-1], last)]
                return [Request.LOOK_UP, id_, len(high), *keys, *high]
            case MapGet(struct, path, field, argument) | Evaluate(struct, path, field, argument):
                places = ((ancestor.name, field) for ancestor in schema.lineage(struct))
                return [Request.PROBE, next(self._probes[one] for one in places if one in self._probes), path, argument]
            case Arithmetic(a, b):
                return [Request.ARITHMETIC, a, b]
            case _:
                assert_never(question)

    def _key(self, type_: ir.Type, reading: Reading) -> Reading:
        return self._schema.struct[str(reading)].id if isinstance(ir.innermost(type_), ir.SubtypeType) else reading


def _opening(load: Load) -> bytes:
    words: list[int | bytes] = [Request.OPEN, os.fsencode(load.package)]
    for paths in (load.patches, load.dependencies):
        words += [len(paths), *map(os.fsencode, paths)]
    return _words(words)


def _words(values: Iterable[Reading | bytes]) -> bytes:
    """The form that driver_io.hpp reads."""
    encoded = (value.encode() if isinstance(value, str) else value for value in values)
    return "".join(f"{len(one)}:{one.hex()} " if isinstance(one, bytes) else f"{one:d} " for one in encoded).encode()


def _decode(line: bytes) -> Any:
    """A faulty reader may print bytes that are no text. They should show as a wrong reading."""
    return msgspec.json.decode(line.decode(errors="replace"))


def _report_stop(stopped: DriverStoppedError, when: str, location: Location | None = None) -> NoReturn:
    how = f"signal {-stopped.status}" if stopped.status < 0 else f"exit status {stopped.status}"
    notes = tuple(Diagnostic("note", line) for line in stopped.log.splitlines()[:_LOG_LINES])
    raise InputError([Diagnostic("error", f"the C++ reader crashed {when} ({how})", location, notes=notes)]) from None
