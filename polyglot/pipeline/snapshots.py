"""Carries a project's object files, as columns, from one process to the next, with what the last build made of them."""

from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Diagnostic
from polyglot.pipeline.cache import Cache, builder_version, digest
from polyglot.pipeline.inputs import Inputs
from polyglot.pipeline.options import Options
from polyglot.pipeline.results import BuildResult, Reliance, Unpacked
from polyglot.project.settings import PackageSpec, Project
from polyglot.sources.edits import Retuned
from polyglot.sources.locating import aliases_of
from polyglot.sources.shares import ObjectFiles, Share
from polyglot.sources.stamps import UNKNOWN, Listing, stamps_of
from polyglot.sources.storing import HasFaultsError, decode_batches, encode_batches
from polyglot.sources.values import Converter
from polyglot.unsaved import absolute

FEWEST_FILES = 300
"""A project with fewer is read faster than it is kept."""


class LastBuild(Struct, frozen=True):
    """Its packages are not kept twice: they are the output files, for as long as those have their hashes."""

    settings: str
    packages: dict[str, tuple[str, bytes]]
    specs: dict[str, PackageSpec | None]
    depends: dict[str, tuple[str, ...]]
    warnings: tuple[Diagnostic, ...]
    stamps: dict[str, int]
    """Of the other files that it relied on."""


class _Record(Struct, frozen=True):
    names: bytes
    stamps: bytes
    bounds: list[bytes]
    keys: list[bytes]
    """Of each share. Empty for one that is not stored."""
    last: LastBuild | None


class _StoredShare:
    def __init__(self, snapshot: Snapshot, key: bytes) -> None:
        self.key = key
        self._snapshot = snapshot

    def __call__(self) -> Share | None:
        return self._snapshot.fetch(self.key)


class Snapshot:
    """Files are known by their stamps, which hold only in one checkout, so the key has the folder's name."""

    def __init__(self, cache: Cache, project: Project, converter: Converter) -> None:
        self._cache = cache
        self._project = project
        self._converter = converter
        self._key = digest(builder_version(), absolute(project.objects), repr(converter.schema))
        self._fetched: list[tuple[Share, bytes]] = []
        self._record: _Record | None = None
        with suppress(msgspec.DecodeError):
            self._record = msgspec.msgpack.decode(cache.load(self._key) or b"", type=_Record)

    def files(self) -> ObjectFiles | None:
        """As they were then."""
        if (record := self._record) is None:
            return None
        listing = Listing(_decoded(record.names).split("\0"), array("q", record.stamps))
        pairs = zip(record.bounds, record.keys, strict=True)
        stored = [(_decoded(bound), _StoredShare(self, key) if key else None) for bound, key in pairs]
        return ObjectFiles(self._converter, self._project.objects, listing, stored)

    def fetch(self, key: bytes) -> Share | None:
        if (data := self._cache.load(key)) is None:
            return None
        share = Share(decode_batches(data, self._project.objects, aliases_of(self._converter.schema)))
        self._fetched.append((share, key))
        return share

    def store_shares(self, files: ObjectFiles) -> list[bytes]:
        known, keys = {id(share): key for share, key in self._fetched}, []
        for share in files.shares:
            key = share.key if isinstance(share, _StoredShare) else known.get(id(share), b"")
            if not key and isinstance(share, Share) and not share.unreadable:
                with suppress(HasFaultsError):
                    key = self._cache.add(encode_batches(share.batches))
            keys.append(key)
        self._cache.tidy()
        return keys

    def save(self, files: ObjectFiles, keys: list[bytes], last: LastBuild | None) -> None:
        listing = files.listing
        names, bounds = _encoded("\0".join(listing.names)), list(map(_encoded, files.bounds))
        # A name that is not UTF-8 cannot be written in `last`.
        with suppress(UnicodeEncodeError):
            record = _Record(names, listing.stamps.tobytes(), bounds, keys, last)
            self._cache.store(self._key, msgspec.msgpack.encode(record))
        self._cache.tidy()

    def revive(
        self, inputs: Inputs, options: Options, objects: Mapping[str, Retuned], started: int
    ) -> tuple[BuildResult, Reliance] | None:
        """The last build with these objects' new numbers, if nothing else that it relied on has changed."""
        last = self._record and self._record.last
        if not last or last.settings != _settings(inputs, options):
            return None
        reliance = Reliance(files=set(last.stamps))
        stamps = stamps_of(last.stamps, started)
        if UNKNOWN in stamps or stamps != list(last.stamps.values()):
            return None
        buffers = {name: _read_if_unchanged(*kept) for name, kept in last.packages.items()}
        if not (all(buffers.values()) and reliance.allows(objects, last.warnings, self._project.objects)):
            return None
        schema = ir.select(self._converter.schema, options.groups)
        result = BuildResult(
            buffers=buffers,
            warnings=last.warnings,
            schema=schema,
            datasets=Unpacked(buffers, schema),
            specs=last.specs,
            depends=last.depends,
        )
        return result.retuned(objects), reliance


def last_build(
    inputs: Inputs,
    options: Options,
    result: BuildResult,
    outputs: Mapping[str, Path],
    files: Sequence[str],
    started: int,
) -> LastBuild | None:
    """None where it could not be revived: plugins may have changed, and only running them tells what they read."""
    if inputs.project.plugins:
        return None
    return LastBuild(
        _settings(inputs, options),
        {name: (absolute(file), digest(result.buffers[name])) for name, file in outputs.items()},
        dict(result.specs),
        dict(result.depends),
        result.warnings,
        dict(zip(files, stamps_of(files, started), strict=True)),
    )


def _settings(inputs: Inputs, options: Options) -> str:
    return digest(repr(inputs.project), repr(inputs.warnings), options.summary).hex()


def _read_if_unchanged(file: str, expected: bytes) -> bytearray:
    try:
        data = bytearray(Path(file).read_bytes())
    except OSError:
        return bytearray()
    return data if digest(data) == expected else bytearray()


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def _decoded(name: bytes) -> str:
    return name.decode(errors="surrogatepass")
