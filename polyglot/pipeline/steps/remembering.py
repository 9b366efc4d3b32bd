"""Keeps the results of steps, under a hash of their code and their object, with a record of all else that they read."""

import sys
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polyglot import ir
from polyglot.pipeline.cache import Cache, builder_version, digest
from polyglot.pipeline.steps.jobs import Job, Result
from polyglot.pipeline.steps.library import Library
from polyglot.pipeline.steps.running import Runner

_MOST_VARIANTS = 6
"""Results for one object that differ in what else they read, such as the configuration."""


class Memory:
    """An entry lists results, newest first. In it, a resource's bytes are replaced by their key."""

    def __init__(self, store: Cache, runner: Runner, library: Library) -> None:
        self._store = store
        self._library = library
        common = digest(builder_version(), ir.encode_schema(runner.code.schema), *_installed())
        self._code_key = cache(
            lambda struct: digest(
                common, *(f"{one.name} {runner.code.version_of(one.location.file)}" for one in runner.steps_of(struct))
            )
        )

    def recall(self, struct: str, job: Job) -> Result | None:
        for result in self._variants(self._key(struct, job)):
            if all(self._library.digest(job.path, read.kind, read.name) == read.digest for read in result.reads):
                resources = {name: self._store.load(key) for name, key in result.resources.items()}
                if None not in resources.values():
                    return replace(result, resources={name: bytes(data or b"") for name, data in resources.items()})
        return None

    def keep(self, struct: str, job: Job, result: Result) -> None:
        key = self._key(struct, job)
        stored = replace(result, resources={name: self._store.add(data) for name, data in result.resources.items()})
        others = [other for other in self._variants(key) if other.reads != result.reads]
        self._store.store(key, msgspec.msgpack.encode([stored, *others][:_MOST_VARIANTS]))

    def _key(self, struct: str, job: Job) -> bytes:
        return digest(self._code_key(struct), job.path, job.content)

    def _variants(self, key: bytes) -> list[Result]:
        try:
            return msgspec.msgpack.decode(self._store.load(key) or b"", type=list[Result])
        except msgspec.DecodeError:
            return []


def _installed() -> list[str]:
    """The name and version of each installed library, since a step may use any of them."""
    return sorted({entry.name for folder in sys.path if folder for entry in Path(folder).glob("*.dist-info")})
