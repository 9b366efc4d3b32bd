"""Any schema that is accepted gives a header that compiles without warnings."""

import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.diagnostics import InputError
from polyglot.pipeline.building import build
from polyglot.targets import cpp
from polyglot.targets.rendering import Job
from tests.support.cpp_programs import COMPILERS, STRICT, compile_quickly, compile_strictly, generated, output_of
from tests.support.places import GAME, HARD_NAMES, ROOT
from tests.support.python_bindings import job_of

HARD_SOURCES = {"main.cpp": (Path(__file__).parent / "hard_names.cpp").read_text()}


@pytest.fixture(scope="module")
def hard_names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard-names")
    built = build(HARD_NAMES, folder)
    return generated(Job(name="Game.System", schema=built.schema), folder), built.files["main"]


@pytest.mark.parametrize("toolchain", COMPILERS)
def test_hard_names_are_usable_among_macros_and_defaults_keep_their_bits(hard_names, toolchain):
    def data(path):
        return json.loads((HARD_NAMES / f"data/objs/{path}.json").read_text("utf-8"))["data"]

    headers, package = hard_names
    macros = " ".join(str(data("fields/macros").get(name, 0)) for name in ("min", "near", "errno", "NULL"))
    item = f"{data('items/item')['Item']} {data('items/texture')['Texture']}"
    assert output_of(compile_strictly(HARD_SOURCES, headers, toolchain), package).splitlines() == [macros, item]


@pytest.mark.platforms
def test_the_header_links_after_the_real_windows_h_and_compiles_before_it(hard_names):
    mingw = "x86_64-w64-mingw32-g++-posix"
    assert compile_strictly(HARD_SOURCES, hard_names[0], Toolchain((mingw,))).read_bytes().startswith(b"MZ")
    first = ("-std=c++20", "-fsyntax-only", f"-I{hard_names[0]}", "-include", "game_system.hpp")
    assert output_of(mingw, *STRICT, *first, Path(__file__).with_name("hard_names.cpp")) == ""


@pytest.mark.parametrize("toolchain", COMPILERS)
def test_unusual_projects_share_one_program(tmp_path, toolchain):
    subtypes = "Base { i32 Kind299 }\n" + "".join(f"Kind{n} : Base {{}}\n" for n in range(300))
    schemas = {
        "Polyglot": "",
        "Std": "enum Only { One }",
        "Time": f'Long {{ string Text = "{"é" * 40_000}" }}',
        "Open.Package": "Class { i32 Class }\n[index(Low, High)] Row { u8 Low\n u8 High }",
        "Many": subtypes,
    }
    for name, text in schemas.items():
        generated(job_of(text, name), tmp_path)
    main = "".join(f'#include "{cpp.header_name(name)}"\n' for name in schemas)
    main += """int main() {
        many::owned::kind299 last;
        many::owned::base& base = last;
        last.kind299_ = 4;
        const bool opened = polyglot_::open("absent") || std_::open("absent");
        const auto id = polyglot::dispatch(base, [](auto& actual) { return polyglot::type_of(actual).name(); });
        std::printf("%d %s %zu", opened, id.data(), time_::owned::long_().text.size());
        return open_::package_::owned::class_().class__;
    }"""
    assert output_of(compile_quickly({"main.cpp": main}, tmp_path, toolchain)) == "0 Kind299 80000"


def test_misuse_is_reported_at_compile_time(tmp_path):
    job = job_of("Item { string Id\n ptr[] Item Parts\n [deprecated] i32 Old }")
    assert list(cpp.generate(replace(job, runtime=False))) == ["sample.hpp"]
    runtime = generated(job, tmp_path) / "polyglot" / "runtime.hpp"
    runtime.write_text(runtime.read_text().replace(f"RUNTIME_VERSION {cpp.RUNTIME_VERSION}", "RUNTIME_VERSION 0"))
    main = """#include "sample.hpp"
        void text(const sample::item* item) { [[maybe_unused]] auto id = item->id; }
        void part(const sample::item* item) { for ([[maybe_unused]] auto one : item->parts) {} }
        int old(const sample::item* item) { return item->old; }
    """
    with pytest.raises(InputError) as raised:
        compile_strictly({"main.cpp": main}, tmp_path)
    assert "needs version 1 of the Polyglot runtime" in str(raised.value)
    assert set(re.findall(r"main\.cpp:(\d+):\d+: error", str(raised.value))) == {"2", "3", "4"}


def test_the_manual_s_program_prints_what_it_says(tmp_path):
    page = (ROOT / "docs" / "cpp.md").read_text("utf-8")
    source, printed = re.search(r"```cpp\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    headers = generated(Job(name="Game", schema=build(GAME, tmp_path / "out").schema), tmp_path / "out" / "cpp")
    assert output_of(compile_strictly({"main.cpp": source}, headers), cwd=tmp_path) == printed
