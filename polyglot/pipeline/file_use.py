"""Notices the files that users' code reads by itself, so that the cache never hides a change to one."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

_LOOKS = frozenset(["open", "os.listdir", "os.scandir", "sqlite3.connect"])
_MAKES = frozenset(["tempfile.mkdtemp", "tempfile.mkstemp"])
_DEVICES = ("/dev", "/proc", "/sys")


class FileUse:
    def __init__(self) -> None:
        self.read: dict[Path, None] = {}
        self.made: set[Path] = set()

    def inputs(self) -> list[Path]:
        """The files and folders that were read, or tried, without the code's own scratch files and the libraries."""
        ignored = self.made | _libraries()
        return [path for path in self.read if path not in ignored and ignored.isdisjoint(path.parents)]


_current: ContextVar[FileUse | None] = ContextVar("file_use", default=None)


@contextmanager
def noticing() -> Iterator[FileUse]:
    _listen()
    with _current.set(use := FileUse()):
        yield use


@contextmanager
def unnoticed() -> Iterator[None]:
    """For the builder's own work, when users' code calls it."""
    with _current.set(None):
        yield


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not (event in _LOOKS or event in _MAKES) or (use := _current.get()) is None:
        return
    if isinstance(arguments[0], int) or sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        return
    path = Path(os.fsdecode(arguments[0] or ".")).absolute()
    if event in _MAKES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)):
        use.made.add(path)
    else:
        use.read[path] = None


@cache
def _libraries() -> frozenset[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *_DEVICES]
    return frozenset(map(Path, folders))
