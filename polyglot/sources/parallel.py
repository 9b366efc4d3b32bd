"""Shares work among the cores by forking, which costs no start-up and sends no input."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import batched
from typing import BinaryIO, NoReturn
lazy import tempfile

MAX_PROCESSES = 8
_MAX_TICKETS = 256
"""A ticket is one byte."""

type Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


def no_progress(_activity: str, _done: int, _total: int) -> None:
    """Shows nothing."""


def map_jobs[J, R](
    function: Callable[[J], R], jobs: Sequence[J], activity: str, progress: Progress, *, worth_a_process: int = 2
) -> list[R]:
    """`function` of each job, in order. Where forking is missing or unsafe, this process does them all.

    `worth_a_process` is how many jobs it takes to pay for one.
    """
    shares = list(batched(jobs, len(jobs) // _MAX_TICKETS + 1, strict=False))
    done: dict[int, list[R]] = {}

    def work(ticket: int) -> list[R]:
        return [function(job) for job in shares[ticket]]

    helpers = min(os.process_cpu_count() or 1, MAX_PROCESSES, len(shares) // worth_a_process) - 1
    if helpers > 0 and _can_fork():
        done = _share(work, len(shares), helpers, lambda ticket: progress(activity, ticket, len(shares)))
    # Whatever a helper did not deliver is done here, where a failure can be seen.
    for ticket in range(len(shares)):
        if ticket not in done:
            progress(activity, ticket, len(shares))
            done[ticket] = work(ticket)
    return [result for ticket in range(len(shares)) for result in done[ticket]]


@contextmanager
def meanwhile[R](function: Callable[[], R], *, worthwhile: bool = True) -> Iterator[Callable[[], R]]:
    """Runs a function in a forked process. Calling what this gives waits for its result, or else works it out here."""
    children: dict[int, BinaryIO] = {}

    def result() -> R:
        for stream in children.values():
            with suppress(EOFError, pickle.UnpicklingError):
                delivered: R = pickle.load(stream)
                return delivered
        return function()

    with ExitStack() as stack:
        if worthwhile and _can_fork() and (os.process_cpu_count() or 1) > 1:
            incoming, outgoing = os.pipe()
            stream = stack.enter_context(os.fdopen(incoming, "rb"))
            with os.fdopen(outgoing, "wb") as results, suppress(OSError):
                if (child := os.fork()) == 0:
                    _deliver(function, results)
                children[child] = stream
                stack.callback(_stop, children)
        yield result


def _deliver(function: Callable[[], object], results: BinaryIO) -> NoReturn:
    try:
        results.write(pickle.dumps(function(), pickle.HIGHEST_PROTOCOL))
        results.flush()
    finally:
        os._exit(0)


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def _share[R](work: Callable[[int], R], count: int, helpers: int, starting: Callable[[int], None]) -> dict[int, R]:
    """Every process takes tickets from one pipe until it is empty. Helpers leave their results in unnamed files."""
    done: dict[int, R] = {}
    children: dict[int, BinaryIO] = {}
    with ExitStack() as stack:
        tickets, feed = os.pipe()
        stack.callback(os.close, tickets)
        os.write(feed, bytes(range(count)))
        os.close(feed)
        stack.callback(_stop, children)
        for _ in range(helpers):
            try:
                results = stack.enter_context(tempfile.TemporaryFile())
                child = os.fork()
            except OSError:
                break
            if child == 0:
                _help(work, tickets, results)
            children[child] = results
        while ticket := os.read(tickets, 1):
            starting(ticket[0])
            done[ticket[0]] = work(ticket[0])
        for child, stream in list(children.items()):
            _, status = os.waitpid(child, 0)
            del children[child]
            end = stream.seek(0, os.SEEK_END) if status == 0 else 0
            stream.seek(0)
            while stream.tell() < end:
                number, done[number] = pickle.load(stream)
    return done


def _help[R](work: Callable[[int], R], tickets: int, results: BinaryIO) -> NoReturn:
    status = 1
    try:
        while ticket := os.read(tickets, 1):
            pickler = pickle.Pickler(results, pickle.HIGHEST_PROTOCOL)
            # Results hold no cycles, and noting every string in case it comes again would take most of the time.
            pickler.fast = True
            pickler.dump((ticket[0], work(ticket[0])))
        results.flush()
        status = 0
    finally:
        os._exit(status)


def _stop(children: dict[int, BinaryIO]) -> None:
    for child in children:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
