"""Finds the user's C++ compiler, and compiles programs into a cache."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import xxhash
from msgspec import Struct

from polyglot.conformance.caching import cached, write_sources
from polyglot.diagnostics import Diagnostic, InputError, fail
from polyglot.files import user_cache

_USUAL_COMPILERS = ("c++", "g++", "clang++")
_ERRORS_SHOWN = 20
_PROGRAM = "program.exe" if os.name == "nt" else "program"
_QUICK_GCC = ("--param=ggc-min-heapsize=524288", "--param=asan-instrumentation-with-call-threshold=0")
"""The compiler collects its garbage only past 512 MB, and calls ASan's checks in place of inlining them."""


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


def compile_program(
    sources: Mapping[str, str], headers: Path | None, toolchain: Toolchain, common: Mapping[str, str] | None = None
) -> Path:
    """Compiles the `.cpp` files among the sources, given by name, against the headers in a folder.

    The program is cached by the content of all these, the compiler and the flags. `common` are more sources, which
    need only the runtime. Their objects are cached apart, and serve every schema that has the same runtime.
    """
    found = sorted(headers.rglob("*.hpp")) if headers else []
    files = {path.relative_to(headers or "").as_posix(): path.read_bytes() for path in found}
    shared = {name: content for name, content in files.items() if name.startswith("polyglot/")} | _encoded(common or {})
    files |= shared | _encoded(sources)
    units = [name for name in sources if name.endswith(".cpp")]
    if not common:
        return _Step(toolchain, files, units, _PROGRAM).made()
    steps = [
        _Step(toolchain, seen, ["-c", name], "unit.o")
        for seen, names in ((files, units), (shared, common))
        for name in names
        if name.endswith(".cpp")
    ]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        objects = list(pool.map(_Step.made, steps))
    return _Step(toolchain, {}, list(map(str, objects)), _PROGRAM).made()


class _Step(Struct, frozen=True):
    """One run of the compiler, in a folder that holds these files."""

    toolchain: Toolchain
    files: Mapping[str, bytes]
    arguments: Sequence[str]
    output: str

    def made(self) -> Path:
        compiler = self.toolchain.compiler
        identity = _identity(tuple(compiler))
        quick = _QUICK_GCC if "Free Software Foundation" in identity else ()
        command = [*compiler, "-std=c++20", *quick, *self.toolchain.flags, *self.arguments, "-o", self.output]
        key = xxhash.xxh3_128(repr((identity, command, self.files)).encode()).hexdigest()
        return cached(user_cache("cpp") / f"{key}-{self.output}", partial(self._make, command))

    def _make(self, command: Sequence[str], scratch: Path) -> Path:
        # Compiling a copy makes the output fit its key, even if the headers change meanwhile.
        write_sources(self.files, scratch)
        done = _run(command, scratch)
        if done.returncode:
            raise _failure(f"the C++ code does not compile with {shlex.join(self.toolchain.compiler)}", done)
        # A cross compiler for Windows adds its own extension.
        return next(scratch.glob(f"{self.output}*"))


def _encoded(sources: Mapping[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in sources.items()}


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


def _run(command: Sequence[str], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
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
