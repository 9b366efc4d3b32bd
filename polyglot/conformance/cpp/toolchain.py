"""Finds the user's C++ compiler, and compiles programs into a cache."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import xxhash
from msgspec import Struct

from polyglot.diagnostics import Diagnostic, InputError, fail
from polyglot.files import user_cache

_USUAL_COMPILERS = ("c++", "g++", "clang++")
_ERRORS_SHOWN = 20
_PROGRAM = "program.exe" if os.name == "nt" else "program"


class Toolchain(Struct, frozen=True):
    """A compiler that takes GCC's options."""

    compiler: Sequence[str]
    flags: Sequence[str] = ()
    runner: Sequence[str] = ()
    """What goes before a program to run it, such as an emulator."""


def find_toolchain() -> Toolchain:
    """The compiler that CXX names, or else the first of the usual ones on PATH; with the flags in CXXFLAGS."""
    flags = _words_of("CXXFLAGS")
    if named := _words_of("CXX"):
        if not shutil.which(named[0]):
            fail(f"the C++ compiler '{named[0]}', which CXX names, was not found")
        return Toolchain(named, flags)
    if not (found := next(filter(shutil.which, _USUAL_COMPILERS), None)):
        fail(f"no C++ compiler was found: put one of {', '.join(_USUAL_COMPILERS)} on PATH, or name one in CXX")
    return Toolchain((found,), flags)


def compile_program(sources: Mapping[str, str], headers: Path | None, toolchain: Toolchain) -> Path:
    """Compiles the `.cpp` files among the sources, given by name, against the headers in a folder.

    The program is cached by the content of all these, the compiler and the flags.
    """
    found = sorted(headers.rglob("*.hpp")) if headers else []
    files = {path.relative_to(headers or "").as_posix(): path.read_bytes() for path in found}
    files |= {name: text.encode() for name, text in sources.items()}
    command = [*toolchain.compiler, "-std=c++20", *toolchain.flags]
    command += [*(name for name in sources if name.endswith(".cpp")), "-o", _PROGRAM]
    key = xxhash.xxh3_128(repr((_identity(tuple(toolchain.compiler)), command, files)).encode()).hexdigest()
    program = user_cache("cpp") / f"{key}-{_PROGRAM}"
    if program.exists():
        return program
    try:
        program.parent.mkdir(parents=True, exist_ok=True)
        # Compiling a copy makes the program fit its key, even if the headers change meanwhile.
        with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
            for name, content in files.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).write_bytes(content)
            done = _run(command, scratch)
            if done.returncode:
                raise _failure(f"the C++ code does not compile with {shlex.join(toolchain.compiler)}", done)
            # A cross compiler for Windows adds its own extension.
            next(Path(scratch).glob(f"{_PROGRAM}*")).replace(program)
    except OSError as error:
        fail(f"cannot write to the cache in {program.parent}: {error.strerror}; set POLYGLOT_CACHE to another folder")
    return program


def _words_of(variable: str) -> tuple[str, ...]:
    value = os.environ.get(variable, "")
    if shutil.which(value):
        return (value,)
    try:
        return tuple(shlex.split(value, posix=os.name != "nt"))
    except ValueError as error:
        fail(f"cannot split {variable} into words: {error}")


@cache
def _identity(compiler: tuple[str, ...]) -> str:
    done = _run([*compiler, "--version"])
    if done.returncode:
        raise _failure(f"{shlex.join(compiler)} is not a C++ compiler that takes GCC's options", done)
    return done.stdout


def _run(command: Sequence[str], folder: str | None = None) -> subprocess.CompletedProcess[str]:
    # A relative path would mean something else in another folder.
    program = Path(found).absolute() if (found := shutil.which(command[0])) else command[0]
    try:
        return subprocess.run(
            [program, *command[1:]],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        fail(f"cannot run the C++ compiler '{command[0]}': {error.strerror}")


def _failure(message: str, done: subprocess.CompletedProcess[str]) -> InputError:
    lines = (done.stdout + done.stderr).splitlines()
    shown = [line for line in lines if "error" in line] or lines
    notes = tuple(Diagnostic("note", line) for line in shown[:_ERRORS_SHOWN])
    return InputError([Diagnostic("error", message, notes=notes)])
