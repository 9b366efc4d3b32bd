"""Contents that stand in for source files, such as an editor's edits before they are saved."""

import errno
import os
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path

UNSAVED: ContextVar[Mapping[str, bytes | None]] = ContextVar("unsaved")
"""By `absolute` name. None stands for a deleted file."""


def absolute(file: Path | str) -> str:
    return os.path.abspath(file)  # noqa: PTH100 - `resolve` would follow links, and ask the file system.


def unsaved_content(file: Path | str) -> bytes | None:
    """None if the file is to be read from the disk. Raises `OSError` if it stands as deleted."""
    unsaved = UNSAVED.get(None)
    if not unsaved or (name := absolute(file)) not in unsaved:
        return None
    if (content := unsaved[name]) is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(file))
    return content


def unsaved_within(folder: Path) -> dict[str, bool]:
    """Names from `folder`, with forward slashes, and whether each file stands as present."""
    prefix = absolute(folder).rstrip(os.sep) + os.sep
    return {
        name.removeprefix(prefix).replace(os.sep, "/"): content is not None
        for name, content in UNSAVED.get({}).items()
        if name.startswith(prefix)
    }
