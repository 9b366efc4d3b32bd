"""Runs `polyglot serve` on a free loopback port, and other programs whose output a test waits for."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

PATIENCE = 60


class Process:
    """`lines` grows with all that it prints, standard error included."""

    def __init__(self, *command, **options):
        self.lines = []
        self._read = 0
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.popen = subprocess.Popen(list(map(str, command)), encoding="utf-8", errors="replace", **pipes, **options)
        self._reader = threading.Thread(target=self._collect, daemon=True)
        self._reader.start()

    def _collect(self):
        for line in self.popen.stdout:
            self.lines.append(line.rstrip("\n"))

    def expect(self, text):
        """Waits for a line that holds the text, after the one found last, and returns it."""

        def found():
            running = self._reader.is_alive()
            while self._read < len(self.lines):
                self._read += 1
                if text in self.lines[self._read - 1]:
                    return self.lines[self._read - 1]
            assert running, f"it ended without printing {text!r}: {self.lines}"
            return None

        return eventually(found, lambda: f"it did not print {text!r}: {self.lines[-30:]}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.popen.terminate()
        try:
            self.popen.wait(20)
        finally:
            self.popen.kill()
            self._reader.join(5)
            self.popen.stdin.close()
            self.popen.stdout.close()


def eventually(condition, failure=lambda: "it never happened"):
    """Waits until `condition()` is true, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, failure()
        time.sleep(0.005)
    return result


@contextmanager
def serving(project, *arguments, port=0):
    """The server's `Process`, with its address as `url`."""
    # NiceGUI acts differently where it sees pytest's variables.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = sys.executable, "-m", "polyglot", "serve", project, "--port", port, *arguments
    with Process(*command, env=environment) as server:
        server.url = server.expect("Serving on ").split()[-1]
        yield server
