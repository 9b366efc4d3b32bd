"""From files or bytes to a checked package in the reader's schema: patched, linked and converted as needed."""

import mmap
import os
from collections.abc import Buffer, Iterable
from pathlib import Path

from msgspec.structs import replace

from polyglot import ir
from polyglot.ir.limits import MAX_PACKAGE_SIZE
from polyglot.runtime.container import Kind
from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import Image, KnownSchema, read_image
from polyglot.runtime.verify import verify
lazy from polyglot.runtime.patching import apply_patch
lazy from polyglot.runtime.repacking import repack
lazy from polyglot.runtime.writer import write_package

type Source = str | os.PathLike[str] | Buffer


def open_image(
    source: Source,
    *,
    schema: ir.Schema | None = None,
    encoded_schema: bytes | None = None,
    patches: Iterable[Source] = (),
    dependencies: Iterable[Source] = (),
    trusted: bool = False,
) -> Image:
    """With no `schema`, the package keeps its own. `schema` needs its defaults."""
    known = KnownSchema(encoded_schema or ir.encode_schema(schema), schema) if schema else None
    image = open_stored(source, patches, known=known, groups=schema.groups if schema else None, trusted=trusted)
    linked = [open_stored(one, known=known, groups=image.schema.groups, trusted=trusted) for one in dependencies]
    images = list({one.checksum: one for one in (*linked, image)}.values())
    if known is None:
        # Without a reader's defaults, no other schema can be converted to this one.
        if any(one.encoded_schema != image.encoded_schema for one in linked):
            raise PackageError(Reason.SCHEMA, "the package and its dependencies were built from different schemas")
        known = KnownSchema(image.encoded_schema, image.schema)
    if len(images) == 1 and known.encoded == image.encoded_schema and not image.section(Kind.IMPORTS):
        return image
    repacked = read_image(write_package(known.schema, repack(images, known.schema)), known=known, trusted=True)
    return replace(repacked, stored_checksum=image.checksum)


def open_stored(
    source: Source,
    patches: Iterable[Source] = (),
    *,
    known: KnownSchema | None = None,
    groups: Iterable[str] | None = None,
    trusted: bool = False,
) -> Image:
    """The checked package as it was built, patches applied: in its own schema, and with its imports unresolved."""
    image = read_image(load(source, mapped=trusted), known=known, groups=groups, trusted=trusted)
    if not trusted:
        verify(image)
    for patch in patches:
        image = apply_patch(image, load(patch), known)
    return image


def load(source: Source, *, mapped: bool = False) -> Buffer:
    """Bytes that nobody else can change; with `mapped`, the file's or the caller's own memory."""
    if not isinstance(source, str | os.PathLike):
        return source if mapped or isinstance(source, bytes) else bytes(source)
    try:
        with Path(source).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_PACKAGE_SIZE:
                raise PackageError(Reason.SIZE, f"the file has {size} bytes, over the limit of {MAX_PACKAGE_SIZE}")
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped and size else file.read(size)
    except OSError as error:
        raise PackageError(Reason.IO, f"cannot read {os.fspath(source)}: {error.strerror}") from None
