"""Compiles and runs C++ against generated headers."""

import subprocess

import pytest
from msgspec.structs import replace

from polyglot.conformance.cpp.toolchain import Toolchain, compile_program, find_toolchain
from polyglot.files import write_files
from polyglot.targets import cpp

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-fno-exceptions", "-fno-rtti")
SANITIZED = Toolchain(("g++",), ("-fsanitize=address,undefined", "-fno-sanitize-recover=all"))
TOOLCHAINS = [
    pytest.param(None, id="default"),
    pytest.param(SANITIZED, id="sanitized", marks=pytest.mark.platforms),
    pytest.param(Toolchain(("clang++-22",), ("-O2",)), id="clang", marks=pytest.mark.platforms),
]


def generated(job, folder):
    """Writes a job's header and the runtime, and returns the folder."""
    write_files({folder / name: text.encode() for name, text in cpp.generate(job).items()}, durable=False)
    return folder


def compile_strictly(sources, headers, toolchain=None):
    toolchain = toolchain or find_toolchain()
    return compile_program(sources, headers, replace(toolchain, flags=(*toolchain.flags, *STRICT)))


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
