"""Gives one input to the readers of all three languages, and says where they differ."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from fuzz.sample import SAVED, Sample
from polyglot import ir
from polyglot.conformance.cpp import witness as cpp
from polyglot.conformance.csharp import witness as csharp
from polyglot.conformance.model.comparison import first_difference
from polyglot.conformance.model.protocol import Player
from polyglot.conformance.python import witness as python
from polyglot.conformance.questions import make_questions
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Find, Form, Load, Lookup, Question, Witness
from polyglot.conformance.witnesses import compiled_players
from polyglot.diagnostics import InputError
from polyglot.runtime.api import ModelError
from polyglot.runtime.image import read_image
from polyglot.runtime.saving.documents import pack, unpack
from polyglot.runtime.unpacking import unpack as unpack_package

_QUESTIONS = 60
_SHOWN = 600
_SCRIPTS_AT_ONCE = 50


class Verdict(Struct, frozen=True):
    file: Path
    reason: str
    """Python's: `ok`, or why it refuses the input."""
    disagreement: str = ""


class Readers:
    def __init__(self, sample: Sample, witnesses: Sequence[Witness], players: Sequence[Player]) -> None:
        """Python comes first in both."""
        self._files = sample.files
        self._witnesses = witnesses
        self._players = players
        self._questions = _questions(sample)

    def replay(self, target: str, inputs: Sequence[Path]) -> Iterator[Verdict]:
        if target in ("save", "delta"):
            for start in range(0, len(inputs), _SCRIPTS_AT_ONCE):
                yield from self._play(target, inputs[start : start + _SCRIPTS_AT_ONCE])
        else:
            yield from (self._open(file, self._load(target, file)) for file in inputs)

    def _load(self, target: str, file: Path) -> Load:
        """As target.cpp opens it."""
        common, level = self._files / "common.pkg", self._files / "level.pkg"
        return {
            "patch": Load(common, patches=[file]),
            "dependent": Load(file, dependencies=[common]),
            "dependency": Load(level, dependencies=[file]),
        }.get(target, Load(file))

    def _open(self, file: Path, load: Load) -> Verdict:
        heard = {"python": self._hear(self._witnesses[0], load, list(Form))}
        # A forged model may be no tree. Then it has no objects: C++ would throw, which target.cpp tries instead.
        forms = [form for form in Form if f"{form}s" in heard["python"]]
        heard |= {witness.language: self._hear(witness, load, forms) for witness in self._witnesses[1:]}
        reason = heard["python"]["verdict"]
        if failures := {language: one["failure"] for language, one in heard.items() if "failure" in one}:
            return Verdict(file, reason, _shown("a reader failed", failures))
        for aspect in heard["python"]:
            given = {language: one.get(aspect) for language, one in heard.items()}
            if any(one != given["python"] for one in given.values()):
                return Verdict(file, reason, _shown(aspect, _first_unlike(given)))
        return Verdict(file, reason)

    def _hear(self, witness: Witness, load: Load, forms: Sequence[Form]) -> dict[str, Any]:
        heard: dict[str, Any] = {"verdict": "none"}
        try:
            heard["verdict"] = witness.verdict(load)[0]
            if heard["verdict"] == "ok":
                for form in forms:
                    with suppress(*[ModelError] * (form is Form.OBJECT)):
                        heard[f"{form}s"] = list(witness.read(load, form))
                # A forged index may answer differently in each language, but must answer. C# returns what it throws.
                answers = repr(witness.answer(load, self._questions))
                if "Exception: " in answers:
                    heard["failure"] = answers[answers.index("Exception: ") :]
        except InputError as error:
            heard["failure"] = "\n".join(diagnostic.render() for diagnostic in error.diagnostics)
        except Exception as error:
            heard["failure"] = repr(error)
        return heard

    def _play(self, target: str, inputs: Sequence[Path]) -> Iterator[Verdict]:
        """One script for all the inputs, and one for each only if that goes wrong."""
        contents = [file.read_bytes() for file in inputs]
        snapshot = (self._files / "world.snapshot").read_bytes()
        operations = [
            operation
            for number, content in enumerate(contents)
            for operation in (_loading(content) if target == "save" else _applying(content, snapshot, number))
        ]
        if target == "delta":
            # Each makes the tree and its strict child, so that later numbers do not depend on the inputs.
            operations[:0] = [["new", "World"]] * len(inputs)
        reasons, disagreement = ["none"] * len(inputs), ""
        try:
            trace = unpack(self._players[0].play(pack(operations)))
            reasons = _reasons(target, trace, len(inputs))
            for player in self._players[1:]:
                if mismatch := first_difference(player, target, operations, trace):
                    disagreement = _shown(mismatch.field, mismatch.values)
        except InputError as error:
            disagreement = error.diagnostics[0].message
        if disagreement and len(inputs) > 1:
            yield from (verdict for file in inputs for verdict in self._play(target, [file]))
        else:
            yield from (Verdict(file, reason, disagreement) for file, reason in zip(inputs, reasons, strict=True))


@contextmanager
def compiled_readers(sample: Sample, languages: Sequence[str] = ("csharp", "cpp")) -> Iterator[Readers]:
    """`languages` are those that replay saves and deltas beside Python."""
    job, folder = sample.job, sample.generated
    with ExitStack() as stack:
        witnesses: list[Witness] = [
            python.create(job, folder / "python"),
            csharp.create(job, folder / "csharp", sample=0),
            stack.enter_context(closing(cpp.create(job, folder / "cpp"))),
        ]
        yield Readers(sample, witnesses, stack.enter_context(compiled_players(job, folder, ["python", *languages])))


def _loading(save: bytes) -> list[list[Any]]:
    return [["reload", name, save, None, False, "bytes"] for name in SAVED]


def _applying(message: bytes, snapshot: bytes, number: int) -> list[list[Any]]:
    world = 2 * number
    applying = [["replica", world], ["apply", number, snapshot], ["apply", number, message]]
    return [*applying, ["hash", world, []], ["save", world, "bytes"]]


def _reasons(target: str, trace: Sequence[Any], count: int) -> list[str]:
    endings = [entries[-1][1] if entries[-1][0] == "error" else entries[-1][0] for entries in trace]
    if target == "delta":
        return endings[count + 2 :: 5]
    tries = (endings[start : start + len(SAVED)] for start in range(0, len(endings), len(SAVED)))
    return ["ok" if "ok" in one else one[0] for one in tries]


def _questions(sample: Sample) -> list[Question]:
    """Those that any package can be asked, whichever objects it has."""
    schema = sample.job.schema
    objects = dataset_readings(schema, unpack_package(read_image((sample.files / "main.pkg").read_bytes())))
    by_pointer = {
        number
        for number, index in enumerate(schema.indexes)
        if any(isinstance(schema.field(index.struct, name).type, ir.PointerType) for name in index.fields)
    }
    asked = [question for question, answer in make_questions(schema, objects) if answer]
    fit: list[Question] = [
        one for one in asked if isinstance(one, Find) or (isinstance(one, Lookup) and one.index not in by_pointer)
    ]
    return fit[:: 1 + len(fit) // _QUESTIONS]


def _first_unlike(given: dict[str, Any]) -> dict[str, Any]:
    if all(isinstance(one, list) for one in given.values()):
        for rows in zip(*given.values(), strict=False):
            if any(row != rows[0] for row in rows):
                return dict(zip(given, rows, strict=True))
    return given


def _shown(what: str, given: Any) -> str:
    return "\n".join([what[:_SHOWN], *(f"  {reader}: {str(one)[:_SHOWN]}" for reader, one in given.items())])
