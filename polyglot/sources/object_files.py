"""Reads object files: `{"type": ..., "data": {...}}`, with aux objects beside the data."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Raw, Struct, UnsetType

from polyglot.diagnostics import Diagnostic, Location, suggest
from polyglot.sources import lenient, locating
from polyglot.sources.batches import Batch, Fault, FieldPath, Place, Unreadable, Written
from polyglot.sources.counting import has_keys_around
from polyglot.sources.decoding import NOT_STANDARD, RowDecoder
from polyglot.sources.listing import SUFFIX, read_bytes
from polyglot.sources.locating import Aliases, Document
from polyglot.sources.parallel import Progress, map_jobs
from polyglot.sources.rows import Rows
from polyglot.sources.scalars import BadValueError, mismatch
from polyglot.sources.values import Converter, is_passed_over, repeats

MAX_FILE_SIZE = 256 << 20
FILES_A_SHARE = 1200

_FILES_AT_ONCE = 300
"""Few enough for their objects to stay in the processor's cache."""
_DATA = Written("data")
_OUTSIDE = Written("")
"""Starts the path of a fault that lies beside `data`, not in it."""

type _Kind = tuple[str, str | None, bool]
"""What the objects of a batch share: the struct, the group, and whether they are aux objects."""


class FileOrigin:
    """Row `n` is the file `names[n]`. The rows after those are aux objects: a file's row, and a position in `aux`."""

    def __init__(self, folder: Path, names: Sequence[str], aux: Sequence[tuple[int, int]], aliases: Aliases) -> None:
        self._folder = folder
        self._names = names
        self._aux = aux
        self._aliases = aliases
        self._opened: tuple[Document, lenient.Node] | None = None

    @property
    def rows(self) -> tuple[Sequence[str], Sequence[tuple[int, int]]]:
        return self._names, self._aux

    def place(self, row: int, path: FieldPath) -> Place:
        start: FieldPath = ()
        if row >= len(self._names):
            row, position = self._aux[row - len(self._names)]
            start = (Written("aux"), position)
        file = str(self._folder / self._names[row])
        if self._opened is None or self._opened[0].file != file:
            try:
                document = Document(file, read_bytes(file, MAX_FILE_SIZE).decode("utf-8-sig"))
                self._opened = document, lenient.parse_located(document.text)
            except OSError, UnicodeDecodeError, lenient.JsonError:
                return Place(Location(file))
        document, root = self._opened
        steps = path[1:] if path[:1] == (_OUTSIDE,) else path and (_DATA, *path)
        node = locating.find(root, (*start, *steps), self._aliases)
        return document.place(node.start, node.end - node.start)


class _Envelope(Struct, forbid_unknown_fields=True, gc=False):
    type: str
    data: Raw
    group: str | UnsetType = UNSET
    schema: str | UnsetType = msgspec.field(default=UNSET, name="$schema")
    aux: tuple[()] | UnsetType = UNSET


def read_object_files(
    converter: Converter, folder: Path, names: Sequence[str], progress: Progress
) -> tuple[list[Batch], list[Unreadable]]:
    """`names` are relative to `folder`, with forward slashes."""
    shares = [names[start : start + FILES_A_SHARE] for start in range(0, len(names), FILES_A_SHARE)]
    results = read_shares(converter, folder, shares, progress)
    return [batch for batches, _ in results for batch in batches], [one for _, lost in results for one in lost]


def read_shares(
    converter: Converter, folder: Path, shares: Sequence[Sequence[str]], progress: Progress
) -> list[tuple[list[Batch], list[Unreadable]]]:
    aliases = locating.aliases_of(converter.schema)
    decoders = cache(lambda struct: RowDecoder(converter, struct))

    def read(share: Sequence[str]) -> tuple[list[Batch], list[Unreadable]]:
        return _Reader(converter, decoders, folder, share, aliases).read()

    return map_jobs(read, shares, "Reading object files", progress)


class _Reader:
    def __init__(
        self,
        converter: Converter,
        decoders: Callable[[str], RowDecoder],
        folder: Path,
        names: Sequence[str],
        aliases: Aliases,
    ) -> None:
        self._converter = converter
        self._decoders = decoders
        self._folder = folder
        self._names = names
        self._paths = [name[: -len(SUFFIX)] for name in names]
        self._aux: list[tuple[int, int]] = []
        self._origin = FileOrigin(folder, names, self._aux, aliases)
        self._rows: dict[_Kind, Rows] = {}
        self._unreadable: list[Unreadable] = []

    def read(self) -> tuple[list[Batch], list[Unreadable]]:
        for share in batched(range(len(self._names)), _FILES_AT_ONCE, strict=False):
            for row in self._read_quickly(share):
                self._read_carefully(row)
        batches = []
        for (struct, group, is_aux), rows in self._rows.items():
            rows.gather(self._converter)
            records, numbers = rows.in_order()
            listed = numbers.tolist()
            batch = Batch(
                struct=struct,
                records=records,
                paths=list(map(self._paths.__getitem__, listed)),
                rows=numbers,
                origin=self._origin,
                faults=rows.faults,
                groups=frozenset([group] if group else []),
                owners=[self._paths[self._aux[row - len(self._names)][0]] for row in listed] if is_aux else None,
            )
            batches.append(batch)
        return batches, self._unreadable

    def _rows_of(self, kind: _Kind) -> Rows:
        return self._rows.setdefault(kind, Rows(kind[0]))

    def _read_quickly(self, numbers: Sequence[int]) -> list[int]:
        """Returns the rows that are left."""
        left: list[int] = []
        kinds: defaultdict[tuple[Any, ...], list[tuple[int, Raw, bytes]]] = defaultdict(list)
        decode, folder = msgspec.json.Decoder(_Envelope).decode, f"{self._folder}/"
        for row in numbers:
            try:
                text = read_bytes(folder + self._names[row], MAX_FILE_SIZE).removeprefix(BOM_UTF8)
                found = decode(text)
            except (OSError, *NOT_STANDARD):
                left.append(row)
            else:
                kinds[found.type, found.group, found.schema, found.aux].append((row, found.data, text))
        for (type_, group, schema, aux), files in kinds.items():
            rows, data, texts = zip(*files, strict=True)
            struct = self._converter.structs.find(type_)
            around = 5 - [group, schema, aux].count(UNSET)
            is_plain = has_keys_around(b"".join(texts), b"".join(data), around * len(rows))
            if struct and group != "" and self._names_are_text and is_plain:
                kind = self._rows_of((struct.name, group or None, False))
                left += kind.decode(self._decoders(struct.name), data, np.array(rows))
            else:
                left += rows
        return left

    @cached_property
    def _names_are_text(self) -> bool:
        return _is_text("".join(self._names))

    def _read_carefully(self, row: int) -> None:
        file, path = str(self._folder / self._names[row]), self._paths[row]
        try:
            text = read_bytes(file, MAX_FILE_SIZE).decode("utf-8-sig")
            value = lenient.parse(text)
        except OSError as error:
            problem = Diagnostic("error", f"cannot read this file: {error.strerror}", Location(file))
        except UnicodeDecodeError as error:
            problem = locating.not_utf8(file, error)
        except lenient.JsonError as error:
            problem = Document(file, text).error(error.message, error.offset)
        else:
            if _is_text(path):
                self._read_envelope(row, value)
                return
            problem = Diagnostic("error", "this file's name is not UTF-8", Location(ascii(file)[1:-1]))
        self._unreadable.append(Unreadable(path, (problem,)))

    def _read_envelope(self, row: int, value: lenient.Loose) -> None:
        if not isinstance(value, dict):
            hint = "; a file of many objects is listed under [[tables]]" if isinstance(value, list) else ""
            self._refuse(row, None, [Fault((_OUTSIDE,), f"{mismatch('{"type": ..., "data": {...}}', value)}{hint}")])
            return
        faults = _strays(value, ("type", "data", "aux", "group"))
        group = value.get("group")
        if not (group is None or (isinstance(group, str) and group)):
            faults.append(Fault((_OUTSIDE, "group"), str(mismatch("a group's name", group))))
            group = None
        aux = value.get("aux", [])
        if not isinstance(aux, list):
            faults.append(Fault((_OUTSIDE, "aux"), str(mismatch("an array of objects", aux))))
            aux = []
        for position, entry in enumerate(aux):
            ref = entry.get("ref") if isinstance(entry, dict) else None
            if isinstance(ref, str) and ref.startswith("#") and len(ref) > 1:
                self._aux.append((row, position))
                self._paths.append(self._paths[row] + ref)
                self._add(len(self._paths) - 1, entry, group, _strays(entry, ("ref", "type", "data")))
            else:
                faults.append(Fault((_OUTSIDE, "aux", position), 'an aux object needs a ref such as "#name"'))
        self._add(row, value, group, faults)

    def _add(self, row: int, envelope: dict[str, Any], group: str | None, faults: list[Fault]) -> None:
        if missing := [key for key in ("type", "data") if key not in envelope]:
            self._refuse(
                row, group, [Fault((_OUTSIDE,), f"this object has no '{"' and no '".join(missing)}'"), *faults]
            )
            return
        try:
            struct = self._converter.struct_named(envelope["type"])
        except BadValueError as error:
            self._refuse(row, group, [Fault((_OUTSIDE, "type"), str(error)), *faults])
        else:
            kind = (struct, group and str(group), row >= len(self._names))
            self._rows_of(kind).convert(self._converter, envelope["data"], row, faults)

    def _refuse(self, row: int, group: str | None, faults: list[Fault]) -> None:
        diagnostics = tuple(self._origin.place(row, fault.path).diagnostic(fault.message) for fault in faults)
        owner = self._paths[self._aux[row - len(self._names)][0]] if row >= len(self._names) else None
        self._unreadable.append(Unreadable(self._paths[row], diagnostics, owner, frozenset([group] if group else [])))


def _is_text(name: str) -> bool:
    """Bytes of a file's name that are not UTF-8 come as surrogates."""
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)


def _strays(envelope: dict[str, Any], known: Sequence[str]) -> list[Fault]:
    """Keys beside `data` that are repeated or unknown. A misspelt `group` would leak, so these are never stale."""
    return repeats(envelope, (_OUTSIDE,)) + [
        Fault((_OUTSIDE, Written(key)), f"unknown key '{key}'{suggest(key, known) or "; fields go under 'data'"}")
        for key in envelope
        if key not in known and not is_passed_over(key)
    ]
