"""The objects and fields that differ between two packages."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from struct import error as struct_error
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.packing.alignment import align
from polyglot.packing.contents import Contents, open_unlinked, read_contents
from polyglot.packing.dumping import plain_objects
from polyglot.packing.plain import Plain, Spelling
from polyglot.packing.schema_changes import compare_schemas
from polyglot.runtime.columns import NULL
from polyglot.runtime.image import Image
from polyglot.runtime.opening import Source
from polyglot.runtime.unpacking import unpack

type _Row = tuple[str | bytes, ...]

_NUMBERED = re.compile(r"([^#]*/)([1-9][0-9]{0,9})(#.*)?")
_encode = msgspec.json.Encoder().encode


class FieldChange(Struct, frozen=True):
    field: str
    """Such as `Parts[1]` or `Stats["hp"]`."""
    old: Any = UNSET
    """`msgspec.UNSET` for a field, element or entry that was added."""
    new: Any = UNSET


class WholeObject(Struct, frozen=True):
    path: str
    type: str
    data: dict[str, Any]


class ChangedObject(Struct, frozen=True):
    path: str
    type: str
    fields: list[FieldChange]


class Renumbering(Struct, frozen=True):
    """Neighbouring rows of a table with no key, whose paths moved together."""

    prefix: str
    old_first: int
    new_first: int
    count: int


class Difference(Struct, frozen=True):
    schema: list[str]
    added: list[WholeObject]
    removed: list[WholeObject]
    changed: list[ChangedObject]
    renumbered: list[Renumbering]

    def __bool__(self) -> bool:
        return any(msgspec.structs.astuple(self))


def diff(old: Source, new: Source) -> Difference:
    """Objects are matched by path, and rows with no key by what they hold. Values are those of `dump`."""
    before, image = read_contents(old), open_unlinked(new)
    after = Contents.of(_with_defaults(image), unpack(image))
    schema_lines, spelling = compare_schemas(before.schema, after.schema)
    moves, renumbered = _match_rows(before, after, spelling)
    renamed = replace(before, paths=[_moved(path, moves) for path in before.paths])
    plain = Plain(after)
    olds = dict(plain_objects(renamed, Plain(renamed, spelling=spelling)))
    comparer = _Comparer(after.schema, plain)
    added, changed = [], []
    for path, value in plain_objects(after, plain):
        if (was := olds.pop(path, None)) is None:
            added.append(WholeObject(path, **value))
        elif _encode(was) != _encode(value) and (fields := list(comparer.objects(was, value))):
            changed.append(ChangedObject(path, value["type"], fields))
    original = dict(zip(renamed.paths, before.paths, strict=True)) if olds else {}
    removed = [WholeObject(original[path], **value) for path, value in olds.items()]
    return Difference(schema_lines, added, removed, changed, renumbered)


def _with_defaults(image: Image) -> ir.Schema:
    """Opening a package does not check its defaults, so those of a forged one may be unreadable."""
    try:
        return ir.decode_schema(image.encoded_schema, defaults=True)
    except ValueError, LookupError, struct_error:
        return image.schema


def _aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The position in `new` of each old item that is still there, be it moved or edited."""
    codes: dict[Hashable, int] = {}
    olds, news = (np.array([codes.setdefault(one, len(codes)) for one in side], np.int64) for side in (old, new))
    return {was: position for position, was in enumerate(align(olds, news).tolist()) if was != NULL}


def _moved(path: str, moves: Mapping[str, str]) -> str:
    owner, mark, name = path.partition("#")
    return moves.get(owner, owner) + mark + name


def _match_rows(before: Contents, after: Contents, spelling: Spelling) -> tuple[dict[str, str], list[Renumbering]]:
    """The new path of each row that has another. A removed row gets one that cannot be taken for a new row's."""
    shared = {
        (spelling.get(("", struct), struct), spelling.get((struct, field.name), field.name))
        for struct, fields in before.schema.fields.items()
        for field in fields
    } & {(struct, field.name) for struct, fields in after.schema.fields.items() for field in fields}
    old_tables, new_tables = _numbered_rows(before, spelling, shared), _numbered_rows(after, {}, shared)
    moves: dict[str, str] = {}
    runs: list[Renumbering] = []
    for prefix, old in old_tables.items():
        new = new_tables.get(prefix)
        if not new or old == new:
            continue
        old_numbers, new_numbers = sorted(old), sorted(new)
        pairs = _aligned([old[number] for number in old_numbers], [new[number] for number in new_numbers])
        for position, number in enumerate(old_numbers):
            if position not in pairs:
                moves[f"{prefix}{number}"] = f"{prefix}{number} (removed)"
            elif (target := new_numbers[pairs[position]]) != number:
                moves[f"{prefix}{number}"] = f"{prefix}{target}"
                last = runs[-1] if runs else None
                if last and last == Renumbering(prefix, number - last.count, target - last.count, last.count):
                    runs[-1] = replace(last, count=last.count + 1)
                else:
                    runs.append(Renumbering(prefix, number, target, 1))
    return moves, runs


def _numbered_rows(contents: Contents, spelling: Spelling, shared: set[tuple[str, str]]) -> dict[str, dict[int, _Row]]:
    """By prefix and number, the objects that have no key and whose path ends in a number."""
    rows: dict[int, re.Match[str]] = {}
    for first, objects in contents.sections():
        if contents.schema.key_of(objects.struct) is None:
            matches = enumerate(map(_NUMBERED.fullmatch, contents.paths[first : first + objects.records.count]), first)
            rows.update((number, match) for number, match in matches if match)
    # A pointer to such a row changes when the row moves, so it says nothing about which row holds it.
    paths = contents.paths.copy()
    for number, match in rows.items():
        paths[number] = match[1] + (match[3] or "")
    plain = Plain(replace(contents, paths=paths), spelling=spelling)
    tables: defaultdict[str, dict[int, _Row]] = defaultdict(dict)
    for first, objects in contents.sections():
        if rows.keys().isdisjoint(range(first, first + objects.records.count)):
            continue
        struct = plain.type_name(objects.struct)
        fields = {spelling.get((objects.struct, f.name), f.name): f for f in contents.schema.fields[objects.struct]}
        columns = [
            map(_encode, plain.values(field.type, objects.records.fields[field.name]))
            for name, field in sorted(fields.items())
            if (struct, name) in shared
        ]
        for number, row in enumerate(zip([struct] * objects.records.count, *columns, strict=True), first):
            if (found := rows.get(number)) and not found[3]:
                tables[found[1]][int(found[2])] = row
    return tables


class _Comparer:
    """Walks two values by the new schema's types. Encoded values are compared, which tells -0.0 from 0.0."""

    def __init__(self, schema: ir.Schema, plain: Plain) -> None:
        self._schema = schema
        self._default = cache(plain.default)

    def objects(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[FieldChange]:
        if old["type"] != new["type"]:
            yield FieldChange("(type)", old["type"], new["type"])
            yield from (FieldChange(name, value) for name, value in old["data"].items() if name not in new["data"])
        yield from self._fields("", new["type"], old["data"], new["data"])

    def _fields(self, prefix: str, struct: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[FieldChange]:
        """A field that the schema lost, or gained and left at its default, is told once, with the schema."""
        for field in self._schema.fields[struct]:
            if field.name in old:
                yield from self._values(prefix + field.name, field.type, old[field.name], new[field.name])
            elif new[field.name] != self._default(field):
                yield FieldChange(prefix + field.name, new=new[field.name])

    def _values(self, at: str, type_: ir.Type, old: Any, new: Any) -> Iterator[FieldChange]:
        if _encode(old) == _encode(new) or ({type(old), type(new)} == {int, float} and old == new):
            return
        match type_, old, new:
            case ir.OptionalType(item), _, _:
                yield from self._values(at, item, old, new)
            case ir.StructType(name), dict(), dict():
                yield from self._fields(f"{at}.", name, old, new)
            case ir.MapType(_, item), dict(), dict():
                for key in old | new:
                    entry = f"{at}[{_encode(key).decode()}]"
                    if key in old and key in new:
                        yield from self._values(entry, item, old[key], new[key])
                    else:
                        yield FieldChange(entry, old.get(key, UNSET), new.get(key, UNSET))
            case ir.ArrayType(item) | ir.FixedArrayType(item), list(), list():
                yield from self._elements(at, item, old, new)
            case _:
                yield FieldChange(at, old, new)

    def _elements(self, at: str, item: ir.Type, old: list[Any], new: list[Any]) -> Iterator[FieldChange]:
        pairs = dict(enumerate(range(len(old))))
        if len(old) != len(new):
            aligned = _aligned(list(map(_encode, old)), list(map(_encode, new)))
            in_order = [aligned[position] for position in sorted(aligned)]
            if in_order != sorted(in_order):
                yield FieldChange(at, old, new)
                return
            pairs = aligned
        for position, value in enumerate(old):
            if position in pairs:
                yield from self._values(f"{at}[{pairs[position]}]", item, value, new[pairs[position]])
            else:
                yield FieldChange(f"{at}[{position}]", value)
        kept = set(pairs.values())
        yield from (FieldChange(f"{at}[{j}]", new=value) for j, value in enumerate(new) if j not in kept)
