"""Runs Cases.cs, which uses the generated API as a program would."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, find_mono, run_command
from polyglot.packing.patches import patch
from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from polyglot.runtime.columns import Dataset, Numbers, Objects, PathRun, Records
from polyglot.runtime.writer import write_package
from tests.support.places import GAME
from tests.support.small_projects import write_project

CASES = Path(__file__).with_name("Cases.cs")
KEYS = ["", "B", "_x", "a", "\uff21", "\ufffd", "\U0001f600", "é" * 2000]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    word = {"Label": "Iron", "Scores": {"Fire": 1, "ice": 2}, "Small": {"-128": True, "5": False}}
    odd = write_project(
        folder / "odd",
        CASES.with_name("cases.typedef").read_text(),
        {f"words/{number}": ("Word", {"Text": key, **word}) for number, key in enumerate(KEYS)},
        files={
            "polyglot.toml": 'name = "Odd"\n[[tables]]\nfile = "links.csv"\ntype = "Link"\n',
            "links.csv": "Id\n-1\n0\n1\n",
        },
    )
    built, ids = build(odd), np.arange(1_000_000, dtype=np.int32)
    ring = Records(len(ids), {"Id": Numbers(ids), "Next": Numbers(np.roll(ids, -1))})
    packages = {
        "game": build(GAME).packages["main"],
        "server": build(GAME, groups=["server"]).packages["main"],
        "odd": built.packages["main"],
        "empty": write_package(built.schema, Dataset([])),
        "chain": write_package(built.schema, Dataset([Objects("Link", ring, [PathRun("links/", len(ids))])])),
    }
    older = write_project(folder / "older", "Link { i16 Id; u8 Gone }", {"old": ("Link", {"Id": 7})})
    packages["older"] = build(older).packages["main"]
    (folder / "odd.patch").write_bytes(patch(packages["older"], packages["odd"]))
    for name, content in packages.items():
        (folder / f"{name}.pkg").write_bytes(content)
    generate(GAME, folder / "game", languages=["csharp"])
    generate(odd, folder / "odd", languages=["csharp"], runtime=False)
    return folder


@pytest.fixture(scope="module", params=["net10.0", "netstandard2.1", pytest.param("mono", marks=pytest.mark.platforms)])
def outcomes(request, folder):
    profile = Profile.NET if request.param == Profile.NET else Profile.STANDARD
    sources, program = [CASES, *folder.rglob("*.cs")], folder / request.param / "Cases.exe"
    options = ["-warnaserror", "-warn:9999", f"-doc:{folder / 'doc.xml'}"]
    compile_csharp(sources, program, profile=profile, options=options, program=True)
    command = [find_mono() / "bin/mono", program] if request.param == "mono" else run_command(program)
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.mark.parametrize("case", re.findall(r"public static void (\w+)", CASES.read_text(encoding="utf-8")))
def test_case(outcomes, case):
    assert outcomes[case] == "ok"
