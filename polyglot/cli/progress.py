"""A progress bar for work that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy import rich.console
lazy import rich.progress

from polyglot.sources.parallel import Progress, no_progress

_PATIENCE = 0.5
"""Seconds before the bar appears, so that a quick build does not even import what draws it."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws on standard error if that is a terminal, and leaves nothing behind."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    due = time.monotonic() + _PATIENCE
    bar: rich.progress.Progress | None = None

    def update(activity: str, done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due and not (bar and activity != bar.tasks[0].description):
            return
        if bar is None:
            # Without a thread of its own to refresh it, since the builder does not fork beside other threads.
            bar = rich.progress.Progress(
                rich.progress.TextColumn("{task.description}", markup=False),
                rich.progress.BarColumn(),
                rich.progress.TaskProgressColumn(),
                console=rich.console.Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            stack.enter_context(bar).add_task(activity)
        bar.update(bar.task_ids[0], description=activity, completed=done, total=total, refresh=True)
        due = time.monotonic() + 0.1

    with ExitStack() as stack:
        yield update
