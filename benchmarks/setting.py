"""When, where and against what a run was made."""

import os
import platform
from contextlib import suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path

import psutil

import polyglot
from benchmarks.peers import tools
from benchmarks.processes import BenchmarkError, run
from benchmarks.programs.cpp import FLAGS
from benchmarks.workload import Settings
from polyglot.conformance.csharp.toolchain import DOTNET_MAJOR


def describe_setting(settings: Settings) -> dict[str, str]:
    memory = psutil.virtual_memory().total / 2**30
    return {
        "Date": date.today().isoformat(),
        "Hardware": f"{_processor()}, {os.process_cpu_count()} cores, {memory:.0f} GiB, {platform.system()}",
        "Data": f"seed {settings.seed}, scale {settings.scale:g}",
        "Polyglot": polyglot.__version__,
        "C++": f"{_compiler()}, {' '.join(FLAGS)}; FlatBuffers {tools.FLATBUFFERS}, Cap'n Proto {tools.CAPNPROTO}",
        "C#": f".NET {DOTNET_MAJOR}, Mono 6.12; FlatBuffers {tools.FLATBUFFERS_CS}, protobuf {tools.PROTOBUF_CS}",
        "Python": f"{platform.python_version()}; "
        + ", ".join(f"{name} {version(name)}" for name in ("flatbuffers", "protobuf", "pythonnet")),
    }


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _compiler() -> str:
    with suppress(BenchmarkError):
        return run([tools.cpp_compiler(), "--version"]).splitlines()[0]
    return "no compiler"
