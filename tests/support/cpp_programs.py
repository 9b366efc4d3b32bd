"""Compiles and runs C++ against generated headers."""

import subprocess

import pytest
from msgspec.structs import replace

from polyglot.conformance.cpp.driver import compile_with_shared_opening
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program, find_toolchain
from polyglot.files import write_files
from polyglot.targets import cpp

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-fno-exceptions", "-fno-rtti")
SANITIZED = Toolchain(("g++",), ("-fsanitize=address,undefined", "-fno-sanitize-recover=all"))
CHECKED = [
    pytest.param(None, id="default", marks=pytest.mark.without_platforms),
    pytest.param(SANITIZED, id="sanitized", marks=pytest.mark.platforms),
]
"""One compile for each run of the suite. The fuller run can afford sanitizers."""
COMPILERS = [
    pytest.param(None, id="default"),
    pytest.param(Toolchain(("clang++-22",)), id="clang", marks=pytest.mark.platforms),
]


def generated(job, folder):
    """Writes a job's header and the runtime, and returns the folder."""
    write_files({folder / name: text.encode() for name, text in cpp.generate(job).items()}, durable=False)
    return folder


def strict(toolchain=None):
    """Programs with the same flags share the runtime's compiled objects."""
    toolchain = toolchain or find_toolchain()
    return replace(toolchain, flags=(*toolchain.flags, *STRICT))


def compile_strictly(sources, headers, toolchain=None):
    """From headers alone, as a user does."""
    return compile_program(sources, headers, strict(toolchain))


def compile_quickly(sources, headers, toolchain=None):
    """As strictly, but the runtime is included first, and the code that opens packages comes from the cache."""
    return compile_with_shared_opening(sources, headers, strict(toolchain), {})


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
