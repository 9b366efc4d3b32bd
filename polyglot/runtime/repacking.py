"""Links packages and converts them to a reader's schema, in one step. See docs/updates-format.md."""

from collections.abc import Buffer, Iterator, Sequence
from functools import cached_property

import numpy as np

from polyglot import ir
from polyglot.runtime.columns import NULL, Dataset, Import, Integers, Items, Objects, PathRun, Records, join, starts_of
from polyglot.runtime.converting import LEFT_OUT, Converter
from polyglot.runtime.datasets import object_paths, run_paths
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import Image
from polyglot.runtime.indexing import has_repeats, index_keys
from polyglot.runtime.matching import Matching
from polyglot.runtime.unpacking import unpack


class ConversionError(PackageError):
    """The package holds values that the reader's schema cannot."""

    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = list(dict.fromkeys(faults))
        more = f" (and {len(self.faults) - 1} more)" if len(self.faults) > 1 else ""
        super().__init__(Reason.SCHEMA, f"the package has another schema and cannot be converted: {faults[0]}{more}")


class _Input:
    def __init__(self, image: Image, schema: ir.Schema) -> None:
        self.dataset = unpack(image)
        self.matching = Matching(image.schema, schema)
        counts = [objects.records.count for objects in self.dataset.objects]
        self.firsts = starts_of(np.array([*counts, 0])).tolist()
        self.renumbered = np.full(self.firsts[-1] + len(self.dataset.imports) + 1, LEFT_OUT, np.int32)
        self.renumbered[-1] = NULL

    @cached_property
    def by_path(self) -> dict[str, int]:
        paths = [path for objects in self.dataset.objects for path in object_paths(self.matching.stored, objects)]
        return {path: number for number, path in enumerate(paths)}


def repack(images: Sequence[Image], schema: ir.Schema, *, link: bool = True) -> Dataset:
    """The checked packages, dependencies first, as one dataset of the schema. Without `link`, imports stay imports."""
    inputs = [_Input(image, schema) for image in images]
    sections = sorted(
        (schema.struct[becomes].id, order, position)
        for order, one in enumerate(inputs)
        for position, objects in enumerate(one.dataset.objects)
        if (becomes := one.matching.becomes[objects.struct])
    )
    counts = [inputs[order].dataset.objects[position].records.count for _, order, position in sections]
    struct_ids = np.repeat(np.array([id_ for id_, _, _ in sections], np.int32), counts)
    total = 0
    for (_, order, position), count in zip(sections, counts, strict=True):
        first = inputs[order].firsts[position]
        inputs[order].renumbered[first : first + count] = np.arange(total, total + count)
        total += count
    imports: list[Import] = []
    for one in inputs:
        if link:
            _resolve_imports(one, [other for other in inputs if other is not one], struct_ids)
            continue
        for slot, wanted in enumerate(one.dataset.imports, one.firsts[-1]):
            if becomes := one.matching.becomes[wanted.struct]:
                one.renumbered[slot] = total + len(imports)
                imports.append(Import(wanted.path, wanted.package, becomes))
    struct_ids = np.append(struct_ids, np.array([schema.struct[one.struct].id for one in imports], np.int32))

    if not sections and (unknown := [objects.struct for one in inputs for objects in one.dataset.objects]):
        raise ConversionError([f"{unknown[0]}: the reader knows the type of none of its objects"])
    faults: list[str] = []
    parts: dict[str, list[Objects]] = {}
    for id_, order, position in sections:
        one, name = inputs[order], schema.structs[id_].name
        objects = one.dataset.objects[position]
        converter = Converter(one.matching, one.renumbered, struct_ids, faults)
        records = converter.records(objects.struct, name, objects.records)
        parts.setdefault(name, []).append(Objects(name, records, list(_kept_paths(one.matching, objects, name))))
    if faults:
        raise ConversionError(faults)

    joined = [
        Objects(name, Records.join([part.records for part in same]), [one for part in same for one in part.paths])
        for name, same in parts.items()
    ]
    resources: dict[str, Buffer] = {}
    for one in inputs:
        for path, content in one.dataset.resources.items():
            if resources.setdefault(path, content) is not content and bytes(resources[path]) != bytes(content):
                faults.append(f"there are two different resources '{path}'")
    faults += _repeats(schema, joined)
    if faults and len(images) > 1:
        raise PackageError(Reason.DEPENDENCY, f"the packages cannot be linked: {faults[0]}")
    if faults:
        raise ConversionError(faults)
    return Dataset(joined, resources, imports)


def _resolve_imports(package: _Input, others: Sequence[_Input], struct_ids: Integers) -> None:
    schema = package.matching.wanted
    for slot, wanted in enumerate(package.dataset.imports, package.firsts[-1]):
        holder = next((other for other in others if wanted.path in other.by_path), None)
        if holder is None:
            raise PackageError(
                Reason.DEPENDENCY,
                f"the package needs '{wanted.path}' from the package '{wanted.package}', "
                "and none of the dependencies given has it",
            )
        if struct := package.matching.becomes[wanted.struct]:
            number = package.renumbered[slot] = holder.renumbered[holder.by_path[wanted.path]]
            if number == LEFT_OUT or not schema.is_a(schema.structs[struct_ids[number]].name, struct):
                raise PackageError(Reason.DEPENDENCY, f"'{wanted.path}' of '{wanted.package}' is no longer a {struct}")


def _kept_paths(matching: Matching, objects: Objects, wanted: str) -> Iterator[PathRun | Sequence[str]]:
    row = 0
    for stretch in objects.paths:
        if (
            isinstance(stretch, PathRun)
            and not stretch.first_number
            and not _key_stays(matching, objects.struct, wanted)
        ):
            yield run_paths(matching.stored, objects, stretch, row)
        else:
            yield stretch
        row += stretch.count if isinstance(stretch, PathRun) else len(stretch)


def _key_stays(matching: Matching, stored: str, wanted: str) -> bool:
    old_key, new_key = matching.stored.key_of(stored), matching.wanted.key_of(wanted)
    if not old_key or not new_key or len(new_key.fields) > 1:
        return False
    old, new = matching.fields(stored, wanted).get(new_key.fields[0]), matching.wanted.field(wanted, new_key.fields[0])
    if old is None or old.name != old_key.fields[0]:
        return False
    integers = all(isinstance(field.type, ir.ScalarType) and field.type.scalar.is_integer for field in (old, new))
    return integers or old.type == new.type == ir.STRING


def _repeats(schema: ir.Schema, all_objects: Sequence[Objects]) -> Iterator[str]:
    seen: set[str] = set()
    for stretch in (stretch for objects in all_objects for stretch in objects.paths):
        for path in () if isinstance(stretch, PathRun) else stretch:
            if path in seen:
                yield f"two objects have the path '{path}'"
                return
            seen.add(path)
    for index in schema.indexes:
        covered = [objects.records for objects in all_objects if schema.is_a(objects.struct, index.struct)]
        if index.kind is ir.IndexKind.INDEX or not covered:
            continue
        columns = [join([records.fields[name] for records in covered]) for name in index.fields]
        if schema.is_hashed(index) and isinstance(columns[0], Items):
            repeated = len(set(columns[0].tolist())) < len(columns[0])
        else:
            repeated = has_repeats(index_keys(schema, index, columns)[1])
        if repeated:
            yield f"{index.struct}.{', '.join(index.fields)}: two objects have the same value, which must be unique"
