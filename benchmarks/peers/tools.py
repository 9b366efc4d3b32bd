"""Installs the peers: compilers and C++ libraries from conda-forge, C# run-time sources from Debian."""

import os
import shutil
import tarfile
from pathlib import Path

from benchmarks.cache import cached
from benchmarks.processes import BenchmarkError, Command, run
from polyglot.conformance.csharp.toolchain import find_sdk
from polyglot.conformance.provision import provision

FLATBUFFERS = "25.12.19"
CAPNPROTO = "1.5.0"
PROTOC = "7.35.1"
# Without NuGet, the C# runtimes are those of Debian 12, and each needs the compiler of its own time.
FLATBUFFERS_CS = "2.0.8"
PROTOBUF_CS = "3.21.12"

FLATBUFFERS_CS_SWITCHES = "-define:UNSAFE_BYTEBUFFER;BYTEBUFFER_NO_BOUNDS_CHECK;ENABLE_SPAN_T"


def cpp_compiler() -> str:
    return os.environ.get("CXX", "c++")


def flatbuffers(version: str = FLATBUFFERS) -> Path:
    return provision("flatbuffers", f"flatbuffers={version}")


def flatc(version: str = FLATBUFFERS) -> Path:
    return flatbuffers(version) / "bin/flatc"


def capnproto() -> Path:
    return provision("capnproto", f"capnproto={CAPNPROTO}")


def boost() -> Path:
    return provision("boost-headers", "libboost-headers")


def protoc(version: str = PROTOC) -> Path:
    return provision("protobuf", f"libprotobuf={version}") / "bin/protoc"


def flatbuffers_cs_sources() -> list[Path]:
    return sorted(_debian_source("flatbuffers", FLATBUFFERS_CS, "net/FlatBuffers").glob("*.cs"))


def protobuf_cs_library() -> Path:
    """Google.Protobuf, compiled against .NET 6, the newest that its sources fit. It runs on later ones."""

    def make(folder: Path) -> None:
        sources = _debian_source("protobuf", PROTOBUF_CS, "csharp/src/Google.Protobuf").rglob("*.cs")
        packs = provision("dotnet6", "dotnet-sdk=6.0") / "lib/dotnet/packs/Microsoft.NETCore.App.Ref"
        sdk = find_sdk()
        options = "-noconfig -nostdlib -unsafe -optimize -langversion:10 -target:library -out:Google.Protobuf.dll"
        references = [f"-reference:{library}" for library in packs.glob("*/ref/net6.0/*.dll")]
        arguments: Command = [*options.split(), "-define:GOOGLE_PROTOBUF_SUPPORT_FAST_STRING", *references, *sources]
        run([sdk.dotnet, sdk.compiler, *arguments], folder=folder, environment=sdk.environment)

    return cached("protobuf-cs", [PROTOBUF_CS], make) / "Google.Protobuf.dll"


def _debian_source(package: str, version: str, inner: str) -> Path:
    """One folder of a source package. apt works in a folder of its own, so this needs no root and changes nothing."""

    def make(folder: Path) -> None:
        if not shutil.which("apt-get"):
            raise BenchmarkError(f"the C# sources of {package} come from Debian 12, and this machine has no apt-get")
        work = folder / "apt"
        (work / "lists/partial").mkdir(parents=True)
        (work / "sources.list").write_text(_source_line())
        settings = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": ""}
        apt = ["apt-get", "-q", *(f"-oDir::{name}={work / path}" for name, path in settings.items())]
        run([*apt, "update"])
        run([*apt, "source", "--download-only", package], folder=work)
        archive = next(work.glob(f"{package}_{version}*.orig.tar.*"), None)
        if archive is None:
            raise BenchmarkError(f"Debian's source package {package} is no longer version {version}")
        with tarfile.open(archive) as tar:
            tar.extractall(work / "tree", [member for member in tar if f"/{inner}/" in member.name], filter="data")
        next(work.glob(f"tree/*/{inner}")).rename(folder / "source")
        shutil.rmtree(work)

    return cached(f"{package}-source", [version, inner], make) / "source"


def _source_line() -> str:
    """Debian 12's sources, at the mirror that this machine uses."""
    template = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    for line in run(["apt-get", "indextargets", "--no-release-info", "--format", template]).splitlines():
        mirror, *rest = line.split()
        if mirror.rstrip("/").endswith("/debian") and rest[-1] == "main":
            return f"deb-src {mirror} bookworm main\n"
    raise BenchmarkError("the C# peers' sources come from Debian 12, and apt knows no Debian mirror")
