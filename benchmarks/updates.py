"""What the rows on patches and conversion start from."""

from pathlib import Path

from msgspec.structs import replace

import polyglot
from benchmarks.cache import cached
from benchmarks.workload import Workload
from polyglot import ir
from polyglot.conformance.updates import altered_copy
from polyglot.runtime.image import read_image
from polyglot.runtime.repacking import repack
from polyglot.runtime.writer import write_package

_OTHER_WIDTH = {"i8": "i16", "i16": "i32", "i32": "i64", "u8": "u16", "u16": "u32", "u32": "u64"}


def update_inputs(workload: Workload) -> Path:
    """A folder of files that each lead to the workload's objects.

    | File | Holds |
    | --- | --- |
    | old.pkg | the package with one more object, at the top of its largest table |
    | small.patch | what turns that into the package |
    | older-schema.pkg | the same objects, in a schema in which every struct is different |
    """

    def make(folder: Path) -> None:
        image = read_image(workload.package.read_bytes())
        old = altered_copy(image)
        (folder / "old.pkg").write_bytes(old)
        polyglot.patch(old, image.data, folder / "small.patch")
        older = ir.lay_out(image.schema.enums, map(_older, image.schema.structs), image.schema.groups)
        (folder / "older-schema.pkg").write_bytes(write_package(older, repack([image], older)))

    return cached(f"updates/{workload.name}", [workload.package, Path(__file__)], make)


def _older(struct: ir.StructDef) -> ir.StructDef:
    """It has a field that is gone since. Of its integers outside indexes, one has another width and one is missing."""
    indexed = {name for index in struct.indexes for name in index.fields}
    integers = [one for one in struct.fields if str(one.type) in _OTHER_WIDTH and one.name not in indexed]
    fields = [ir.Field(name=f"RetiredFrom{struct.name}", type=ir.BYTE)]
    for field in struct.fields:
        if field in integers[:1]:
            fields.append(replace(field, type=ir.ScalarType(ir.Scalar(_OTHER_WIDTH[str(field.type)]))))
        elif field not in integers[-1:]:
            fields.append(field)
    return replace(struct, fields=tuple(fields))
