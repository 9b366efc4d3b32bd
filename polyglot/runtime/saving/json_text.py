"""Documents as JSON."""

import base64
import json
import math

lazy import numpy as np

from polyglot.runtime.saving.documents import F32, INTEGERS, Document, encode
from polyglot.runtime.saving.errors import MisfitError, ModelError, Refusal
from polyglot.runtime.values import to_f32

_LONGEST_INTEGER = 20


def to_text(document: Document, indent: int | None = None) -> str:
    encode(document)  # Both forms have the same limits.
    return json.dumps(_plain(document), ensure_ascii=False, indent=indent)


def from_text(text: str | bytes) -> Document:
    try:
        document = json.loads(
            text.removeprefix("\ufeff") if isinstance(text, str) else text.decode("utf-8-sig"),
            object_pairs_hook=_map,
            parse_int=_integer,
            parse_float=_finite,
            parse_constant=_finite,
        )
        encode(document)
    except RecursionError:
        raise ModelError(Refusal.DAMAGED, "this is no valid save: it is nested too deeply") from None
    except (ValueError, MisfitError) as error:
        raise ModelError(Refusal.DAMAGED, f"this is no valid save: {error}") from None
    return document


def _plain(document: Document) -> object:
    if isinstance(document, dict):
        return {key: _plain(item) for key, item in document.items()}
    if isinstance(document, list):
        return [_plain(item) for item in document]
    if isinstance(document, bytes):
        return base64.b64encode(document).decode()
    if isinstance(document, float) and not math.isfinite(document):
        return str(document)
    if isinstance(document, F32):
        # Readers round twice, which takes the shortest form of very few numbers to a neighbour.
        shortest = float(str(np.float32(document)))
        return shortest if to_f32(shortest) == document else float(document)
    return document


def _map(pairs: list[tuple[str, Document]]) -> dict[str, Document]:
    entries: dict[str, Document] = {}
    for key, item in pairs:
        if key in entries:
            raise ValueError(f"the key {key!r} is repeated")
        entries[key] = item
    return entries


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= _LONGEST_INTEGER and int(digits) in INTEGERS else _finite(digits)


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits[:30]} is no number that JSON can hold")
    return number
