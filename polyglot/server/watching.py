"""Reports changes on the disk a few milliseconds after they stop."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import watchfiles

_QUIET_MS = 2
_LONGEST_BURST_MS = 500
_HALF_SAVED_SECONDS = 0.05
"""How long a file that is empty or gone gets to come back, since many programs save by truncating or renaming."""


class Watcher:
    """Lives on an event loop, and calls `changed` there."""

    def __init__(self, changed: Callable[[set[Path]], None], failed: Callable[[Path, Exception], None]) -> None:
        self._changed = changed
        self._failed = failed
        self._threads: dict[Path, tuple[threading.Thread, threading.Event]] = {}

    async def watch(self, folders: Iterable[Path]) -> set[Path]:
        """Watches just these from now on. Returns those that are new, once no change in them can be missed."""
        wanted = set(folders)
        running = {folder for folder, (thread, _) in self._threads.items() if thread.is_alive()}
        for folder in wanted - running:
            ready, stop = asyncio.Event(), threading.Event()
            arguments = folder, asyncio.get_running_loop(), ready, stop
            thread = threading.Thread(target=self._run, args=arguments, name="watcher", daemon=True)
            self._threads[folder] = thread, stop
            thread.start()
            await ready.wait()
        for folder in self._threads.keys() - wanted:
            thread, stop = self._threads.pop(folder)
            stop.set()
            await asyncio.to_thread(thread.join)
        return wanted - running

    def _run(self, folder: Path, loop: asyncio.AbstractEventLoop, ready: asyncio.Event, stop: threading.Event) -> None:
        try:
            for changes in watchfiles.watch(
                folder,
                watch_filter=None,
                step=_QUIET_MS,
                debounce=_LONGEST_BURST_MS,
                stop_event=stop,
                rust_timeout=100,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if not ready.is_set():
                    loop.call_soon_threadsafe(ready.set)
                if files := {Path(name) for _, name in changes}:
                    patience = time.monotonic() + _HALF_SAVED_SECONDS
                    while _may_be_half_saved(files) and time.monotonic() < patience:
                        time.sleep(_QUIET_MS / 1000)
                    loop.call_soon_threadsafe(self._changed, files)
        except (OSError, RuntimeError) as error:
            loop.call_soon_threadsafe(self._failed, folder, error)
        finally:
            loop.call_soon_threadsafe(ready.set)


def _may_be_half_saved(files: Iterable[Path]) -> bool:
    """A name that is gone beside one that is there is a finished save, by way of a temporary file."""
    sizes = []
    for file in files:
        with suppress(OSError):
            sizes += [file.stat().st_size] if file.is_file() else []
    return not (sizes and all(sizes))
