"""A package as JSON, or as the same in Python values."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import msgspec

from polyglot.packing.contents import Contents, read_contents
from polyglot.packing.plain import Plain
from polyglot.runtime.opening import Source

_BLOCK_OBJECTS = 4096


def dump(
    package: Source, *, patches: Sequence[Source] = (), dependencies: Sequence[Source] = ()
) -> dict[str, dict[str, Any]]:
    """Each object's path to its `type` and `data`, in file order: what `polyglot dump` prints."""
    contents = read_contents(package, patches, dependencies)
    return dict(plain_objects(contents, Plain(contents)))


def dump_json(
    package: Source, *, patches: Sequence[Source] = (), dependencies: Sequence[Source] = ()
) -> Iterator[bytes]:
    """The same as UTF-8 text in pieces, one line for each object, so that grep and line diffs work on it."""
    contents = read_contents(package, patches, dependencies)
    encode = msgspec.json.Encoder().encode
    before = b"{\n"
    for block in batched(plain_objects(contents, Plain(contents, raw_json=True)), _BLOCK_OBJECTS, strict=False):
        lines = (b"  %b: %b" % (encode(path), msgspec.json.format(encode(value), indent=0)) for path, value in block)
        yield before + b",\n".join(lines)
        before = b",\n"
    yield b"\n}\n" if contents.dataset.objects else b"{}\n"


def plain_objects(contents: Contents, plain: Plain) -> Iterator[tuple[str, dict[str, Any]]]:
    for first, objects in contents.sections():
        name = plain.type_name(objects.struct)
        paths = contents.paths[first : first + objects.records.count]
        for path, data in zip(paths, plain.records(objects.struct, objects.records), strict=True):
            yield path, {"type": name, "data": data}
