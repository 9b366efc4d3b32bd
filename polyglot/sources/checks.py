"""The schema's checks on values, a column at a time."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from polyglot import ir
from polyglot.ir.limits import MAX_POOL_DEPTH
from polyglot.runtime.columns import NULL, Items, Lists, Numbers
from polyglot.sources.gathering import lengths
from polyglot.sources.graph import Finding, Graph
from polyglot.sources.keys import comparable
from polyglot.sources.labels import labels
from polyglot.sources.scalars import shown
from polyglot.sources.walking import Site

type _Failures = Iterator[tuple[int, str]]
"""Positions in a site's column, and what is wrong there."""

_MODEL_KEY = re.compile(r"[A-Za-z0-9_-]+")


def check_values(graph: Graph) -> list[Finding]:
    findings = []
    for store, site in graph.sites(graph.schema):
        for failed, message in failures_at(site):
            findings += graph.finding(store, site, failed, message)
    return findings + check_map_keys(graph)


def check_map_keys(graph: Graph) -> list[Finding]:
    findings = []
    for store, site in graph.sites(graph.schema):
        if isinstance(site.type, ir.MapType):
            for entries in site.children():
                for failed, message in _bad_keys(site, site.type):
                    findings += graph.finding(store, entries, failed, message)
    return findings


def failures_at(site: Site) -> _Failures:
    assert site.field is not None and site.parent is not None
    checks = site.field.checks
    # For `length` and `required`, an optional's item is the field's value as well.
    is_whole = site.is_field or (site.parent.is_field and isinstance(site.parent.type, ir.OptionalType))
    if checks.range:
        yield from _out_of_range(site, *checks.range)
    if checks.pattern is not None and isinstance(site.type, ir.TextType):
        matches = re.compile(checks.pattern).fullmatch
        for index, text in _failing(site, lambda text: not matches(text)):
            yield index, f"{shown(text)} does not match the pattern {checks.pattern}"
    if checks.length and is_whole and not isinstance(site.type, ir.OptionalType):
        yield from _wrong_length(site, *checks.length)
    if checks.required and is_whole:
        yield from ((index, "a value is required") for index in _empty(site))
    if _is_pool(site.type) and sum(_is_pool(outer.type) for outer in site.lineage()) == MAX_POOL_DEPTH + 1:
        for index in sorted(set(range(len(site.column))) - set(_empty(site))):
            yield index, f"arrays, maps and optional structs lie more than {MAX_POOL_DEPTH} deep here"


def _is_pool(type_: ir.Type) -> bool:
    return isinstance(type_, ir.ArrayType | ir.MapType | ir.CurveType | ir.BigIntType) or (
        isinstance(type_, ir.OptionalType) and type_.boxed
    )


def _failing(site: Site, fails: Callable[[Any], bool]) -> Iterator[tuple[int, Any]]:
    column = site.column
    assert isinstance(column, Items)
    if wrong := set(filter(fails, set(column.distinct))):
        yield from ((index, value) for index, value in enumerate(column.tolist()) if value in wrong)


def _out_of_range(site: Site, low: Any, high: Any) -> _Failures:
    if isinstance(site.type, ir.BigIntType):
        for index, value in _failing(site, lambda value: not low <= value <= high):
            yield index, f"{shown(value)} is outside the range {low} to {high}"
    elif isinstance(site.type, ir.ScalarType | ir.VectorType) and isinstance(site.column, Numbers):
        values = site.column.values.reshape(len(site.column), -1)
        outside = ~((values >= low) & (values <= high))
        element = ir.ScalarType(site.schema.scalar_of(site.type))
        for index in np.flatnonzero(outside.any(axis=1)).tolist():
            numbers = np.array([values[index][outside[index]][0], low, high], values.dtype)
            yield index, "{} is outside the range {} to {}".format(*labels(site.schema, element, Numbers(numbers)))


def _wrong_length(site: Site, low: int, high: int) -> _Failures:
    column = site.column
    if isinstance(column, Lists):
        counts, unit = column.counts, "elements"
    elif isinstance(column, Items) and isinstance(site.type, ir.TextType):
        counts, unit = lengths(column.distinct)[column.codes], "characters"
    else:
        return
    for index in np.flatnonzero((counts < low) | (counts > high)).tolist():
        yield index, f"its length is {counts[index]}, outside the allowed {low} to {high} {unit}"


def _empty(site: Site) -> list[int]:
    """Null, absent, or without characters or elements."""
    column = site.column
    if isinstance(column, Lists):
        return [*np.flatnonzero(column.counts == 0).tolist()]
    if isinstance(site.type, ir.PointerType) and isinstance(column, Numbers):
        return [*np.flatnonzero(column.values == NULL).tolist()]
    if isinstance(site.type, ir.TextType | ir.FileType):
        nothing = site.schema.zero(site.type) or ""
        return [index for index, _ in _failing(site, lambda text: text == nothing)]
    return []


def _bad_keys(site: Site, type_: ir.MapType) -> _Failures:
    """Positions are those of the maps' entries."""
    if isinstance(type_.key, ir.EnumType) or type_.key == ir.TextType(ir.Text.NAME):
        seen = set()
        for index, entry in enumerate(zip(site.holders.tolist(), comparable(type_.key, site.keys), strict=True)):
            if entry in seen:
                yield index, "this key is given twice, in two spellings"
            seen.add(entry)
    owner = next(outer.type for outer in site.lineage() if isinstance(outer.type, ir.StructType))
    if isinstance(site.keys, Items) and site.schema.struct[owner.name].model:
        for index, key in enumerate(site.keys.tolist()):
            if not _MODEL_KEY.fullmatch(key):
                yield index, "a key in a model's map holds only A-Z, a-z, 0-9, _ and -"
