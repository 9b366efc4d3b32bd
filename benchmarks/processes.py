"""Runs other programs."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

type Command = Sequence[str | Path]

_OUTPUT_SHOWN = 3000


class BenchmarkError(Exception):
    """A row could not be measured, or its sides did not do the same work."""


def run(
    command: Command,
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    keep_output: bool = True,
) -> str:
    """The standard output of a program that must succeed."""
    output = subprocess.PIPE if keep_output else subprocess.DEVNULL
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.PIPE, text=True, errors="replace"
        )
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error.strerror}") from None
    printed = done.stdout or ""
    if done.returncode:
        shown = " ".join(map(str, command))[:_OUTPUT_SHOWN]
        raise BenchmarkError(f"{shown}\nended with {done.returncode}:\n{(done.stderr + printed)[:_OUTPUT_SHOWN]}")
    return printed
