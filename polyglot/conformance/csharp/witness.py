"""The C# witness. Every field is read inside .NET and handed over in bulk; a sample is read again from Python."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, assert_never

import msgspec

from polyglot import ir
from polyglot.conformance.csharp.bridge import load_assembly
from polyglot.conformance.csharp.compiling import compile_walker
from polyglot.conformance.csharp.sampling import AttributeReader
from polyglot.conformance.witness import (
    Arithmetic,
    Evaluate,
    Find,
    Form,
    Load,
    Lookup,
    MapGet,
    Question,
    Reading,
    Witness,
)
from polyglot.diagnostics import Location, fail
from polyglot.targets.csharp.names import Names
from polyglot.targets.rendering import Job

SAMPLE = 4
"""How many objects of each struct, in each form, are also read attribute by attribute."""
_LARGEST_SAMPLE = 2**16
"""Bytes of JSON. Each element of an array costs several calls across the bridge."""
_ROWS = msgspec.json.Decoder(tuple[str, str, list[Any]])
_LINES = msgspec.json.Decoder()


def create(job: Job, generated: Path, sample: int = SAMPLE) -> Witness:
    """The sample is found by path, so a package whose paths may be forged needs 0."""
    return _CSharpWitness(job, compile_walker(job, generated), sample)


def question_line(schema: ir.Schema, question: Question) -> str:
    """A question as the walker reads it."""
    match question:
        case Find(struct, path):
            return _words("find", schema.struct[struct].id, path)
        case Lookup(index, key, None):
            return _words(f"lookup {index} exact", *key)
        case Lookup(index, key, last):
            return _words(f"lookup {index} range", *key, last)
        case MapGet(struct, path, field, argument) | Evaluate(struct, path, field, argument):
            position = [one.name for one in schema.fields[struct]].index(field)
            return _words("field", schema.struct[struct].id, path, position, argument)
        case Arithmetic(a, b):
            return _words("fixed", a, b)
        case _:
            assert_never(question)


def _words(start: str, *values: Reading) -> str:
    return " ".join([start, *(f"x{one.encode().hex()}" if isinstance(one, str) else f"{one:d}" for one in values)])


class _CSharpWitness:
    language = "csharp"

    def __init__(self, job: Job, program: Path, sample: int) -> None:
        self._sample = sample
        self._schema = job.schema
        self._names = Names(job.name, job.schema)
        self._assembly = load_assembly(program)

    def verdict(self, load: Load) -> tuple[str, str]:
        return self._try_open(load)[1]

    def read(self, load: Load, form: Form) -> Iterator[tuple[str, str, Reading]]:
        walker = self._open(load)
        reader = AttributeReader(self._schema, self._names, walker, form)
        seen: Counter[str] = Counter()
        while (batch := walker.NextBatch(form is Form.OBJECT)) is not None:
            for row in _ROWS.decode_lines(bytes(batch)):
                if seen[row[1]] < self._sample:
                    seen[row[1]] += 1
                    _confirm(reader, *row)
                yield row

    def answer(self, load: Load, questions: Sequence[Question]) -> list[Reading]:
        lines = "\n".join(question_line(self._schema, question) for question in questions)
        return _LINES.decode_lines(bytes(self._open(load).Answer(lines)))

    def close(self) -> None:
        """The assembly stays loaded, as pythonnet keeps its types; packages go with their walkers."""

    def _try_open(self, load: Load) -> tuple[Any, tuple[str, str]]:
        walker = self._assembly.CreateInstance("PolyglotWalker")
        verdict = walker.Open(str(load.package), list(map(str, load.patches)), list(map(str, load.dependencies)))
        return walker, msgspec.json.decode(bytes(verdict), type=tuple[str, str])

    def _open(self, load: Load) -> Any:
        walker, (reason, message) = self._try_open(load)
        if reason != "ok":
            fail(f"the C# reader refuses this package: {message}", Location(str(load.package)))
        return walker


def _confirm(reader: AttributeReader, path: str, struct: str, fields: list[Reading]) -> None:
    """Where Python sees something else than the walker did, puts a reading there that matches no other language's."""
    encoded = msgspec.json.encode(fields)
    # pythonnet takes either at the start of a string for a byte order mark.
    if len(encoded) > _LARGEST_SAMPLE or any(f'"{mark}'.encode() in encoded for mark in "\ufeff\ufffe"):
        return
    try:
        bridged = reader.object(struct, path)
    except Exception as error:  # A faulty accessor can throw anything.
        # If it did, the walker has caught the same at its very field.
        if b"Exception: " not in encoded:
            fields[:] = [f"through pythonnet: {error}"] * len(fields)
        return
    for position, (inside, outside) in enumerate(zip(fields, bridged, strict=True)):
        if inside != outside:
            fields[position] = f"{inside!r} inside .NET, and {outside!r} through pythonnet"
