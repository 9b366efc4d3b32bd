"""Reads a `[[tables]]` entry that names a CSV, TSV, XLSX or ODS file."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Location, Report, fail, suggest
from polyglot.project.settings import Table
from polyglot.runtime.columns import Integers
from polyglot.sources.batches import Batch, Fault, FieldPath, Place, Written
from polyglot.sources.names import fold
from polyglot.sources.scalars import BadValueError
from polyglot.sources.table_rules import TableRules
from polyglot.sources.tables.cells import CellReader, has_integer_key, is_number, without_optional
from polyglot.sources.tables.delimited import read_delimited
from polyglot.sources.tables.filling import Filler
from polyglot.sources.tables.formats import is_workbook, table_bytes
from polyglot.sources.tables.grid import Cell, Grid, HeaderFinder, cells_at, text_of
from polyglot.sources.tables.headers import Slot, UnknownColumnError, add_column, steps_of
from polyglot.sources.tables.numerals import Numerals
from polyglot.sources.tables.rows import data_rows, header_names
from polyglot.sources.values import Converter
lazy from polyglot.sources.tables.workbook import Workbook

_last_workbook: WeakKeyDictionary[Converter, tuple[str, Workbook]] = WeakKeyDictionary()
"""Neighbouring tables are often sheets of one workbook. It is kept for as long as the run's converter."""


class GridOrigin(Struct, frozen=True):
    locate: Callable[[int, int], tuple[Location, str]]
    root: Slot
    columns: Mapping[str, int]
    """By header, for a cell that is no field of its row's type."""

    def place(self, row: int, path: FieldPath) -> Place:
        column = self.root.column_at(path)
        if column is None and path and isinstance(path[0], Written):
            column = self.columns.get(path[0].key)
        return Place(*self.locate(row, min(self.columns.values(), default=0) if column is None else column))


def read_table(converter: Converter, table: Table, report: Report, *, allow_stale: bool = False) -> list[Batch]:
    """A batch for each struct that the table has rows of."""
    return open_sheet(converter, table, report, allow_stale=allow_stale).batches()


def open_sheet(converter: Converter, table: Table, report: Report, *, allow_stale: bool = False) -> Sheet:
    rules = TableRules(converter, table, table.file.stem)
    family = converter.schema.family(rules.struct) if table.type_column else [converter.schema.struct[rules.struct]]

    by_header = {header: name for header, name in table.columns.items() if not re.fullmatch("@[A-Z]+", header)}

    @cache
    def is_known(name: str) -> bool:
        return rules.is_type_column(name) or any(converter.fields(one.name).find(steps_of(name)[0]) for one in family)

    def find_header(rows: Sequence[Sequence[Cell]]) -> tuple[int, float]:
        names = [{*header_names(row, by_header)} - {""} for row in rows]
        scores = [sum(map(is_known, row)) for row in names]
        return (scores.index(max(scores)), max(scores)) if rows else (0, 0)

    grid = _grid(converter, table, find_header)
    header, score = find_header(grid.top())
    if not score:
        _fail_without_header(converter, grid, rules.struct)
    if grid.sheet is not None:
        rules = TableRules(converter, table, grid.sheet)
    return Sheet(converter, table, rules, grid, header, report, [one.name for one in family], allow_stale)


def _grid(converter: Converter, table: Table, find_header: HeaderFinder) -> Grid:
    data = table_bytes(table.file, table.location)
    if not is_workbook(table.file):
        if table.sheet is not None:
            fail(f"{table.file.name} is no workbook, so it has no sheet '{table.sheet}'", table.location)
        return read_delimited(table.file, data, find_header)
    file, book = _last_workbook.get(converter, (None, None))
    if book is None or file != str(table.file) or book.data != data:
        book = Workbook(table.file, data)
        _last_workbook[converter] = str(table.file), book
    if table.sheet is not None:
        return book.sheet(table.sheet, table.location)
    grids = [book.sheet(name) for name in book.visible_names or book.names]
    scores = [find_header(grid.top())[1] for grid in grids]
    best = [grid for grid, score in zip(grids, scores, strict=True) if score == max(scores)]
    if not best:
        fail("this workbook has no sheet of cells", Location(str(table.file)))
    if len(best) > 1 and max(scores):
        names = ", ".join(f"'{grid.sheet}'" for grid in best)
        fail(
            f'several sheets of {table.file.name} fit {table.type} ({names}); choose with sheet = "..."', table.location
        )
    return best[0]


def _fail_without_header(converter: Converter, grid: Grid, struct: str) -> None:
    filled = [(row, column) for row, cells in enumerate(grid.top()) for column, cell in enumerate(cells) if cell != ""]
    names = converter.fields(struct)
    wanted = ", ".join(field.name for field in names.all[:8])
    if not filled:
        what = f"the sheet '{grid.sheet}'" if grid.sheet else "this table"
        fail(f"{what} is empty; it needs a header row with fields of {struct} ({wanted})", Location(grid.file))
    hint = names.hint(text_of(grid.cell(*filled[0])))
    fail(f"no row names a field of {struct} ({wanted}), so the table has no header{hint}", grid.locate(*filled[0])[0])


class Sheet:
    """A grid, with what its columns mean and which of its rows are objects."""

    def __init__(
        self,
        converter: Converter,
        table: Table,
        rules: TableRules,
        grid: Grid,
        header: int,
        report: Report,
        family: Sequence[str],
        allow_stale: bool,
    ) -> None:
        self._converter = converter
        self._table = table
        self._rules = rules
        self.header = header
        self._report = report
        self._names = header_names(grid.row(header), table.columns)
        dates = {fold(name) for name in table.dates}
        self.grid = grid.with_dates_as_text([at for at, name in enumerate(self._names) if fold(name) in dates])
        self.type_column = type_column = self._type_column()
        self.roots = roots = self._match_headers(family, allow_stale)
        grid = self.grid
        leaves = [leaf for root in roots.values() for leaf in root.leaves()]
        self._matched = matched = {leaf.column for leaf in leaves if leaf.column is not None}
        self._read = read = sorted(matched if type_column is None else {*matched, type_column})
        first = next(column for column, name in enumerate(self._names) if name)
        text_first = first not in read or any(self._takes_hash(leaf.type) for leaf in leaves if leaf.column == first)
        self.rows = rows = data_rows(grid, self.header, self._names, read, self._report, text_first=text_first)
        numbers = {leaf.column for leaf in leaves if leaf.column is not None and is_number(without_optional(leaf.type))}
        numerals = Numerals(grid.separator, lambda: (cells_at(grid.columns[one], rows).distinct for one in numbers))
        self.reader = CellReader(self._converter, numerals, from_text=grid.sheet is None)

    def batches(self) -> list[Batch]:
        grid, rows, roots, type_column = self.grid, self.rows, self.roots, self.type_column
        columns = {self._names[column]: column for column in self._read}
        batches = []
        for struct, positions in self._subtypes(type_column, rows).items():
            own = rows[positions]
            filler = Filler(self._converter, self.reader, grid, own)
            records = filler.records(struct, roots[struct])
            for column in sorted(self._matched - {*roots[struct].columns(), type_column}):
                name = self._names[column]
                fault = Fault((Written(name),), f"'{name}' is no field of {struct}, so this cell must be empty", True)
                for row in own[grid.filled(column, own)].tolist():
                    filler.faults.setdefault(row, []).append(fault)
            origin = GridOrigin(grid.locate, roots[struct], columns)
            batches.append(
                self._rules.batch(struct, records, numbers=positions + 1, rows=own, origin=origin, faults=filler.faults)
            )
        return batches

    def _type_column(self) -> int | None:
        if self._table.type_column is None:
            return None
        found = [column for column, name in enumerate(self._names) if self._rules.is_type_column(name)]
        if not found:
            message = f"no column is named '{self._table.type_column}', the table's type_column"
            fail(message + suggest(self._table.type_column, self._names), self.grid.locate(self.header, 0)[0])
        for column in found[1:]:
            self.grid.error(self._report, "an earlier column already gives the type", self.header, column)
        return found[0]

    def _match_headers(self, family: Sequence[str], allow_stale: bool) -> dict[str, Slot]:
        """A column is unknown only if no type in `family` has it."""
        roots = {struct: Slot(ir.StructType(struct)) for struct in family}
        for column, name in enumerate(self._names):
            if not name or self._rules.ignores(name) or self._rules.ignores(steps_of(name)[0]):
                continue
            errors = []
            for root in roots.values():
                try:
                    add_column(self._converter, root, name, column)
                except BadValueError as error:
                    errors.append(error)
            wrong = [error for error in errors if not isinstance(error, UnknownColumnError)]
            if wrong:
                self._report.error(f"column '{name}': {wrong[0]}", *self.grid.locate(self.header, column))
            elif len(errors) == len(roots) and not self._rules.is_type_column(name):
                advice = "" if "did you mean" in str(errors[0]) else "; to pass it over, list it under ignore"
                tell = self._report.warning if allow_stale else self._report.error
                tell(f"column '{name}': {errors[0]}{advice}", *self.grid.locate(self.header, column))
        for position, column in sorted({gap for root in roots.values() for gap in root.cut_at_gaps()}):
            message = f"column '{self._names[column]}': no column gives position {position}; they count from 0"
            self.grid.error(self._report, message, self.header, column)
        return roots

    def _takes_hash(self, type_: ir.Type) -> bool:
        """Whether a value of this type may start with `#`."""
        single = ir.innermost(type_)
        if isinstance(single, ir.PointerType):
            return not has_integer_key(self._converter.schema, single)
        return isinstance(single, ir.TextType | ir.FileType) or single == ir.VectorType(ir.Vector.COLOR)

    def _subtypes(self, column: int | None, rows: Integers) -> dict[str, Integers]:
        """The positions in `rows` of each struct."""
        if column is None:
            return {self._rules.struct: np.arange(len(rows))} if len(rows) else {}
        cells = cells_at(self.grid.columns[column], rows)
        codes: dict[str, list[int]] = {}
        problems = {}
        for code, cell in enumerate(cells.distinct):
            try:
                codes.setdefault(self._rules.subtype(text_of(cell).strip()), []).append(code)
            except BadValueError as error:
                problems[code] = f"{self._names[column]}: {error}"
        for position in np.flatnonzero(np.isin(cells.codes, list(problems))):
            self.grid.error(self._report, problems[cells.codes[position]], int(rows[position]), column)
        return {struct: np.flatnonzero(np.isin(cells.codes, own)) for struct, own in codes.items()}
