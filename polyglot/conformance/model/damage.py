"""Saves and deltas that are wrong, or only unusual, and have the right checksum so that they reach the loaders."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from polyglot.runtime.saving.documents import F32, HEADER, Document, Record, Symbol, pack, seal, unpack
from polyglot.runtime.saving.json_text import to_text

_NUMBERS = (0, 1, 2, -1, 255, 2**31, 2**63, 2**64 - 1, -(2**63), 1.0, 2.5, -0.0, 1e39, 2.0**63, F32(3.0), float("nan"))
_TEXTS = ("", "x", "0", "-0", "01", "1.", "1.0000001", "+1", "1e3", "nan", "inf", "QQ==", "QQ=", "Q Q=", "1|2")
_SHAPES: tuple[Document, ...] = (None, True, b"\xff", [], [0, 1], [0, 9], [[0, 1]], [1.5], [None], {}, {"a.b": None})
_JSON_PIECES = ('"', ",", "}", "]", "\\ud800", "\\u00e9", "1e999", "NaN", "0", "-", " ", "\n", "\x01", "//", "9" * 25)


def altered(save: bytes, names: Sequence[str], random: Random, *, may_be_json: bool = True) -> bytes | str:
    """`names` are those of the schema's types."""
    document = unpack(save)
    way = random.choices(("document", "bytes", "text"), (7, 2, may_be_json))[0]
    if way == "bytes":
        return _altered_bytes(save, random)
    if way == "text":
        text = to_text(document)
        at = random.randrange(len(text) + 1)
        return text[:at] + random.choice(_JSON_PIECES) + text[at + random.randrange(2) :]
    for _ in range(random.randint(1, 2)):
        if places := list(_places(document)):
            _alter(*random.choice(places), names, random)
    return to_text(document) if may_be_json and random.random() < 0.3 else pack(document)


def thinned(document: Document, random: Random) -> Document:
    """The same with many fields left out, as in an old save or a patch."""
    if isinstance(document, list):
        return [thinned(item, random) for item in document]
    if not isinstance(document, dict):
        return document
    kept = {key: thinned(item, random) for key, item in document.items() if random.random() < _chance_to_stay(key)}
    return type(document)(kept)


def _chance_to_stay(key: str) -> float:
    return {"data": 0.97, "type": 0.85, "objects": 1}.get(key, 0.7)


def _places(document: Document) -> Iterator[tuple[Any, Any]]:
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document)):
            yield document, key
            yield from _places(document[key])


def _alter(holder: Any, key: Any, names: Sequence[str], random: Random) -> None:
    held, chance = holder[key], random.random()
    if isinstance(held, Record) and "data" in held and chance < 0.7:
        extra = random.choice(
            (("new", True), ("new", 1), ("from", random.randrange(3)), ("type", random.choice(names)))
        )
        held.update([extra])
    elif chance < 0.15:
        del holder[key]
    elif chance < 0.4 and isinstance(holder, list):
        holder.insert(random.randrange(len(holder) + 1), held)
    elif chance < 0.4:
        spelling = random.choice((key.upper(), key.lower(), f"_{key}", f"{key}?", f"0{key}"))
        holder[spelling] = held if random.random() < 0.3 else holder.pop(key)
    elif isinstance(held, Symbol) and chance < 0.8:
        holder[key] = random.choice((held.upper(), Symbol(f"{held}_"), Symbol(random.choice(names)), "Other"))
    else:
        likely = _TEXTS if isinstance(held, str) else _NUMBERS if isinstance(held, int | float) else _SHAPES
        # A copy, since a second alteration may reach into it.
        holder[key] = unpack(pack(random.choice(random.choice((likely, likely, _NUMBERS, _TEXTS, _SHAPES)))))


def _altered_bytes(save: bytes, random: Random) -> bytes:
    content = bytearray(save[:-8])
    at, chance = random.randrange(len(HEADER) - 1, len(content)), random.random()
    if chance < 0.1:
        return save[: random.randrange(len(save))]
    if chance < 0.2:
        del content[at:]
    elif chance < 0.4:
        content[at:at] = random.choice((b"\0", b"\xff" * 9 + b"\x01", b"\x0a\x01" * 260, b"\xed\xa0\x80"))
    else:
        content[at] = random.choice((content[at] ^ 1 << random.randrange(8), random.randrange(14), 255))
    return seal(bytes(content))
