"""Reads tables that are JSON Lines or a JSON array: one object of fields a row."""

from collections import defaultdict
from collections.abc import Buffer, Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import accumulate, batched, pairwise
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct

from polyglot.diagnostics import Diagnostic, InputError, Location, Report, fail
from polyglot.project.settings import Table
from polyglot.runtime.columns import Integers
from polyglot.sources import lenient, locating, splitting
from polyglot.sources.batches import Batch, Fault, FieldPath, Place, Written
from polyglot.sources.decoding import NOT_STANDARD, RowDecoder
from polyglot.sources.listing import open_large
from polyglot.sources.locating import Aliases, Document
from polyglot.sources.parallel import Progress, map_jobs
from polyglot.sources.rows import Rows
from polyglot.sources.scalars import BadValueError, mismatch
from polyglot.sources.splitting import Data, Span, Splitter
from polyglot.sources.table_rules import TableRules
from polyglot.sources.values import Converter, repeats

type _SplitterKind = Callable[[Data], Splitter]

_SPLITTERS: dict[str, list[_SplitterKind]] = {
    ".json": [splitting.StandardArray, splitting.LenientArray],
    ".jsonl": [splitting.Lines],
    ".ndjson": [splitting.Lines],
}
"""Each is tried in turn."""

SUFFIXES = _SPLITTERS.keys()
MAX_TABLE_SIZE = 2 << 30

_PIECES_A_JOB = 8
_ROWS_AT_ONCE = 600


def read_json_table(converter: Converter, table: Table, report: Report, progress: Progress) -> list[Batch]:
    try:
        return _read_table(converter, table, report, progress)
    except OSError as error:
        fail(f"cannot read {table.file}: {error.strerror}", table.location or Location(str(table.file)))


def _read_table(converter: Converter, table: Table, report: Report, progress: Progress) -> list[Batch]:
    if table.sheet is not None:
        fail(f"{table.file.name} is no workbook, so it has no sheet '{table.sheet}'", table.location)
    rules = TableRules(converter, table, table.file.stem)
    file, data = str(table.file), open_large(table.file, MAX_TABLE_SIZE)
    reader = _Reader(converter, table, rules)
    for kind in _SPLITTERS[table.file.suffix.lower()]:
        splitter = kind(data)
        spans = _pieces(file, data, splitter)
        jobs = list(batched(spans, _PIECES_A_JOB, strict=False))
        results = map_jobs(partial(reader.read, splitter), jobs, f"Reading {table.file.name}", progress)
        if None not in results:
            break
    if not len(data):
        report.warning("this file is empty, so the table has no rows", Location(file))
    whole = _Share()
    for share in filter(None, results):
        whole.extend(share)
    del results
    aliases = locating.aliases_of(converter.schema, table.columns)
    origin = _TableOrigin(file, data, kind, spans, np.cumsum([0, *whole.counts]), aliases)
    report.diagnostics += [origin.refusal(row, refusal) for row, refusal in whole.refused.items()]
    batches = []
    for rows in whole.structs.values():
        records, order = rows.in_order()
        batches.append(
            rules.batch(rows.struct, records, numbers=order + 1, rows=order, origin=origin, faults=rows.faults)
        )
    return batches


def _pieces(file: str, data: Data, splitter: Splitter) -> list[Span]:
    try:
        return splitter.pieces()
    except lenient.JsonError as error:
        try:
            document = Document(file, data[:].decode())
        except UnicodeDecodeError as undecodable:
            raise InputError([locating.not_utf8(file, undecodable)]) from None
        message, offset = error.message, len(data[: error.offset].decode(errors="ignore"))
        if isinstance(error, splitting.UnclosedRowError):
            try:
                lenient.parse_located(document.text[offset : offset + splitting.PIECE_SIZE])
            except lenient.JsonError as inner:
                message, offset = inner.message, offset + inner.offset
        raise InputError([document.error(message, offset)]) from None


class _Refusal(Struct, frozen=True):
    """Why a row is no object at all, and where in it: at an offset in characters, or along a path."""

    message: str
    at: int | FieldPath


class _Share(Struct):
    """What some neighbouring pieces hold. Their rows are numbered from 0."""

    counts: list[int] = []
    structs: dict[str, Rows] = {}
    refused: dict[int, _Refusal] = {}

    def rows_of(self, struct: str) -> Rows:
        return self.structs.setdefault(struct, Rows(struct))

    def extend(self, other: _Share) -> None:
        first = sum(self.counts)
        for rows in other.structs.values():
            self.rows_of(rows.struct).extend(rows, first)
        self.refused |= {first + row: refusal for row, refusal in other.refused.items()}
        self.counts += other.counts


class _Reader:
    def __init__(self, converter: Converter, table: Table, rules: TableRules) -> None:
        self._converter = converter
        self._rules = rules
        self._type_column = table.type_column
        self._renames = table.columns
        self._decoders = cache(lambda struct: RowDecoder(converter, struct, self._is_extra, table.columns))
        self._subtype = cache(rules.subtype)
        self._head_decoder = cache(_head_decoder)

    def read(self, splitter: Splitter, spans: Sequence[Span]) -> _Share | None:
        """None if the pieces are not whole rows."""
        share = _Share()
        # Rows of several subtypes are sorted out from all pieces together, so that each has enough to decode at once.
        for some in [spans] if self._type_column else [[span] for span in spans]:
            if (piece := self._read_whole(splitter, some[0]) or self._read_rows(splitter, some)) is None:
                return None
            share.extend(piece)
        for rows in share.structs.values():
            rows.in_order()
        return share

    def _read_whole(self, splitter: Splitter, span: Span) -> _Share | None:
        """The usual piece of an array needs no cutting into rows."""
        if self._type_column or not isinstance(splitter, splitting.StandardArray):
            return None
        if (records := self._decoders(self._rules.struct).decode_array(splitter.array(span))) is None:
            return None
        piece = _Share([len(records)])
        piece.rows_of(self._rules.struct).add(records, np.arange(len(records)))
        return piece

    def _read_rows(self, splitter: Splitter, spans: Sequence[Span]) -> _Share | None:
        piece = _Share()
        texts: list[Buffer] = []
        for span in spans:
            if (some := splitter.rows(span)) is None:
                return None
            piece.counts.append(len(some))
            texts += some
        sorted_out, left = self._by_struct(texts)
        for struct, own in sorted_out.items():
            for numbers in np.array_split(own, len(own) // _ROWS_AT_ONCE + 1):
                chosen = [texts[number] for number in numbers.tolist()]
                left += piece.rows_of(struct).decode(self._decoders(struct), chosen, numbers)
        for number in sorted(left):
            if refusal := self._read_carefully(texts[number], number, piece):
                piece.refused[number] = refusal
        for rows in piece.structs.values():
            rows.gather(self._converter)
        return piece

    def _is_extra(self, key: str) -> bool:
        is_field = self._converter.fields(self._rules.struct).find(key) is not None
        return self._rules.ignores(key) or (self._rules.is_type_column(key) and not is_field)

    def _names_type(self, key: str) -> bool:
        return self._rules.is_type_column(self._renames.get(key, key))

    def _by_struct(self, texts: Sequence[Buffer]) -> tuple[dict[str, Integers], list[int]]:
        """The rows of each struct, and those whose struct is in doubt."""
        if not self._type_column:
            return {self._rules.struct: np.arange(len(texts))}, []
        numbers: defaultdict[str, list[int]] = defaultdict(list)
        left = []
        subtype, decode = self._subtype, self._head_decoder(self._spelling(texts) or self._type_column)
        for number, text in enumerate(texts):
            try:
                numbers[subtype(decode(text).name)].append(number)
            except (BadValueError, *NOT_STANDARD):
                left.append(number)
        return {struct: np.array(rows) for struct, rows in numbers.items() if rows}, left

    def _spelling(self, texts: Sequence[Buffer]) -> str | None:
        """How the first of these rows writes the type column."""
        with suppress(IndexError, *NOT_STANDARD):
            return next(filter(self._names_type, msgspec.json.decode(texts[0], type=dict[str, Raw])), None)
        return None

    def _read_carefully(self, text: Buffer, number: int, piece: _Share) -> _Refusal | None:
        try:
            value = lenient.parse(str(text, "utf-8"))
        except UnicodeDecodeError as error:
            return _Refusal(locating.NOT_UTF8, len(error.object[: error.start].decode()))
        except lenient.JsonError as error:
            return _Refusal(error.message, error.offset)
        if not isinstance(value, dict):
            return _Refusal(str(mismatch("a row: an object of fields", value)), ())
        struct = self._rules.struct
        if columns := [key for key in value if self._names_type(key)]:
            name = value[columns[0]]
            try:
                if len(columns) > 1:
                    raise BadValueError(f"'{columns[1]}' is given twice")
                if not isinstance(name, str | None):
                    raise mismatch("a type's name", name)
                struct = self._rules.subtype(name or "")
            except BadValueError as error:
                return _Refusal(str(error), (columns[-1],))
        fields: dict[str, lenient.Loose] = {}
        faults = list(repeats(value, ()))
        for key, item in value.items():
            if (field := self._renames.get(key, key)) in fields:
                faults.append(Fault((Written(key),), f"the field '{field}' is given twice"))
            elif not self._is_extra(field):
                fields[field] = item
        piece.rows_of(struct).convert(self._converter, fields, number, faults)
        return None


def _head_decoder(key: str) -> Callable[[Any], Any]:
    """Decodes only the type column of a row."""
    return msgspec.json.Decoder(msgspec.defstruct("Head", [("name", str)], rename={"name": key}, gc=False)).decode


class _TableOrigin:
    """Reads the file again when asked, so that its text need not stay in memory."""

    def __init__(
        self,
        file: str,
        source: splitting.Data,
        kind: _SplitterKind,
        spans: list[Span],
        firsts: Integers,
        aliases: Aliases,
    ) -> None:
        self._file = file
        self._source = source
        self._kind = kind
        self._spans = spans
        self._firsts = firsts
        self._aliases = aliases
        self._starts: dict[int, list[Span]] = {}

    def place(self, row: int, path: FieldPath) -> Place:
        try:
            start, end = self._span(row)
            node = locating.find(lenient.parse_located(self._document.text[start:end]), path, self._aliases)
        except OSError, IndexError, lenient.JsonError:
            return Place(Location(self._file))
        return self._document.place(start + node.start, node.end - node.start)

    def refusal(self, row: int, refusal: _Refusal) -> Diagnostic:
        if isinstance(refusal.at, int):
            return self._document.error(refusal.message, self._span(row)[0] + refusal.at)
        return self.place(row, refusal.at).diagnostic(refusal.message)

    @cached_property
    def _data(self) -> bytes:
        return self._source[:]

    @cached_property
    def _splitter(self) -> Splitter:
        return self._kind(self._data)

    @cached_property
    def _document(self) -> Document:
        return Document(self._file, _characters(self._data))

    @cached_property
    def _characters_before(self) -> list[int]:
        """For each piece."""
        starts = [0, *(start for start, _ in self._spans)]
        return list(accumulate(len(_characters(self._data[start:end])) for start, end in pairwise(starts)))

    def _span(self, row: int) -> Span:
        """In characters."""
        piece = int(np.searchsorted(self._firsts, row, side="right")) - 1
        if piece not in self._starts:
            spans = self._starts[piece] = []
            at, end = self._spans[piece][0], self._characters_before[piece]
            for first, last in self._splitter.bounds(self._spans[piece]):
                start = end + len(_characters(self._data[at:first]))
                at, end = last, start + len(_characters(self._data[first:last]))
                spans.append((start, end))
        return self._starts[piece][row - int(self._firsts[piece])]


def _characters(data: bytes) -> str:
    return data.decode(errors="replace")
