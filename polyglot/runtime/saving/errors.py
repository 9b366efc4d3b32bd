"""Why a write, a save or a load was refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from polyglot.runtime.errors import ReasonedError


class Refusal(StrEnum):
    """Every language gives the same reason for the same mistake."""

    STRICT = "strict"
    READONLY = "readonly"
    BAD_KEY = "bad_key"
    WRONG_TYPE = "wrong_type"
    HAS_PARENT = "has_parent"
    CYCLE = "cycle"
    ROOT = "root"
    DEPTH = "depth"
    BROKEN_LINK = "broken_link"
    DAMAGED = "damaged"
    VALUE = "value"
    OUT_OF_STEP = "out_of_step"


class ModelError(ReasonedError[Refusal]):
    pass


class MisfitError(Exception):
    """A value or a document is not of its type. It gathers its place on the way out, and never leaves the runtime."""

    def __init__(self, fault: str) -> None:
        super().__init__(fault)
        self.fault = fault
        self.steps: list[object] = []

    def within(self, step: object) -> None:
        self.steps.append(step)

    def refusal(self, reason: Refusal, start: str) -> ModelError:
        return ModelError(reason, f"{'.'.join(map(str, [start, *reversed(self.steps)]))}: {self.fault}")


@contextmanager
def judging(start: str) -> Iterator[None]:
    """Around saving or reading a document, whose places begin at `start`."""
    try:
        yield
    except MisfitError as misfit:
        raise misfit.refusal(Refusal.VALUE, start) from None
    except RecursionError:
        raise ModelError(Refusal.VALUE, f"{start}: its values are nested too deeply") from None
