"""Collects the rows of one struct from the quick way and the careful way alike."""

from collections.abc import Buffer, Sequence
from typing import Any

import numpy as np

from polyglot.runtime.columns import Integers, Records
from polyglot.sources.batches import Fault
from polyglot.sources.decoding import RowDecoder
from polyglot.sources.gathering import records_of
from polyglot.sources.scalars import BadValueError
from polyglot.sources.values import Converter


class Rows:
    """Each row has a number, which decides their order."""

    def __init__(self, struct: str) -> None:
        self.struct = struct
        self.faults: dict[int, list[Fault]] = {}
        self._parts: list[tuple[Records, Integers]] = []
        self._typed: dict[int, dict[str, Any]] = {}

    def decode(self, decoder: RowDecoder, texts: Sequence[Buffer], numbers: Integers) -> list[int]:
        """Adds the texts that take the quick way, and returns the numbers of the others."""
        records, positions = decoder.decode(texts)
        self.add(records, numbers[positions])
        return [] if len(positions) == len(texts) else np.delete(numbers, positions).tolist()

    def add(self, records: Records, numbers: Integers) -> None:
        self._parts.append((records, numbers))

    def convert(self, converter: Converter, value: Any, number: int, faults: Sequence[Fault] = ()) -> None:
        """Adds one loose value, with its faults and any that were found around it."""
        found = list(faults)
        try:
            self._typed[number] = converter.record(self.struct, value, (), found)
        except BadValueError as error:
            found.append(Fault((), str(error)))
            self._typed[number] = converter.record(self.struct, {}, (), [])
        if found:
            self.faults[number] = found

    def gather(self, converter: Converter) -> None:
        """Turns the converted rows into columns, which are smaller to keep and to send."""
        if self._typed:
            records = records_of(converter.schema, self.struct, list(self._typed.values()))
            self._parts.append((records, np.array(list(self._typed))))
            self._typed = {}

    def extend(self, other: Rows, shift: int) -> None:
        """Adds gathered rows, with their numbers raised."""
        self._parts += [(records, numbers + shift) for records, numbers in other._parts]
        self.faults |= {number + shift: faults for number, faults in other.faults.items()}

    def in_order(self) -> tuple[Records, Integers]:
        """Joins the gathered rows, and returns them with their numbers."""
        records = Records.join([records for records, _ in self._parts])
        numbers = np.concatenate([numbers for _, numbers in self._parts])
        if (numbers[1:] < numbers[:-1]).any():
            order = np.argsort(numbers, kind="stable")
            records, numbers = records.take(order), numbers[order]
        self._parts = [(records, numbers)]
        return records, numbers
