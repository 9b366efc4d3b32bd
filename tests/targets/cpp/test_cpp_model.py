"""The model as a C++ program uses it. The assertions are in model_cases.cpp."""

import re
import struct
from pathlib import Path

import pytest

from polyglot.conformance.cpp.player import json_include
from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.diagnostics import InputError
from polyglot.pipeline.building import build
from polyglot.runtime.image import seal
from polyglot.targets.python import load
from polyglot.targets.rendering import Job
from tests.support.cpp_programs import SANITIZED, compile_quickly, compile_strictly, generated, output_of
from tests.support.model_cases import arena_job, arena_package
from tests.support.places import GAME, ROOT
from tests.support.python_bindings import job_of

CLANG = pytest.param(Toolchain(("clang++-22",), SANITIZED.flags), id="clang", marks=pytest.mark.platforms)


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    folder = generated(arena_job(), tmp_path_factory.mktemp("arena"))
    (folder / "main.pkg").write_bytes(arena_package())
    return folder


@pytest.fixture(scope="module", params=[pytest.param(SANITIZED, id="gcc"), CLANG])
def program(headers, request):
    source = (Path(__file__).parent / "model_cases.cpp").read_text()
    return compile_quickly({"main.cpp": source}, headers, request.param)


@pytest.mark.parametrize(
    "case", ["members", "listeners", "guards", "hooks", "ownership", "allocations", "sums", "reflection", "graphs"]
)
def test_case(program, headers, case):
    assert output_of(program, case, headers / "main.pkg") == ""


@pytest.mark.parametrize(("pet", "verdict"), [(None, "ok"), ("knight", "cycle")])
def test_views_that_form_no_tree_do_not_convert(program, tmp_path, pet, verdict):
    forged, bindings = bytearray(arena_package()), load(arena_job())
    if pet:
        offset = arena_job().schema.field("Unit", "Pet").offset
        at = bindings.open(arena_package()).find(bindings.UnitView, pet)._at + offset
        struct.pack_into("<i", forged, at, -offset - 1)
        seal(forged)
    (tmp_path / "forged.pkg").write_bytes(forged)
    assert output_of(program, "verdict", tmp_path / "forged.pkg") == verdict


def test_a_deprecated_member_warns(headers):
    source = '#include "arena.hpp"\nint fame(arena::owned::hero& hero) { return hero.fame; }'
    with pytest.raises(InputError) as refused:
        compile_strictly({"main.cpp": source}, headers, Toolchain(("g++",), ("-fsyntax-only",)))
    [error] = {note.message for note in refused.value.diagnostics[0].notes if "error:" in note.message}
    assert "fame" in error and "deprecated" in error


def test_the_manuals_sample_prints_what_it_says(tmp_path):
    page = (ROOT / "docs/cpp-model.md").read_text("utf-8")
    source, printed = re.search(r"```cpp\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    generated(Job(name="Game", schema=build(GAME, tmp_path).schema), tmp_path)
    toolchain = Toolchain(("g++",), ("-isystem", str(json_include())))
    assert output_of(compile_strictly({"main.cpp": source}, tmp_path, toolchain)) == printed


UNUSUAL = """
enum Side : u8 { Left = 1, Right }
Row { [key] Side Side }
Named { [key] name Id }
Root model root { map<u64, Node> Nodes }
Subroot : Root { Events Events }
[deprecated] Events model { [event(Events)] i32 Events }
Node model {
    [event(Changed), event-storage] bool[] Flags = [true]
    [event(Changed)] string[] Words
    Side[2] Sides
    u8? Node = 3
    bigint Huge = 7
    json[2] Extras
    type<Root> Kind = Subroot
    [readonly, event] Node[] Children
    map<u8, bool> Switches
    i32 LinkBySide
    Side Side
    link Row Side
    string[] Ids
    [deprecated] link Named Ids
    i8 Peer
    link Node Peer -> Nodes
}
"""


def test_an_unusual_model_compiles_without_warnings(tmp_path):
    generated(job_of(UNUSUAL), tmp_path)
    source = """#include "sample.hpp"
        int main() {
            auto made = polyglot::model::make<sample::owned::node>();
            made->flags[0] = false, made->switches[1] = true;
            return made->flags[0] || !made->words.empty() || made->node_ != 3 || made->try_link_by_side_();
        }"""
    assert output_of(compile_strictly({"main.cpp": source}, tmp_path)) == ""
