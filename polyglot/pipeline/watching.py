"""Follows a project's files."""

from collections.abc import Iterator

import watchfiles

from polyglot.diagnostics import Location, fail
from polyglot.pipeline.session import Session


def revisions(session: Session) -> Iterator[int]:
    """Yields once when the watcher is running, so that no edit is missed, and then after each change that matters."""
    shown = None
    while True:
        folders = session.watched()
        if missing := [folder for folder in folders if not folder.is_dir()]:
            fail("there is no such folder", Location(str(missing[0])))
        session.changed(folders)
        for changes in watchfiles.watch(*folders, watch_filter=None, step=20, rust_timeout=200, yield_on_timeout=True):
            session.changed(path for _, path in changes)
            if session.revision != shown:
                yield (shown := session.revision)
                if session.watched() != folders:
                    break
