"""A model tree follows its package in each language; and without the define, no network code is compiled in."""

import json
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import polyglot
from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, run_command
from tests.support.cpp_programs import compile_strictly, output_of
from tests.support.servers import Process, serving
from tests.support.small_projects import write_project

SOURCES = Path(__file__).with_name("following")
CPP = (SOURCES / "follow_tree.cpp").read_text()
SCHEMA = """
Hero model {
    [event, event-storage] i32 Speed
    [event, event-storage] i32 Health
    Pet Pet
}
Pet model { [event, event-storage] i32 Age }
"""


def hero(speed, age):
    return {"Speed": speed, "Health": 100, "Pet": {"type": "Pet", "data": {"Age": age}}}


@pytest.fixture
def out(tmp_path):
    project = write_project(tmp_path, SCHEMA, {"hero": ("Hero", hero(5, 2))})
    polyglot.generate(project, tmp_path / "out")
    polyglot.build(project, tmp_path / "out")
    return tmp_path / "out"


def csharp(out, *options):
    sources = [*(out / "csharp").rglob("*.cs"), SOURCES / "FollowTree.cs"]
    options = ["-warnaserror", *options]
    return compile_csharp(sources, out / "Tree.exe", profile=Profile.STANDARD, options=options, program=True)


def test_a_tree_gets_events_for_just_what_changed(out):
    commands = [
        [sys.executable, shutil.copy(SOURCES / "follow_tree.py", out / "python")],
        [compile_strictly({"main.cpp": f"#define POLYGLOT_LIVE\n{CPP}"}, out / "cpp")],
        run_command(csharp(out, "-define:POLYGLOT_LIVE")),
    ]
    with serving(out.parent, "--no-editor") as server, ExitStack() as stack:
        programs = [stack.enter_context(Process(*command, out / "main.pkg", server.url)) for command in commands]
        for program in programs:
            program.expect("ready")
        (out.parent / "data/objs/hero.json").write_text(json.dumps({"type": "Hero", "data": hero(6, 3)}))
        for program in programs:
            program.expect("done")
            assert program.lines == ["ready", "speed 5 6", "age 2 3", "done 1 1 5"]
            assert program.popen.wait(60) == 0


def test_without_the_define_there_is_no_network_code(out):
    program = compile_strictly({"main.cpp": CPP}, out / "cpp")
    assert output_of(program, out / "main.pkg", "") == "ready\ndone 1 1 5\n"
    assert not any(word in program.read_bytes() for word in (b"getaddrinfo", b"HTTP/1.1"))
    assert b"System.Net" not in csharp(out).read_bytes()


@pytest.mark.platforms
@pytest.mark.parametrize("before", ["", "#include <winsock2.h>\n#include <windows.h>\n"])
def test_it_compiles_for_windows_with_or_without_its_headers(out, before):
    check = "" if before else "#if defined(ERROR) || defined(near)\n#error a macro leaked\n#endif\n"
    text = f'#define POLYGLOT_LIVE\n{before}#include "small.hpp"\n{check}#include <windows.h>\n'
    main = 'int main() { return polyglot::live(small_::open("").value()).poll(); }'
    program = compile_strictly({"main.cpp": text + main}, out / "cpp", Toolchain(("x86_64-w64-mingw32-g++-posix",)))
    assert b"WSAPoll" in program.read_bytes()
