"""Runs steps on a Dask cluster. Workers get the code and all that it reads from the builder, through the scheduler."""

import pickle
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from contextvars import copy_context
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

lazy import distributed

from polyglot.diagnostics import fail
from polyglot.pipeline.cache import builder_version
from polyglot.pipeline.steps.helpers import Parcel, parcels
from polyglot.pipeline.steps.jobs import Answer, Ask, Job, Kind, Result
from polyglot.pipeline.steps.running import Runner

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120
"""How long a build waits for a cluster's first worker."""
_loading = threading.Lock()


class ClusterWorkers:
    def __init__(self, address: str, runner: Runner, ask: Ask) -> None:
        if find_spec("distributed") is None:
            fail("--scheduler needs Dask; install Polyglot with its extra, as polyglot-schema[cluster]")
        self._ask = ask
        self._code = pickle.dumps(runner.code)
        dask: Any = distributed
        try:
            self._client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            fail(f"cannot reach the Dask scheduler at {address}: {error}")
        self._questions = dask.Queue(client=self._client)
        self._server = threading.Thread(target=self._serve, args=(dask,), context=copy_context(), daemon=True)
        self._server.start()

    def run(self, jobs: Sequence[Job], deliver: Callable[[Parcel, list[Result]], None]) -> None:
        dask: Any = distributed
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            # As a task of its own the code is sent once, and the scheduler can supply it again when a worker is lost.
            code = self._client.submit(bytes, self._code)
            shares = parcels(jobs, max(sum(self._client.nthreads().values()), 1))
            given = [pickle.dumps(parcel) for parcel in shares]
            common = {"version": builder_version(), "questions": self._questions.name, "pure": False}
            futures = self._client.map(_work, given, [code] * len(given), **common)
            by_future = dict(zip(futures, shares, strict=True))
            for future in dask.as_completed(futures, loop=self._client.loop):
                try:
                    deliver(by_future[future], future.result())
                except dask.KilledWorker:
                    fail(
                        f"the steps of '{by_future[future][0].path}', or of an object sent with it, kill their workers"
                    )
        except (OSError, ImportError, CancelledError) as error:
            fail(f"the Dask cluster could not run the build steps: {error}")

    def close(self) -> None:
        with suppress(OSError, RuntimeError):
            if self._client.status == "running":
                self._questions.put(None)
                self._server.join()
                self._questions.close()
        self._client.close()

    def _serve(self, dask: Any) -> None:
        with suppress(OSError, CancelledError):
            while question := self._questions.get():
                name, *asked = question
                answers = dask.Queue(name, client=self._client)
                answers.put(self._ask(*asked))
                answers.close()


def _work(parcel: bytes, code: bytes, *, version: bytes, questions: str) -> list[Result]:
    """Runs on a worker."""
    if version != builder_version():
        fail("a Dask worker has another version of Polyglot or Python than this machine")
    dask: Any = distributed
    with _loading:
        runner = _runner(code)
    client = dask.get_client()
    asking, answers = dask.Queue(questions, client=client), dask.Queue(uuid.uuid4().hex, client=client)
    turn = threading.Lock()

    def ask(path: str, kind: Kind, name: str) -> Answer:
        with turn:
            asking.put((answers.name, path, kind, name))
            answer: Answer = answers.get()
            return answer

    try:
        return runner.run_all(pickle.loads(parcel), ask)
    finally:
        answers.close()
        asking.close()


@lru_cache(4)
def _runner(code: bytes) -> Runner:
    return Runner.of(pickle.loads(code))
