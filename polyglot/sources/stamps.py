"""Tells whether a file has changed without reading it."""

import os
import time
from array import array
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Report
from polyglot.sources.listing import list_object_files

UNKNOWN = 0
"""The stamp of a file that must be read again, whatever its next stamp is."""

_SECOND = 10**9


class Listing(Struct, frozen=True):
    """A project's object files, in order, with the stamps that they had before they were read."""

    names: list[str]
    stamps: array[int]
    diagnostics: Sequence[Diagnostic] = ()

    def changes_to(self, new: Listing) -> set[str]:
        """The files that were added or deleted, or may have changed."""
        if self.names == new.names:
            triples = zip(self.names, self.stamps, new.stamps, strict=True)
            return {name for name, before, now in triples if before != now or now == UNKNOWN}
        known = dict(zip(self.names, self.stamps, strict=True))
        pairs = zip(new.names, new.stamps, strict=True)
        return {name for name, now in pairs if known.pop(name, UNKNOWN) != now or now == UNKNOWN}.union(known)


def scan(folder: Path, tables: Collection[Path], *, stamped: bool = True) -> Listing:
    report = Report()
    names = list_object_files(folder, tables, report)
    prefix = f"{folder}/"
    stamps = stamps_of([prefix + name for name in names], time.time_ns()) if stamped else [UNKNOWN] * len(names)
    return Listing(names, array("q", stamps), report.diagnostics)


def stamps_of(files: Iterable[str], read_after: int) -> list[int]:
    """Hashes of size, times and identity, for files that are read after the time `read_after`.

    A file's times move in steps, so one that was written just before could change again and keep them. It gets
    `UNKNOWN`. Whole seconds betray a file system whose steps may be two seconds long.
    """
    fine, coarse = read_after - _SECOND // 10, read_after - 3 * _SECOND
    stamps = []
    for file in files:
        try:
            status = os.stat(file)  # noqa: PTH116 - making a Path takes longer than the call.
        except OSError, ValueError:
            stamps.append(UNKNOWN)
            continue
        modified, changed = status.st_mtime_ns, status.st_ctime_ns
        settled = fine if modified % _SECOND else coarse
        is_settled = modified < settled and changed < settled
        stamps.append(
            hash((status.st_size, modified, changed, status.st_ino, status.st_dev)) if is_settled else UNKNOWN
        )
    return stamps
