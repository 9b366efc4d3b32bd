"""Writes output so that a crash or a full disk never leaves half a file."""

import os
import sys
import time
from collections.abc import Buffer, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
lazy import fcntl

lazy import platformdirs

from polyglot.diagnostics import Location, fail

_LOCK_PAUSE = 0.001
_LOCK_TRIES = 30_000
"""The wait has an end, since the lock may be that of a script which runs this program."""


def write_files(contents: Mapping[Path, Buffer], *, durable: bool = True) -> list[Path]:
    """Replaces the files whose content differs, and returns them.

    Every file is staged beside its target before the first is moved into place, so a failure changes none.
    Writers of one folder take turns, so its files end as one of them meant.
    `durable` also waits for the disk, which output that can be made again cheaply may skip.
    """
    if not contents:
        return []
    with _turn_at(contents) as mark:
        return _replace(contents, mark, durable)


def _replace(contents: Mapping[Path, Buffer], mark: str, durable: bool) -> list[Path]:
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            temporary = path.parent / f".{path.name}.{mark}.tmp"
            _discard(temporary)
            if has_content(path, content):
                continue
            if path.is_dir():
                fail("cannot write this file: a folder has its name", Location(str(path)))
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = temporary
            with temporary.open("xb") as stream:
                stream.write(content)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
        written = list(staged)
        for path in written:
            staged[path].replace(path)
            del staged[path]
    except OSError as error:
        fail(f"cannot write this file: {error.strerror}", Location(str(path)))
    finally:
        for temporary in staged.values():
            _discard(temporary)
    return written


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


@contextmanager
def _turn_at(paths: Iterable[Path]) -> Iterator[str]:
    """Locks the folder that holds all the paths, and gives a mark for staged files that no other writer is using.

    Under the lock it is always the same mark, so that the next writer clears away what a killed one has left.
    """
    with ExitStack() as stack:
        mark = os.urandom(6).hex()
        if sys.platform != "win32":
            with suppress(OSError):  # Some file systems have no locks. Any other fault is met again at the write.
                folder = Path(os.path.commonpath({path.parent.absolute() for path in paths}))
                folder.mkdir(parents=True, exist_ok=True)
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                for _ in range(_LOCK_TRIES):
                    try:
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        time.sleep(_LOCK_PAUSE)
                        continue
                    # Closing would not unlock it if the process had forked meanwhile.
                    stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
                    mark = f"{os.fstat(descriptor).st_ino:x}"
                    break
        yield mark


def has_content(path: Path, content: Buffer) -> bool:
    """Whether the file exists and holds exactly these bytes."""
    try:
        return path.stat().st_size == memoryview(content).nbytes and path.read_bytes() == bytes(content)
    except OSError:
        return False


def user_cache(name: str) -> Path:
    """A folder for things that can be made again, under POLYGLOT_CACHE or the user's cache folder."""
    return Path(os.environ.get("POLYGLOT_CACHE") or platformdirs.user_cache_dir("polyglot")).absolute() / name
