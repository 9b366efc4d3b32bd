"""Makes each compiled file once, however many threads and processes ask for it."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

lazy import filelock

from polyglot.diagnostics import fail


def cached(file: Path, make: Callable[[Path], Path]) -> Path:
    """`file` is named for all that goes into it. If it is missing, `make` gets a scratch folder and makes it there."""
    if file.exists():
        return file
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{file}.lock"), tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            if not file.exists():
                make(Path(scratch)).replace(file)
    except OSError as error:
        fail(f"cannot write to the cache in {file.parent}: {error.strerror}; set POLYGLOT_CACHE to another folder")
    return file


def write_sources(sources: Mapping[str, bytes], folder: Path) -> list[Path]:
    for name, content in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in sources]
