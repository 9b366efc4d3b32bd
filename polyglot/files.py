"""Writes output so that a crash or a full disk never leaves half a file."""

import os
from collections.abc import Buffer, Mapping
from pathlib import Path

lazy import platformdirs

from polyglot.diagnostics import Location, fail


def write_files(contents: Mapping[Path, Buffer], *, durable: bool = True) -> list[Path]:
    """Replaces the files whose content differs, and returns them.

    Every file is staged beside its target before the first is moved into place, so a failure changes none.
    `durable` also waits for the disk, which output that can be made again cheaply may skip.
    """
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if has_content(path, content):
                continue
            if path.is_dir():
                fail("cannot write this file: a folder has its name", Location(str(path)))
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
            with staged[path].open("xb") as stream:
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
            temporary.unlink(missing_ok=True)
    return written


def has_content(path: Path, content: Buffer) -> bool:
    """Whether the file exists and holds exactly these bytes."""
    try:
        return path.stat().st_size == memoryview(content).nbytes and path.read_bytes() == bytes(content)
    except OSError:
        return False


def user_cache(name: str) -> Path:
    """A folder for things that can be made again, under POLYGLOT_CACHE or the user's cache folder."""
    return Path(os.environ.get("POLYGLOT_CACHE") or platformdirs.user_cache_dir("polyglot")).absolute() / name
