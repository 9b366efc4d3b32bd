"""What a `[[tables]]` entry means, whatever the file's format: its type, its rows' paths, and what it passes over."""

import re
from collections.abc import Mapping, Sequence
from typing import NoReturn

from polyglot import ir
from polyglot.diagnostics import fail, suggest
from polyglot.project.settings import Table
from polyglot.runtime.columns import Column, Integers, Items, Numbers, Records
from polyglot.sources.batches import Batch, Fault, KeyedPaths, NumberedPaths, Origin, Paths
from polyglot.sources.labels import labels
from polyglot.sources.names import fold
from polyglot.sources.scalars import BadValueError
from polyglot.sources.values import Converter

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class TableRules:
    """Raises `InputError` if the entry does not fit the schema. `name` is the sheet's, or the file's stem."""

    def __init__(self, converter: Converter, table: Table, name: str) -> None:
        self._converter = converter
        self._schema = converter.schema
        self._table = table
        self._ignored = {fold(word) for word in table.ignore}
        try:
            self.struct = converter.struct_named(table.type)
        except BadValueError as error:
            self._fail(str(error))
        key = self._schema.key_of(self.struct)
        self._key = [self._schema.field(self.struct, field) for field in key.fields] if key else []
        # Texts alternate with what fills the gaps between them: a field, or None for the row's number.
        self._texts: list[str]
        self._gaps: list[ir.Field | None]
        if table.path is None:
            usable = self._key and not any(self._objection(field) for field in self._key)
            self._gaps = [*self._key] if usable else [None]
            self._texts = [f"{name}/", *["/"] * (len(self._gaps) - 1), ""]
        else:
            pieces = _PLACEHOLDER.split(table.path)
            self._texts, self._gaps = pieces[::2], [self._gap(word.strip()) for word in pieces[1::2]]
            if any(brace in text for text in self._texts for brace in "{}"):
                self._fail(f"the path '{table.path}' has a brace without its partner")

    def ignores(self, name: str) -> bool:
        """Whether a column or key is passed over."""
        return name.startswith("#") or fold(name) in self._ignored

    def is_type_column(self, name: str) -> bool:
        return self._table.type_column is not None and fold(name) == fold(self._table.type_column)

    def subtype(self, name: str) -> str:
        """The struct that a row's type column names; the table's own if it is empty. Raises `BadValueError`."""
        return self._converter.struct_named(name, self.struct) if name else self.struct

    def batch(
        self,
        struct: str,
        records: Records,
        *,
        numbers: Integers,
        rows: Integers,
        origin: Origin,
        faults: Mapping[int, Sequence[Fault]],
    ) -> Batch:
        """`numbers` are what `{row}` stands for: they count the table's objects from 1. `rows` are for `origin`."""
        return Batch(
            struct=struct,
            records=records,
            paths=self._paths(records, numbers) if len(records) else [],
            rows=rows,
            origin=origin,
            faults=faults,
            groups=frozenset([self._table.group] if self._table.group else []),
        )

    def _paths(self, records: Records, numbers: Integers) -> Paths:
        if len(self._gaps) == 1 and not self._texts[1]:
            if (field := self._gaps[0]) is None:
                return NumberedPaths(self._texts[0], numbers)
            keys = records.fields[field.name]
            is_integer = isinstance(field.type, ir.ScalarType) and field.type.scalar.is_integer
            if self._key == [field] and (is_integer or field.type == ir.STRING) and isinstance(keys, Items | Numbers):
                return KeyedPaths(self._texts[0], keys)
        paths = [self._texts[0]] * len(records)
        for field, text in zip(self._gaps, self._texts[1:], strict=True):
            column: Column = records.fields[field.name] if field else Numbers(numbers)
            words = labels(self._schema, field.type if field else ir.ScalarType(ir.Scalar.I64), column)
            paths = [f"{path}{word}{text}" for path, word in zip(paths, words, strict=True)]
        return paths

    def _gap(self, word: str) -> ir.Field | None:
        if word == "row":
            return None
        fields = self._converter.fields(self.struct)
        if (field := fields.find(word)) is None:
            hint = suggest(word, ["row", *(field.name for field in fields.all)])
            self._fail(f"the path uses '{{{word}}}', which is no field of {self.struct}{hint}")
        if objection := self._objection(field):
            self._fail(f"the path cannot use '{field.name}': {objection}")
        return field

    def _objection(self, field: ir.Field) -> str | None:
        """Why a field's value cannot be part of a path."""
        single = field.type.item if isinstance(field.type, ir.OptionalType) else field.type
        if not ir.types.can_be_indexed(single) and not isinstance(single, ir.BigIntType):
            return f"it is a {field.type}, not a single number, name or text"
        groups = {field.group}
        for name in ir.declared_names(single):
            declarations = [self._schema.enum[name]] if name in self._schema.enum else self._schema.lineage(name)
            groups |= {declaration.group for declaration in declarations}
        groups -= {None, self._table.group, *(struct.group for struct in self._schema.lineage(self.struct))}
        if groups:
            return f"it belongs to the group '{min(map(str, groups))}', and paths are in every package"
        return None

    def _fail(self, message: str) -> NoReturn:
        fail(f"the table {self._table.file.name}: {message}", self._table.location)
