"""The generated API as a program uses it. The assertions are in cases.cpp."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from polyglot.conformance.cpp.toolchain import Toolchain
from polyglot.packing.patches import patch
from polyglot.pipeline.building import build
from polyglot.runtime.columns import Dataset, Lists, Numbers, Objects, PathRun, Records
from polyglot.runtime.image import read_image, seal
from polyglot.runtime.writer import write_package
from polyglot.targets.rendering import Job
from tests.support.cpp_programs import CHECKED, compile_quickly, generated, output_of
from tests.support.small_projects import write_project

OPTIMISED = pytest.param(Toolchain(("clang++-22",), ("-O2",)), id="clang", marks=pytest.mark.platforms)
HERE = Path(__file__).parent
LINKED = {"Link": "link"}
OBJECTS = {
    "a": (
        "Shape",
        {
            "Id": "first",
            "Rank": -1,
            "Friends": ["b", None, "a"],
            "Scores": {"Beta": 2, "alpha": 1},
            "Image": "image.bin",
        },
    ),
    "b": ("Ring", {"Id": "second", "Rank": 2, "Friends": ["a"], "Hole": 9, "Image": "image.bin"}),
    "c": ("Circle", {"Id": "third", "Rank": 2}),
    "d": ("Defaults", {}),
    "link": ("Link", {}),
    "tree": (
        "Early",
        {"List": [LINKED], "Map": {"-4": LINKED}, "Box": {"Early": {"List": [{}]}}, "MaybeMap": {"1": [{}, LINKED]}},
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    write_project(folder, (HERE / "cases.typedef").read_text(), OBJECTS, files={"data/res/image.bin": b"abc"})
    return build(folder, folder / "out")


@pytest.fixture(scope="module", params=[*CHECKED, OPTIMISED])
def program(request, built, tmp_path_factory):
    headers = generated(Job(name="Cases", schema=built.schema), tmp_path_factory.mktemp("headers"))
    return compile_quickly({"main.cpp": (HERE / "cases.cpp").read_text()}, headers, request.param)


@pytest.mark.parametrize(
    "case", ["sources", "refusals", "views", "lookups", "objects", "defaults", "visiting", "threads", "fixed_text"]
)
def test_case(program, built, case):
    assert output_of(program, case, built.files["main"]) == ""


def test_patches_and_stored_packages(program, built, tmp_path):
    file, old = built.files["main"], built.packages["main"]
    for rank in (1, 2):
        objects = OBJECTS | {"a": ("Shape", OBJECTS["a"][1] | {"Rank": rank})}
        write_project(tmp_path, (HERE / "cases.typedef").read_text(), objects, files={"data/res/image.bin": b"abc"})
        new = build(tmp_path).packages["main"]
        patch(old, new, f"{file}.{rank}")
        old = new
    assert output_of(program, "updates", file) == ""


def test_a_ring_of_a_million_pointers_is_walked_converted_and_freed(program, built, tmp_path):
    count = 1_000_000
    following = Numbers((np.arange(count, dtype=np.int32) + 1) % count)
    empty = Lists(np.zeros(count, np.int32), Numbers(np.zeros(0, np.uint16)))
    links = Objects("Link", Records(count, {"Next": following, "Items": empty}), [PathRun("links/", count, 1)])
    (tmp_path / "chain.pkg").write_bytes(write_package(built.schema, Dataset([links])))
    assert output_of(program, "chain", tmp_path / "chain.pkg") == ""


def test_utf8_is_judged_as_python_does(program, tmp_path):
    leads = [0x00, 0x7F, 0x80, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF]
    seconds = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC2]
    whole = product(leads, seconds, [0x7F, 0x80, 0xBF], [0x41, 0x80, 0xC2])
    samples = sorted({bytes(sample[:size]) for sample in whole for size in (1, 2, 3, 4)})
    (tmp_path / "samples").write_text("\n".join(sample.hex() for sample in samples))
    expected = "".join(str(int(sample.decode(errors="ignore").encode() == sample)) for sample in samples)
    assert output_of(program, "utf8", tmp_path / "samples") == expected


@pytest.mark.parametrize("field", ["Next", "Items"])
def test_a_fault_is_found_at_every_place_among_the_rows_that_are_checked_together(program, built, tmp_path, field):
    count = 19
    following = Numbers(np.arange(count, dtype=np.int32) - 1)
    items = Lists(np.arange(count) % 3, Numbers(np.zeros(count - 1, np.uint16)))
    links = Objects("Link", Records(count, {"Next": following, "Items": items}), [PathRun("links/", count, 1)])
    package = write_package(built.schema, Dataset([links]))
    section, offset = read_image(package).objects("Link")[0], built.schema.field("Link", field).offset

    def verdict(row, change):
        forged = bytearray(package)
        forged[section.position + row * section.stride + offset] ^= change
        seal(forged)
        (tmp_path / "forged.pkg").write_bytes(forged)
        return output_of(program, "verdict", tmp_path / "forged.pkg")

    assert verdict(0, 0) == "ok"
    assert [verdict(row, 2) for row in range(count)] == ["damaged"] * count
