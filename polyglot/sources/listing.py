"""Finds object files, and reads source files within a limit of size."""

import errno
import os
from codecs import BOM_UTF8
from collections.abc import Collection
from pathlib import Path

from polyglot.diagnostics import Location, Report
from polyglot.unsaved import unsaved_content, unsaved_within

SUFFIX = ".json"

_PASSED_OVER = (".", "~$")
_NEAR_MISSES = (".jsonc", ".json5", ".json.txt")
_FIRST_READ = 1 << 15
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def list_object_files(folder: Path, tables: Collection[Path], report: Report) -> list[str]:
    """The names of the object files, from `folder` and with forward slashes, in order.

    Names that start with a dot or `~$` are left by editors and file systems, and are passed over. So are tables.
    """
    names: list[str] = []
    pending: list[tuple[str, tuple[Path, ...]]] = [("", ())] if folder.exists() else []
    while pending:
        prefix, above = pending.pop()
        # A link may lead back to a folder above it.
        if (real := (folder / prefix).resolve()) in above:
            continue
        skipped = {table.name for table in tables if table.parent.resolve() == real}
        try:
            with os.scandir(folder / prefix) as entries:
                for entry in entries:
                    name = entry.name
                    if name.startswith(_PASSED_OVER) or name in skipped:
                        continue
                    if entry.is_dir():
                        pending.append((f"{prefix}{name}/", (*above, real)))
                    elif name[-5:].lower() == SUFFIX and (entry.is_file() or not Path(entry).exists()):
                        names.append(prefix + name)
                    elif name.lower().endswith(_NEAR_MISSES):
                        report.warning("this file is not read; an object file ends in .json", Location(entry.path))
        except OSError as error:
            report.error(f"cannot read this folder: {error.strerror}", Location(str(folder / prefix)))
    if unsaved := unsaved_within(folder):
        added = (name for name, present in unsaved.items() if present and is_object_name(folder, name, tables))
        names = [*(name for name in names if name not in unsaved), *added]
    return sorted(names)


def is_object_name(folder: Path, name: str, tables: Collection[Path]) -> bool:
    """Whether `list_object_files` would list a file of this name."""
    file = folder / name
    return (
        name[-5:].lower() == SUFFIX
        and not any(step.startswith(_PASSED_OVER) for step in name.split("/"))
        and not any(table.name == file.name and table.parent.resolve() == file.parent.resolve() for table in tables)
    )


def is_present(file: Path) -> bool:
    """Whether `list_object_files` would find it. A link that leads nowhere counts, so that it is reported."""
    try:
        return unsaved_content(file) is not None or file.is_file() or (file.is_symlink() and not file.exists())
    except OSError:
        return False


def read_bytes(file: str, limit: int) -> bytes:
    """Raises `OSError`. A small file takes three system calls, where `open` needs seven."""
    if (content := unsaved_content(file)) is not None:
        return content
    descriptor = os.open(file, _FLAGS)
    try:
        data = os.read(descriptor, _FIRST_READ)
        if len(data) < _FIRST_READ:
            return data
        _size_within(descriptor, limit)
        with os.fdopen(descriptor, "rb", buffering=0, closefd=False) as stream:
            stream.seek(0)
            return stream.readall()
    finally:
        os.close(descriptor)


def open_large(path: Path, limit: int) -> bytes | LargeFile:
    """Either can be sliced. Raises `OSError`."""
    content = unsaved_content(path)
    return LargeFile(path, limit) if content is None else content.removeprefix(BOM_UTF8)


class LargeFile:
    """A file without its byte order mark, of which each slice is read when it is asked for. Raises `OSError`."""

    def __init__(self, path: Path, limit: int) -> None:
        self._path = path
        self._stamp = self._now()
        with path.open("rb") as stream:
            self._start = len(BOM_UTF8) if stream.read(len(BOM_UTF8)) == BOM_UTF8 else 0
            self._size = _size_within(stream.fileno(), limit) - self._start

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, end, _ = part.indices(self._size)
        # Opened each time, since forked processes would share a position in it.
        with self._path.open("rb") as stream:
            stream.seek(self._start + start)
            data = stream.read(end - start)
        if self._now() != self._stamp:
            raise OSError(errno.EAGAIN, "it changed while it was being read", str(self._path))
        return data

    def _now(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns


def _size_within(descriptor: int, limit: int) -> int:
    if (size := os.fstat(descriptor).st_size) > limit:
        raise OSError(errno.EFBIG, f"it is larger than the limit of {limit >> 20} MiB")
    return size
