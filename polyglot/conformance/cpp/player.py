"""Plays scripts through a generated C++ header. See `polyglot.conformance.model.protocol`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from polyglot import ir
from polyglot.conformance.cpp.driver import compile_driver
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program, find_toolchain
from polyglot.conformance.cpp.witness import CppWitness
from polyglot.conformance.provision import provision
from polyglot.diagnostics import Diagnostic, InputError, fail
from polyglot.runtime.saving import json_text
from polyglot.runtime.saving.documents import pack, unpack
from polyglot.runtime.saving.errors import ModelError
from polyglot.targets.rendering import Job

_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize=null,alignment,vptr,pointer-overflow")
"""The checks left out guard every access once more, which is slow to compile. CXXFLAGS can add them."""
_LOG_LINES = 20
_SAVES = {"from_save": (2,), "load": (2,), "reload": (2, 3)}
"""Where an operation has saves."""


def json_include() -> Path:
    """A folder that holds nlohmann/json."""
    prefix = provision("nlohmann-json", "nlohmann_json>=3.12")
    return next(folder for folder in (prefix / "include", prefix / "Library/include") if folder.is_dir())


def create(job: Job, generated: Path, toolchain: Toolchain | None = None, *, with_json: bool = True) -> CppPlayer:
    toolchain = toolchain or find_toolchain()
    has_model = any(struct.model for struct in job.schema.structs)
    flags = [*toolchain.flags, "-fexceptions", f"-DPOLYGLOT_PLAYER_MODEL={has_model:d}"]
    units, notes = ["player_core.cpp"], []
    sanitized = [*_SANITIZERS, *flags, "-fno-sanitize-recover=all"]
    if has_model and _runs(replace(toolchain, flags=sanitized), "int main() {}"):
        flags = sanitized
    elif has_model:
        notes.append("C++ ran without ASan and UBSan, which do not work with this compiler here")
    json_flags = _json_flags(toolchain) if with_json else None
    if json_flags is None:
        notes.append("JSON was not compared in C++, for want of nlohmann/json")
    else:
        flags += ("-DPOLYGLOT_PLAYER_JSON", *json_flags)
        units.append("player_json.cpp")
    command = compile_driver(job, generated, replace(toolchain, flags=flags), units)
    return CppPlayer(job.schema, command, "; ".join(notes), has_json=json_flags is not None)


class CppPlayer:
    language = "cpp"

    def __init__(self, schema: ir.Schema, command: Sequence[str], note: str, *, has_json: bool) -> None:
        self.note = note
        self._schema = schema
        self._command = command
        self._has_json = has_json

    def witness(self) -> CppWitness:
        """The same program reads packages too."""
        return CppWitness(self._schema, self._command)

    def play(self, script: bytes) -> bytes:
        if self._has_json:
            return self._run(script)
        trace = unpack(self._run(pack(_without_json(unpack(script)))))
        for entry in (entry for entries in trace for entry in entries if entry[0] == "json"):
            entry[1] = json_text.to_text(unpack(entry[1]))
        return pack(trace)

    def close(self) -> None:
        """Each script has a process of its own, whose end is when leaks are found."""

    def _run(self, script: bytes) -> bytes:
        try:
            done = subprocess.run([*self._command, "play"], input=script, capture_output=True)
        except OSError as error:
            fail(f"cannot run {self._command[0]}: {error.strerror}")
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()[:_LOG_LINES]
            notes = tuple(Diagnostic("note", line) for line in lines)
            raise InputError(
                [Diagnostic("error", f"the C++ player stopped with status {done.returncode}", notes=notes)]
            )
        return done.stdout


def _runs(toolchain: Toolchain, source: str) -> bool:
    try:
        program = compile_program({"main.cpp": source}, None, toolchain)
        return not subprocess.run([*toolchain.runner, program], capture_output=True).returncode
    except InputError, OSError:
        return False


def _json_flags(toolchain: Toolchain) -> tuple[str, ...] | None:
    """For the compiler's own copy of nlohmann/json, or else conda-forge's. None if neither can be had."""
    if _runs(toolchain, "int main() {\n#if !__has_include(<nlohmann/json.hpp>)\nreturn 1;\n#endif\n}"):
        return ()
    try:
        return ("-isystem", str(json_include()))
    except InputError:
        return None


def _without_json(operations: list[Any]) -> list[Any]:
    """The same operations, and those within them, with each JSON save as bytes."""
    for operation in operations:
        for at in _SAVES.get(operation[0], ()):
            if isinstance(operation[at], str):
                operation[at] = _as_bytes(operation[at])
        if operation[0] in ("deferred", "unlocked"):
            _without_json(operation[-1])
        elif operation[0].startswith("bind"):
            _without_json(operation[-1][2])
    return operations


def _as_bytes(text: str) -> bytes:
    try:
        return pack(json_text.from_text(text))
    except ModelError:
        return b""
