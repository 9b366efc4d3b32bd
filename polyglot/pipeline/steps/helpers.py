"""Runs steps on all of this machine's cores. As a program, this module is one helper process.

Helpers are started only once the work has turned out to be slow, and are never forked, so that it works beside threads
and on every system. The builder works through the same queue meanwhile, and takes back what a helper fails to deliver.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from itertools import batched
from queue import Empty, SimpleQueue
from typing import IO, Any

from polyglot.pipeline.steps.jobs import Answer, Ask, Job, Kind, Result
from polyglot.pipeline.steps.running import Runner

PATIENCE = 0.2
"""Seconds of work after which helpers are worth their start."""
_MOST_A_PARCEL = 64

type Parcel = Sequence[Job]


def parcels(jobs: Sequence[Job], workers: int) -> list[Parcel]:
    """Small enough that no worker is left with a long tail."""
    return list(batched(jobs, min(len(jobs) // (8 * workers) + 1, _MOST_A_PARCEL), strict=False))


class LocalWorkers:
    def __init__(self, runner: Runner, ask: Ask) -> None:
        self._runner = runner
        self._ask = ask
        self._cores = os.process_cpu_count() or 1
        self._waiting: SimpleQueue[Parcel | None] = SimpleQueue()
        self._delivered: SimpleQueue[tuple[Parcel, list[Result] | None]] = SimpleQueue()
        self._closed = threading.Event()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()

    def run(self, jobs: Sequence[Job], deliver: Callable[[Parcel, list[Result]], None]) -> None:
        left = len(shares := parcels(jobs, self._cores))
        for parcel in shares:
            self._waiting.put(parcel)
        while len(self._threads) < min(self._cores, left) - 1:
            self._threads.append(threading.Thread(target=self._employ, context=copy_context(), daemon=True))
            self._threads[-1].start()
        for _ in range(left):
            parcel, results = self._next()
            deliver(parcel, results or self._runner.run_all(parcel, self._ask))

    def _next(self) -> tuple[Parcel, list[Result] | None]:
        with suppress(Empty):
            if self._delivered.empty() and (parcel := self._waiting.get_nowait()):
                return parcel, None
        return self._delivered.get()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for process in self._processes:
            process.kill()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _employ(self) -> None:
        self._closed.wait(PATIENCE)
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                if self._closed.is_set():
                    return
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
                command = [sys.executable, "-P", "-m", __name__]
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
                self._processes.append(process)
            with process:
                assert process.stdin and process.stdout
                self._serve(process.stdout, process.stdin)

    def _serve(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        _send(outgoing, self._runner.code)
        pickle.load(incoming)
        while parcel := self._waiting.get():
            results = None
            try:
                _send(outgoing, parcel)
                while isinstance(message := pickle.load(incoming), tuple):
                    _send(outgoing, self._ask(*message))
                results = message
            finally:
                self._delivered.put((parcel, results))


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _help() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a step prints must not get among the messages.
    incoming, outgoing = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    turn = threading.Lock()

    def exchange(message: object) -> Any:
        with turn:
            _send(outgoing, message)
            return pickle.load(incoming)

    def ask(path: str, kind: Kind, name: str) -> Answer:
        answer: Answer = exchange((path, kind, name))
        return answer

    # Whatever goes wrong here happens again in the builder, which reports it.
    with suppress(Exception):
        runner = Runner.of(pickle.load(incoming))
        results: list[Result] = []
        while True:
            results = runner.run_all(exchange(results), ask)


if __name__ == "__main__":
    _help()
