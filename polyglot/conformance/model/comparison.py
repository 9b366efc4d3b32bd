"""Has each language play scripts, and finds the first operation whose entries differ from those expected."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from types import ModuleType
from typing import Any

from polyglot.conformance.model.protocol import Player
from polyglot.conformance.model.scripts import Contents, Script, model_script, saves_script
from polyglot.conformance.report import Mismatch, Outcome
from polyglot.diagnostics import InputError
from polyglot.runtime.api import ModelError
from polyglot.runtime.saving.documents import HEADER, Document, encode, pack, unpack

SCRIPT_LENGTH = 600
SAVED_OBJECTS = 40
_LARGEST_PACKAGE = 4_000_000
"""Every script carries its package, so only the first of a model's scripts gets a larger one."""
_SHOWN = 1500
_MOST_MISMATCHES = 3


def first_difference(
    player: Player, title: str, operations: Sequence[Any], expected: Sequence[list[Document]]
) -> Mismatch | None:
    reader = f"{player.language} scripts"
    trace = _trace(player, operations)
    for number, (operation, wanted) in enumerate(zip(operations, expected, strict=True)):
        given = trace[number] if number < len(trace) else []
        if list(map(_comparable, given)) != list(map(_comparable, wanted)):
            pairs = zip(wanted, given, strict=False)
            alike = next((at for at, (a, b) in enumerate(pairs) if _comparable(a) != _comparable(b)), 0)
            values = {"expected": _shown(wanted[alike:]), reader: _shown(given[alike:])}
            return Mismatch(title, f"operation {number}, from entry {alike}, {_shown(operation)}", values, [reader])
    return None


def _trace(player: Player, operations: Sequence[Any]) -> list[Document]:
    """A player that has gone astray may crash later. Then this is as far as it gets, and last what it said."""
    trace: list[Document] = []
    played, crashed, said = 0, len(operations) + 1, ""
    count = len(operations)
    while played + 1 < crashed:
        try:
            trace, played = unpack(player.play(pack(list(operations[:count])))), count
        except InputError as error:
            crashed, said = count, said or "\n".join(diagnostic.render() for diagnostic in error.diagnostics)
        count = (played + crashed) // 2
    return [*trace, [["crash", said]]]


def scripts(module: ModuleType, package: bytes, seed: int, *, count: int) -> Iterator[tuple[str, Script]]:
    """One that saves the package's objects, and `count` on the model if the schema has one. Each has a title."""
    contents = Contents(module, package)
    yield f"the script of saves, seed {seed}", saves_script(module, contents, Random(seed), SAVED_OBJECTS)
    for number in range(count if contents.model_paths else 0):
        is_wanted = number == 0 or len(package) <= _LARGEST_PACKAGE
        script = model_script(module, contents if is_wanted else None, Random(f"{seed}/{number}"), SCRIPT_LENGTH)
        yield f"model script {number}, seed {seed}", script


def compare(
    players: Sequence[Player], module: ModuleType, package: bytes, seed: int, outcome: Outcome, count: int
) -> None:
    """`module` is fresh generated Python, which says what is expected."""
    played = operations = 0
    for title, script in scripts(module, package, seed, count=count):
        played, operations = played + 1, operations + len(script.operations)
        for player in players:
            reader = f"{player.language} scripts"
            mismatch = first_difference(player, title, script.operations, script.trace)
            outcome.failures[reader] = outcome.failures.get(reader, 0) + (mismatch is not None)
            if mismatch and outcome.failures[reader] <= _MOST_MISMATCHES:
                outcome.mismatches.append(mismatch)
    on_model = f", and {played - 1} on the model" * (played > 1)
    outcome.notes.append(f"scripts: one of saves{on_model}; {operations:,} operations, by seed {seed}")
    outcome.notes += filter(None, (getattr(player, "note", "") for player in players))


def _comparable(entry: Document) -> object:
    """JSON counts by its values. Everything else counts to the bit."""
    if entry[:1] == ["json"]:
        try:
            return json.loads(entry[1], parse_float=_exact, parse_int=_exact, object_pairs_hook=tuple)
        except ValueError:
            return entry
    return encode(entry)


def _exact(digits: str) -> tuple[Decimal, bool]:
    """The flag keeps -0.0 from 0, and 1 from true."""
    return Decimal(digits), digits.startswith("-")


def _shown(document: Document) -> str:
    def readable(part: Document) -> object:
        if isinstance(part, bytes) and part.startswith(HEADER):
            try:
                return {"save": readable(unpack(part))}
            except ModelError:
                return part.hex()
        if isinstance(part, dict):
            return {key: readable(item) for key, item in part.items()}
        return [readable(item) for item in part] if isinstance(part, list) else part

    text = repr(readable(document))
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
