"""Holds the readers to patches, and to packages that were released earlier."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from polyglot import ir
from polyglot.conformance.comparison import Comparison, compare
from polyglot.conformance.readings import Readings, dataset_readings
from polyglot.conformance.report import Outcome
from polyglot.conformance.witness import Find, Load, Witness
from polyglot.packing.contents import open_unlinked
from polyglot.packing.patches import make_patch
from polyglot.runtime.columns import NULL, Objects
from polyglot.runtime.converting import Converter
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import Image, read_image
from polyglot.runtime.matching import Matching
from polyglot.runtime.opening import open_image
from polyglot.runtime.unpacking import unpack
from polyglot.runtime.writer import write_package

_EXTRA_PATH = "polyglot/an object that the patch removes"


def altered_copy(image: Image) -> bytearray:
    """A base for a small patch: the first object of the largest section is there twice, so that most others move."""
    schema, dataset = image.schema, unpack(image)
    counts = [objects.records.count for objects in dataset.objects]
    largest = counts.index(max(counts))
    numbers = np.arange(sum(counts) + len(dataset.imports), dtype=np.int32)
    renumbered = np.append(numbers + (numbers >= sum(counts[:largest])), np.int32(NULL))
    counts[largest] += 1
    ids = [schema.struct[one.struct].id for one in dataset.objects] + [
        schema.struct[one.struct].id for one in dataset.imports
    ]
    converter = Converter(Matching(schema, schema), renumbered, np.repeat(ids, counts + [1] * len(dataset.imports)), [])
    moved = [replace(one, records=converter.records(one.struct, one.struct, one.records)) for one in dataset.objects]
    grown = moved[largest]
    rows = np.arange(-1, grown.records.count).clip(0)
    moved[largest] = Objects(grown.struct, grown.records.take(rows), [[_EXTRA_PATH], *grown.paths])
    return write_package(schema, replace(dataset, objects=moved))


def patch_round_trip(schema: ir.Schema, witnesses: Sequence[Witness], load: Load, outcome: Outcome) -> None:
    """A reader accepts a patch only if the result has the package's checksum, so no field is read again."""
    image = read_image(load.package.read_bytes())
    if not (sections := [one for struct in schema.structs if not struct.base for one in image.objects(struct.name)]):
        return
    altered = load.package.with_suffix(".altered.pkg")
    altered.write_bytes(content := altered_copy(image))
    patched = _patched(read_image(content), altered, image, load)
    comparison = Comparison(schema, witnesses, patched, {})
    comparison.outcome = outcome
    name = patched.patches[0].name
    comparison.judge(name, patched, "ok")
    comparison.ask([(Find(schema.structs[max(sections, key=lambda one: one.count).id].name, _EXTRA_PATH), None)])
    comparison.judge(f"{name} on another base", replace(patched, package=load.package), Reason.PATCH)
    outcome.notes.append("patch: an altered copy was patched back to this package")


def examine_released(
    schema: ir.Schema, witnesses: Sequence[Witness], released: Path, load: Load, expected: Readings, seed: int
) -> Iterator[Outcome]:
    """`load` and `expected` are of today's package, which `released` is an earlier build of."""
    old, today = open_unlinked(released), read_image(load.package.read_bytes())
    unpatched = replace(load, package=released.absolute())
    try:
        converted = open_image(released, schema=schema, dependencies=load.dependencies)
    except PackageError as error:
        comparison = Comparison(schema, witnesses, unpatched, {})
        comparison.judge(released.name, unpatched, error.reason)
        outcome = comparison.outcome
        outcome.notes.append(f"every reader must refuse it: {error.message}")
    else:
        outcome = compare(schema, witnesses, unpatched, dataset_readings(schema, unpack(converted)), seed)
    yield replace(outcome, package=f"{released}, as released")
    if old.schema.groups == schema.groups:
        outcome = compare(schema, witnesses, _patched(old, unpatched.package, today, load), expected, seed)
        yield replace(outcome, package=f"{released}, patched")


def _patched(old: Image, file: Path, today: Image, load: Load) -> Load:
    patch = load.package.with_suffix(f".{old.checksum:016x}.patch")
    patch.write_bytes(make_patch(old, today))
    return replace(load, package=file, patches=[patch])
