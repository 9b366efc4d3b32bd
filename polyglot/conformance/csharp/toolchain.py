"""Finds or gets .NET and Mono, and runs the C# compiler without MSBuild or NuGet."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path

from msgspec import Struct

from polyglot.conformance.provision import provision
from polyglot.diagnostics import Diagnostic, InputError, fail

DOTNET_MAJOR = 10
_EXECUTABLE = "dotnet.exe" if os.name == "nt" else "dotnet"
_STANDARD_PACK = "packs/NETStandard.Library.Ref/2.1.0/ref/netstandard2.1/netstandard.dll"
_ERRORS_SHOWN = 20

RUNTIME_CONFIG = json.dumps(
    {
        "runtimeOptions": {
            "framework": {"name": "Microsoft.NETCore.App", "version": f"{DOTNET_MAJOR}.0.0"},
            "rollForward": "Major",
            # A missing ICU would abort the process, and nothing here depends on culture.
            "configProperties": {"System.Globalization.Invariant": True},
        }
    }
)


class Profile(StrEnum):
    NET = "net10.0"
    STANDARD = "netstandard2.1"
    """What Unity offers. It runs on both .NET and Mono."""


class Sdk(Struct, frozen=True):
    root: Path
    compiler: Path
    references: Path
    """The folder of reference assemblies."""

    @property
    def dotnet(self) -> Path:
        return self.root / _EXECUTABLE

    @property
    def environment(self) -> dict[str, str]:
        """For running `dotnet`."""
        return os.environ | {
            "DOTNET_ROOT": str(self.root),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
        }


@cache
def find_sdk() -> Sdk:
    """The user's SDK if it is new enough, and otherwise conda-forge's."""
    for root in _user_roots():
        if sdk := _sdk_in(root):
            return sdk
    missing = f"no .NET SDK {DOTNET_MAJOR} or later was found through DOTNET_ROOT or PATH"
    try:
        prefix = provision("dotnet", f"dotnet-sdk={DOTNET_MAJOR}.0")
    except InputError as error:
        fail(f"{missing}, and Polyglot {error.diagnostics[0].message}")
    roots = (prefix / "lib" / "dotnet", prefix / "dotnet")
    return next(filter(None, map(_sdk_in, roots)), None) or fail(f"{missing}, and the one in {prefix} is incomplete")


def standard_reference() -> Path:
    """netstandard.dll 2.1, which SDK 10 no longer holds."""
    for root in _user_roots():
        if (root / _STANDARD_PACK).exists():
            return root / _STANDARD_PACK
    return provision("dotnet9", "dotnet-sdk=9.0") / "lib" / "dotnet" / _STANDARD_PACK


def find_mono() -> Path:
    """The prefix of Mono 6.12; the program is `bin/mono`."""
    return provision("mono", "mono=6.12")


def compile_csharp(
    sources: Iterable[Path],
    output: Path,
    *,
    profile: Profile = Profile.NET,
    references: Iterable[Path] = (),
    options: Iterable[str] = (),
    program: bool = False,
) -> Path:
    """Compiles optimised C# 9 into `output`, and returns it. `options` go to csc last, so they can overrule that.

    A program can then be run with `run_command`, or on Mono if its profile is `STANDARD`.
    """
    sdk = find_sdk()
    if profile is Profile.NET:
        libraries, symbols = sorted(sdk.references.glob("*.dll")), "NET;NET10_0_OR_GREATER"
    else:
        libraries, symbols = [standard_reference()], "NETSTANDARD;NETSTANDARD2_1"
    arguments = [
        *("-nologo", "-nostdlib", "-unsafe", "-optimize", "-deterministic", "-utf8output", "-codepage:65001"),
        *("-langversion:9", f"-define:{symbols}", f"-target:{'exe' if program else 'library'}", f'-out:"{output}"'),
        *(f'-reference:"{library}"' for library in (*libraries, *references)),
        *options,
        *(f'"{source.absolute()}"' for source in sources),
    ]
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        response = Path(folder, "arguments.rsp")
        response.write_text("\n".join(arguments), encoding="utf-8")
        command = [*run_command(sdk.compiler), "-noconfig", f"@{response}"]
        try:
            done = subprocess.run(command, env=sdk.environment, capture_output=True, encoding="utf-8", errors="replace")
        except OSError as error:
            fail(f"cannot run {sdk.dotnet}: {error.strerror}")
    if done.returncode:
        notes = tuple(Diagnostic("note", line) for line in (done.stdout + done.stderr).splitlines()[:_ERRORS_SHOWN])
        raise InputError([Diagnostic("error", "the C# code does not compile", notes=notes)])
    if program:
        output.with_suffix(".runtimeconfig.json").write_text(RUNTIME_CONFIG, encoding="utf-8")
    return output


def run_command(program: Path) -> list[str]:
    """The command line that runs a compiled program on .NET."""
    return [str(find_sdk().dotnet), str(program)]


def _user_roots() -> Iterator[Path]:
    if root := os.environ.get("DOTNET_ROOT"):
        yield Path(root).absolute()
    if program := shutil.which("dotnet"):
        yield Path(program).resolve().parent


def _sdk_in(root: Path) -> Sdk | None:
    compiler = _newest(root / "sdk", "Roslyn/bincore/csc.dll")
    library = _newest(root / "packs" / "Microsoft.NETCore.App.Ref", "ref/net*/System.Runtime.dll")
    return Sdk(root, compiler, library.parent) if compiler and library and (root / _EXECUTABLE).exists() else None


def _newest(versions: Path, pattern: str) -> Path | None:
    """The file that matches in the newest of the version folders, if that is new enough."""

    def version(file: Path) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", file.relative_to(versions).parts[0])]

    fit = (file for file in versions.glob(f"*/{pattern}") if version(file) >= [DOTNET_MAJOR])
    return max(fit, key=version, default=None)
