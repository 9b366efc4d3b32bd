"""The served project: its builder, what is wrong with it, and who is connected."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Location
from polyglot.pipeline.session import Outcome, Session
from polyglot.server.watching import Watcher

type Topic = Literal["data", "diagnostics", "programs"]

_PROGRAMS_FIRST_SECONDS = 0.03
_QUIET_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Audience(Struct, frozen=True):
    """Whom packages are built for."""

    groups: frozenset[str] = frozenset()
    config: str = "Default"
    locale: str | None = None


class Program(Struct, frozen=True):
    """A running program that follows a package. Its texts come from the network."""

    name: str
    address: str
    package: str
    audience: Audience
    problem: str = ""
    """Why it could not take the last update."""


class Workspace:
    """Use it on the event loop. All work on the session takes turns on one other thread."""

    def __init__(self, session: Session) -> None:
        self.session = session
        """Its calls block, so make them through `run`."""
        self.diagnostics: tuple[Diagnostic, ...] = ()
        """Errors and warnings of the whole project, as of the last pause in the changes."""
        self.programs: dict[str, Program] = {}
        self.next_change = asyncio.Event()
        """Is set, and replaced, when the data changes."""
        self.closing = False
        self._worker = ThreadPoolExecutor(1, "builder")
        self._watcher = Watcher(self._changed_on_disk, self._cannot_watch)
        self._listeners: dict[object, tuple[Topic, Callable[[], object]]] = {}
        self._builds: dict[Audience, asyncio.Future[Outcome]] = {}
        self._unwatched: dict[Path, Diagnostic] = {}
        self._unchecked = asyncio.Event()
        self._revision = session.revision

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._watcher.watch(await self.run(self.session.watched))
        self._unchecked.set()
        checking = asyncio.create_task(self._keep_checking())
        try:
            yield
        finally:
            checking.cancel()
            await self._watcher.watch(())
            self._worker.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Wakes all who wait for a change, so that the server can stop."""
        self.closing = True
        self.next_change.set()

    def run[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Calls `work` on the builder's thread. If it changes the session, programs and listeners are told."""
        done = asyncio.get_running_loop().run_in_executor(self._worker, partial(work, *args, **kwargs))
        done.add_done_callback(lambda _: self._notice_change())
        return done

    async def override(self, files: Mapping[Path, bytes | None]) -> None:
        """Unsaved contents, None for a deleted file. No build sees only some of them."""

        def override_all() -> None:
            for file, content in files.items():
                self.session.override(file, content)

        await self.run(override_all)

    async def revert(self, files: Iterable[Path]) -> None:
        """These files are again what the disk holds."""

        def revert_all() -> None:
            for file in files:
                self.session.revert(file)

        await self.run(revert_all)

    async def build(self, audience: Audience) -> Outcome:
        """All who ask between two changes share one build."""
        if audience not in self._builds:
            self._builds[audience] = self.run(
                self.session.build, audience.groups, audience.config, locale=audience.locale
            )
            self._builds[audience].add_done_callback(self._notice_errors)
        return await asyncio.shield(self._builds[audience])

    def subscribe(self, topic: Topic, listener: Callable[[], object]) -> Callable[[], object]:
        """Returns the function that ends the subscription."""
        key = object()
        self._listeners[key] = topic, listener
        return partial(self._listeners.pop, key, None)

    def set_program(self, key: str, program: Program | None) -> None:
        if self.programs.get(key) != program:
            if program:
                self.programs[key] = program
            else:
                del self.programs[key]
            self._tell("programs")

    def _tell(self, topic: Topic) -> None:
        for wanted, listener in self._listeners.values():
            if wanted == topic:
                asyncio.get_running_loop().call_soon(listener)

    def _changed_on_disk(self, files: set[Path]) -> None:
        self.run(self.session.changed, files)

    def _cannot_watch(self, folder: Path, error: Exception) -> None:
        message = f"changes in this folder will be missed: {error}"
        self._unwatched[folder] = Diagnostic("warning", message, Location(str(folder)))

    def _notice_change(self) -> None:
        if self._revision != self.session.revision:
            self._revision = self.session.revision
            self._builds = {}
            self.next_change.set()
            self.next_change = asyncio.Event()
            self._unchecked.set()

    def _notice_errors(self, build: asyncio.Future[Outcome]) -> None:
        """Some show only in one audience's build, and its first program may come at any time."""
        if not build.cancelled() and not build.exception() and build.result().failed:
            self._unchecked.set()

    async def _keep_checking(self) -> None:
        """A whole check would hold up the next update, so it waits for a pause."""
        while await self._unchecked.wait():
            self._unchecked.clear()
            await asyncio.sleep(_PROGRAMS_FIRST_SECONDS)
            self._tell("data")
            await asyncio.sleep(_QUIET_SECONDS)
            if not self._unchecked.is_set():
                try:
                    await self._check()
                except Exception:
                    _log.exception("the project could not be checked")

    async def _check(self) -> None:
        if added := await self._watcher.watch(await self.run(self.session.watched)) - self._unwatched.keys():
            await self.run(self.session.changed, added)
        found = [*self._unwatched.values(), *await self.run(self.session.diagnostics)]
        for audience in list(self._builds):
            found += (await self.build(audience)).diagnostics
        if (distinct := tuple(dict.fromkeys(found))) != self.diagnostics:
            self.diagnostics = distinct
            self._tell("diagnostics")
