"""Packages, patches, another schema's packages and saves give on every platform what Python reads here."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from zlib import crc32

import pytest

from fuzz.sample import make_sample
from polyglot.conformance.comparison import compare
from polyglot.conformance.cpp.driver import driver_sources
from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.conformance.cpp.witness import CppWitness
from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, find_mono
from polyglot.conformance.csharp.walking import WALKER_FOLDER, walker_source
from polyglot.conformance.csharp.witness import question_line
from polyglot.conformance.python.player import Stage
from polyglot.conformance.python.witness import import_generated
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Load
from polyglot.files import user_cache
from polyglot.runtime.opening import open_image
from polyglot.runtime.unpacking import unpack
from tests.support.cpp_programs import compile_strictly, output_of

pytestmark = pytest.mark.platforms

HERE = Path(__file__).parent
TOOLCHAINS = {
    "i686": Toolchain(("i686-linux-gnu-g++",), ("-static",), ("qemu-i386",)),
    "ARMv7": Toolchain(("arm-linux-gnueabihf-g++",), ("-static", "-Wno-psabi"), ("qemu-arm",)),
    "s390x": Toolchain(("s390x-linux-gnu-g++",), ("-static",), ("qemu-s390x",)),
}
FOR_WINDOWS = [("x86_64-w64-mingw32-g++-posix",), ("clang++-22", "--target=x86_64-w64-mingw32")]
MONO = "Mono full AOT"
LIBRARIES = (
    *("mscorlib", "Facades/netstandard", "System.Core", "System.Numerics"),
    *("System", "Mono.Security", "System.Configuration", "System.Security", "System.Xml"),
)
"""Mono loads the second row for System.Core, and every assembly that it loads needs an image."""
LOADS = {
    "plain": (["main.pkg"], ["main.pkg"]),
    "patched": (["common.pkg", "grown.patch"], ["grown.pkg"]),
    "converted": (["main.other.pkg"], ["main.pkg"]),
    "linked": (["level.pkg", "common.other.pkg"], ["level.pkg", "common.pkg"]),
}
"""The files that are opened, and files of the reader's own schema that hold the same values."""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


def cpp_sources(sample):
    sources = driver_sources(sample.job)
    sources["driver.hpp"] = sources.pop("main.cpp").replace(".run();\n}", ".run();\n    return 0;\n}")
    return sources | {"saves.cpp": (HERE / "saves.cpp").read_text("utf-8")}


def compile_ahead(assembly, folders):
    command = [find_mono() / "bin/mono", "--aot=full,nodebug", assembly]
    done = subprocess.run(command, env=mono_environment(folders), cwd=folders[-1], capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[:2000]


def mono_environment(folders):
    return os.environ | {
        "MONO_PATH": os.pathsep.join(map(str, folders)),
        "MONO_DEBUG": "no-gdb-backtrace",
        "MONO_CRASH_NOFILE": "1",
    }


def framework_images():
    """They take far longer to compile than our code, and so are kept."""
    folder = user_cache("mono-aot") / f"{find_mono().name}-{crc32(repr(LIBRARIES).encode()):x}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for copy in [shutil.copy(find_mono() / f"lib/mono/4.5/{name}.dll", scratch) for name in LIBRARIES]:
                compile_ahead(copy, [scratch])
            Path(scratch).rename(folder)
    return folder


class MonoWitness:
    language = "csharp"

    def __init__(self, sample, folder):
        (folder / "Typed.cs").write_text(walker_source(sample.job), "utf-8")
        sources = [HERE / "Aot.cs", folder / "Typed.cs", *WALKER_FOLDER.glob("*.cs"), *sample.generated.rglob("*.cs")]
        program = folder / "Aot.exe"
        compile_csharp(sources, program, profile=Profile.STANDARD, options=["-main:Aot"], program=True)
        folders = [framework_images(), folder]
        compile_ahead(program, folders)
        self.schema, self.environment = sample.job.schema, mono_environment(folders)
        self.command = [find_mono() / "bin/mono", "--full-aot", program]

    def run(self, *arguments, text=""):
        command = [*self.command, *arguments]
        done = subprocess.run(command, input=text, env=self.environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, (done.stdout + done.stderr)[:2000]
        return done.stdout

    def ask(self, mode, load, text=""):
        printed = self.run(mode, load.package, *load.patches, *load.dependencies, text=text)
        verdict, *lines = map(json.loads, printed.splitlines())
        assert verdict == ["ok", ""]
        return lines

    def read(self, load, form):
        return self.ask(form, load)

    def answer(self, load, questions):
        return self.ask("answer", load, "\n".join(question_line(self.schema, one) for one in questions))


@pytest.fixture(scope="module", params=[*TOOLCHAINS, MONO])
def platform(request, sample, tmp_path_factory):
    """A witness, and a function that gives what its program prints of saves."""
    if request.param == MONO:
        mono = MonoWitness(sample, tmp_path_factory.mktemp("mono"))
        yield mono, lambda: mono.run("saves", sample.files)
        return
    toolchain = TOOLCHAINS[request.param]
    command = [*toolchain.runner, str(compile_strictly(cpp_sources(sample), sample.generated / "cpp", toolchain))]
    with closing(CppWitness(sample.job.schema, command)) as witness:
        yield witness, lambda: output_of(*command, sample.files)


@pytest.mark.parametrize("case", LOADS)
def test_every_field_and_lookup(platform, sample, case):
    (package, *more), (alike, *dependencies) = ([sample.files / name for name in names] for names in LOADS[case])
    patches = [file for file in more if file.suffix == ".patch"]
    load, schema = Load(package, patches, [file for file in more if file not in patches]), sample.job.schema
    expected = dataset_readings(schema, unpack(open_image(alike, schema=schema, dependencies=dependencies)))
    outcome = compare(schema, platform[:1], load, expected)
    assert outcome.ok, str(outcome)
    assert outcome.objects > 8 and outcome.questions > 100


def test_saves_and_replication(platform, sample):
    stage = Stage(import_generated(sample.job, sample.generated / "python"))
    messages = [("apply", 0, (sample.files / name).read_bytes()) for name in ("world.snapshot", "2.delta")]
    operations = [("new", "World"), ("replica", 0), *messages, ("save", 0, "bytes"), ("hash", 0, [])]
    *_, world, digest = (stage.perform(operation)[-1][1] for operation in operations)
    saves = [(sample.files / name).read_bytes() for name in ("values.save", "containers.save")]
    assert platform[1]().split() == [*(save.hex() for save in (*saves, world)), str(digest)]


@pytest.mark.parametrize("compiler", FOR_WINDOWS, ids=["mingw", "clang"])
def test_it_compiles_after_windows_h(compiler, sample, tmp_path):
    for name, text in cpp_sources(sample).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    headers = shutil.copytree(sample.generated / "cpp", tmp_path, dirs_exist_ok=True)
    flags = ("-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-include", "windows.h")
    assert output_of(*compiler, *flags, headers / "saves.cpp") == ""
