"""The running driver."""

import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from polyglot.diagnostics import fail

_SECONDS_TO_STOP = 10


class DriverStoppedError(Exception):
    """The driver ended before its reply did."""

    def __init__(self, lines: list[bytes], status: int, log: str) -> None:
        self.lines = lines
        self.status = status
        self.log = log


class Driver:
    def __init__(self, command: Sequence[str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        except OSError as error:
            self._log.close()
            fail(f"cannot run {command[0]}: {error.strerror}")

    def exchange(self, request: bytes) -> list[bytes]:
        """The lines of the reply, up to the empty one that ends it."""
        assert self._process.stdout
        lines: list[bytes] = []
        # The driver replies while it reads, so writing and reading in turn could fill both pipes.
        with ThreadPoolExecutor(1) as writer:
            writer.submit(self._send, request)
            for line in self._process.stdout:
                if line.isspace():
                    return lines
                lines.append(line)
        raise DriverStoppedError(lines, *self.stop())

    def stop(self) -> tuple[int, str]:
        """Its exit status, and what it wrote to standard error."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        self._process.stdout.close()
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
        with self._log:
            self._log.seek(0)
            return self._process.wait(), self._log.read().decode(errors="replace")

    def _send(self, request: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The reader sees that the driver has stopped.
            self._process.stdin.write(request)
            self._process.stdin.flush()
