"""Finds every `loctext` value, with a context that says where it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from polyglot import ir
from polyglot.runtime.columns import Dataset, Items, Objects
from polyglot.runtime.datasets import object_paths
from polyglot.sources.batches import describe
from polyglot.sources.walking import Site, rewrite

LOCTEXT = ir.TextType(ir.Text.LOCTEXT)
_NUMBER = re.compile(r"(?<=/)[0-9]+(?=[:#])|(?<=\[)[0-9]+(?=\])")


class Unit(Struct, frozen=True, order=True, gc=False):
    """One text to translate."""

    context: str
    """The object's path and the field's, such as `items/sword:Hints[0]`."""
    source: str

    def wherever(self) -> Unit:
        """The same for a text that only moved to another numbered row, or to another place in its array."""
        return Unit(_NUMBER.sub("", self.context), self.source)


def units_at(site: Site, paths: Sequence[str]) -> Iterator[Unit]:
    """One for each value of a `loctext` site, empty or not. `paths` are those of the site's objects."""
    assert isinstance(site.column, Items)
    for at, (owner, text) in enumerate(zip(site.owners.tolist(), site.column.tolist(), strict=True)):
        yield Unit(f"{paths[owner]}:{describe(site.path(at))}", text)


def units_of(schema: ir.Schema, dataset: Dataset) -> list[Unit]:
    found: list[Unit] = []

    def note(unit: Unit) -> str:
        found.append(unit)
        return unit.source

    rewrite_texts(schema, dataset, note)
    return found


def rewrite_texts(schema: ir.Schema, dataset: Dataset, change: Callable[[Unit], str]) -> Dataset:
    """Replaces each `loctext` that is not empty."""

    def rewritten(objects: Objects) -> Objects:
        paths = cache(partial(object_paths, schema, objects))

        def changed(site: Site) -> Items:
            return Items.of([unit.source and change(unit) for unit in units_at(site, paths())])

        records = rewrite(schema, objects.struct, objects.records, lambda type_: type_ == LOCTEXT, changed)
        return replace(objects, records=records)

    return replace(dataset, objects=list(map(rewritten, dataset.objects)))
