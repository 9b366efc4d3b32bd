"""Unsaved contents of files, and their history."""

import os
import stat
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from polyglot.diagnostics import InputError
from polyglot.files import write_files
from polyglot.pipeline.session import Session
from polyglot.server.editing.errors import ConflictError, EditError
from polyglot.server.editing.merging import merged
from polyglot.unsaved import absolute

type Contents = Mapping[Path, bytes | None]
"""None stands for a file that does not exist."""

_MAX_HISTORY_BYTES = 256 << 20
_TYPING_PAUSE_SECONDS = 2


class _Step(Struct, frozen=True):
    label: str
    before: Contents
    after: Contents
    time: float

    @property
    def size(self) -> int:
        return sum(len(content or b"") for content in self.before.values())


class Drafts:
    """Whatever is held here, the session builds with."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._contents: dict[Path, bytes | None] = {}
        self._bases: dict[Path, bytes | None] = {}
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._run: object = None

    @property
    def files(self) -> list[Path]:
        return sorted(self._contents)

    @property
    def overlay(self) -> dict[str, bytes | None]:
        """For `UNSAVED`."""
        return {str(file): content for file, content in self._contents.items()}

    @property
    def next_undo(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def next_redo(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    def holds(self, file: Path) -> bool:
        return Path(absolute(file)) in self._contents

    def read(self, file: Path) -> bytes | None:
        file = Path(absolute(file))
        return self._contents[file] if file in self._contents else _on_disk(file)

    def apply(self, label: str, contents: Contents, run: object = None) -> None:
        """One step of history. Steps in quick succession with the same `run`, such as keystrokes, become one."""
        after = {Path(absolute(file)): content for file, content in contents.items()}
        before = {file: self.read(file) for file in after}
        if before == after:
            return
        self._hold(before, after)
        now = time.monotonic()
        if run is not None and run == self._run:
            last = self._done[-1]
            if last.after == before and now - last.time < _TYPING_PAUSE_SECONDS:
                before = dict(self._done.pop().before)
        self._done.append(_Step(label, before, after, now))
        self._undone.clear()
        self._run = run
        excess = sum(step.size for step in self._done) - _MAX_HISTORY_BYTES
        while excess > 0 and len(self._done) > 1:
            excess -= self._done.pop(0).size

    def undo(self) -> None:
        if self._done:
            self._travel(self._done[-1].after, self._done[-1].before)
            self._undone.append(self._done.pop())

    def redo(self) -> None:
        if self._undone:
            self._travel(self._undone[-1].before, self._undone[-1].after)
            self._done.append(self._undone.pop())

    def conflicts(self) -> list[Path]:
        """The edited files that something else has changed on the disk since."""
        return [file for file in self.files if _on_disk(file) not in (self._bases[file], self._contents[file])]

    def save(self) -> list[Path]:
        """All files or none. Returns them."""
        if conflicts := self.conflicts():
            raise ConflictError(conflicts)
        files = self.files
        modes = {file: stat.S_IMODE(file.stat().st_mode) for file in files if file.exists()}
        if locked := [file.name for file, mode in modes.items() if not (mode & 0o222 and os.access(file, os.W_OK))]:
            raise EditError(f"{', '.join(locked)} is read-only, so nothing was saved")
        # A link stays a link.
        kept = {file.resolve(): content for file, content in self._contents.items() if content is not None}
        try:
            write_files(kept)
            for file, content in self._contents.items():
                if content is None:
                    file.unlink(missing_ok=True)
                elif file in modes:
                    file.chmod(modes[file])
        except (InputError, OSError) as error:
            raise EditError(str(error)) from None
        self._release(files)
        self._run = None
        return files

    def drop(self, files: Iterable[Path]) -> None:
        """Goes back to what the disk holds. That can be undone."""
        disk = {file: _on_disk(file) for file in files if file in self._contents}
        self._bases |= disk
        self.apply("drop edits", disk)

    def keep(self) -> None:
        """Makes the edits again in what the disk now holds, so that they can be saved."""
        disk = {file: _on_disk(file) for file in self.conflicts()}
        joined = {}
        for file, theirs in disk.items():
            base, mine = self._bases[file], self._contents[file]
            joined[file] = merged(base, mine, theirs) if base and mine and theirs else None
        if clashes := [file.name for file, content in joined.items() if content is None]:
            raise EditError(f"the same lines of {', '.join(clashes)} changed on disk; your edits are still unsaved")
        self._bases |= disk
        self.apply("merge", joined)

    def _travel(self, expected: Contents, wanted: Contents) -> None:
        self._run = None
        if changed := [file.name for file, content in expected.items() if self.read(file) != content]:
            raise EditError(f"{', '.join(changed)} changed on disk since that edit")
        self._hold(expected, wanted)

    def _hold(self, before: Contents, after: Contents) -> None:
        for file, content in after.items():
            self._contents[file] = content
            if self._bases.setdefault(file, before[file]) == content:
                self._release([file])
            else:
                self._session.override(file, content)

    def _release(self, files: Iterable[Path]) -> None:
        for file in files:
            del self._contents[file], self._bases[file]
            self._session.revert(file)


def _on_disk(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise EditError(f"cannot use {file}: {error.strerror}") from None
