"""The C# model and saves: scripts against Python's traces, and ModelCases.cs for the typed API."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from polyglot.analysis.compiler import compile_schema
from polyglot.conformance.csharp import player
from polyglot.conformance.csharp.toolchain import (
    Profile,
    compile_csharp,
    find_mono,
    find_sdk,
    run_command,
    standard_reference,
)
from polyglot.diagnostics import InputError
from polyglot.ir import select
from polyglot.pipeline.generating import generate
from polyglot.runtime.columns import Dataset, Numbers, Objects, PathRun, Records
from polyglot.runtime.writer import write_package
from polyglot.targets import csharp
from polyglot.targets.rendering import Job
from tests.support.model_cases import ARENA, GROUPS, arena_job, arena_package, check_cases, check_random
from tests.support.places import GAME, ROOT

CASES = Path(__file__).with_name("ModelCases.cs")
FORGED_PETS = {"cycle": [1, 2, 0], "shared": [2, 2, -1], "deep": [*range(1, 100_000), -1]}
MISUSE = """static class Misuse
{
    static void Run(Arena.Values values, Arena.Hero hero)
    {
        values.Stats.Power = 3;
        hero.Rank = 2;
        hero.Location = null;
        hero.Fame = 1;
    }
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    generate(ARENA, folder / "arena", languages=["csharp"], groups=GROUPS)
    (folder / "arena.pkg").write_bytes(arena_package())
    forged = select(compile_schema({"forged.typedef": "Chain model {\n[key] i32 Id\nChain Pet\n}"}))
    for name, text in csharp.generate(Job(name="Forged", schema=forged, runtime=False)).items():
        (folder / name).write_text(text, encoding="utf-8")
    for name, pets in FORGED_PETS.items():
        ids = np.arange(len(pets), dtype=np.int32)
        rows = Records(len(pets), {"Id": Numbers(ids), "Pet": Numbers(np.array(pets, dtype=np.int32))})
        content = write_package(forged, Dataset([Objects("Chain", rows, [PathRun("chain/", len(pets))])]))
        (folder / f"{name}.pkg").write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def arena_player(folder):
    return player.create(arena_job(), folder / "arena/csharp")


def test_literal_traces(arena_player):
    check_cases(arena_player)


def test_random_scripts(arena_player):
    check_random(arena_player)


@pytest.fixture(scope="module", params=["System.Text.Json", "Newtonsoft"])
def outcomes(request, folder):
    program = folder / request.param / "Cases.exe"
    program.parent.mkdir()
    options, references = ["-warnaserror", "-warn:9999", "-nowarn:1701,1702"], []
    if request.param == "Newtonsoft":
        references.append(shutil.copy(find_sdk().compiler.parents[2] / "Newtonsoft.Json.dll", program.parent))
        options.append("-define:POLYGLOT_NEWTONSOFT_JSON")
    compile_csharp([CASES, *folder.rglob("*.cs")], program, references=references, options=options, program=True)
    return run_cases(run_command(program), folder)


def run_cases(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.mark.parametrize("case", re.findall(r"public static void (\w+)", CASES.read_text(encoding="utf-8")))
def test_case(outcomes, case):
    assert outcomes[case] == "ok"


@pytest.mark.platforms
def test_the_cases_on_mono_with_newtonsoft(folder, tmp_path):
    library = find_sdk().compiler.parents[2] / "TestHostNetFramework/Newtonsoft.Json.dll"
    facades = [standard_reference().with_name(f"{name}.dll") for name in ("mscorlib", "System", "System.Core")]
    program = compile_csharp(
        [CASES, *folder.rglob("*.cs")],
        tmp_path / "Cases.exe",
        profile=Profile.STANDARD,
        references=[shutil.copy(library, tmp_path), *facades],
        options=["-define:POLYGLOT_NEWTONSOFT_JSON"],
        program=True,
    )
    outcomes = run_cases([find_mono() / "bin/mono", program], folder)
    assert set(outcomes.values()) == {"ok"}, outcomes


def test_unseen_and_forbidden_writes_do_not_compile(folder, tmp_path):
    (tmp_path / "Misuse.cs").write_text(MISUSE)
    with pytest.raises(InputError) as refused:
        compile_csharp([tmp_path / "Misuse.cs", *(folder / "arena").rglob("*.cs")], tmp_path / "Misuse.dll")
    found = re.findall(r"Misuse.cs\((\d+),\d+\): (\w+)", str(refused.value))
    assert found == [("5", "error"), ("6", "error"), ("7", "error"), ("8", "warning")]


def test_the_manuals_program_prints_what_it_says(tmp_path):
    manual = (ROOT / "docs" / "csharp-model.md").read_text(encoding="utf-8")
    program, printed = re.search(r"```csharp\n(.*?)```\s+```text\n(.*?)```", manual, re.DOTALL).groups()
    generate(GAME, tmp_path, languages=["csharp"])
    (tmp_path / "Program.cs").write_text(program)
    built = compile_csharp(list(tmp_path.rglob("*.cs")), tmp_path / "Program.exe", program=True)
    assert subprocess.run(run_command(built), capture_output=True, text=True).stdout == printed
