"""Installed outside the checkout, the main commands work, and so do the consumer projects in examples/."""

import os
import re
import shutil
import subprocess
import sys
import venv
from functools import partial

import pytest
import yaml

from polyglot import __version__
from polyglot.conformance.csharp.toolchain import find_sdk, standard_reference
from polyglot.conformance.provision import provision
from tests.support.cpp_programs import STRICT
from tests.support.places import ROOT

HEROES = "Knight, level 3, holds Iron Sword\nMage, level 1, holds Oak Staff\n"


def run(*command, cwd, env=os.environ, status=0):
    environment = {name: value for name, value in env.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert min(result.returncode, 1) == status, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def from_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl")).as_uri()


def from_git(folder):
    """A repository of the working tree, so that what is tested is not an earlier commit."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), ("commit", "--message", "Snapshot")):
        run("git", *settings, *command, cwd=folder)
    return f"git+{folder.as_uri()}"


def install(url, folder):
    """A new environment with only Polyglot in it, and the variables that activate it."""
    venv.create(folder, symlinks=os.name != "nt")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder,
        "install",
        "--no-compile",
        f"polyglot-schema[conform] @ {url}",
        cwd=folder,
    )
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    variables["PATH"] = os.pathsep.join([str(scripts), *os.get_exec_path()])
    assert run("polyglot", "where", "templates", cwd=folder, env=variables).startswith(str(folder))
    return variables


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return install(from_wheel(tmp_path_factory.mktemp("wheel")), tmp_path_factory.mktemp("env"))


@pytest.fixture
def git_url(tmp_path_factory):
    return install(from_git(tmp_path_factory.mktemp("repository")), tmp_path_factory.mktemp("env"))


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_a_new_environment_can_init_generate_build_and_conform(source, request, tmp_path):
    env = request.getfixturevalue(source)
    polyglot = partial(run, "polyglot", cwd=tmp_path, env=env)
    polyglot("init", "game")
    polyglot("generate", "game", "--out", "out")
    polyglot("build", "game", "--out", "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} >= {"python", "cpp", "csharp", "main.pkg"}
    said = polyglot("conform", "game", "--generated", "out", env=env | {"CXXFLAGS": " ".join(STRICT)})
    assert "read alike in Python, C#, C++" in said


def consumer(name, tmp_path, env):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / "my app")
    run("polyglot", "init", "game", cwd=folder, env=env)
    return folder


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def stamps(folder):
    return {
        path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.suffix in (".pkg", ".stamp", ".o", ".dll")
    }


def check_rebuilds(folder, output, build, play):
    """Nothing is done twice, and nothing that changes is missed. Ends with a wrong schema."""
    build()
    assert play() == HEROES
    before = stamps(output)
    build()
    assert stamps(output) == before

    heroes = folder / "game/data/objs/heroes"
    shutil.copy2(heroes / "knight.json", heroes / "twin.json")
    build()
    assert play() == HEROES + HEROES.splitlines(keepends=True)[0]
    assert {path.suffix for path, time in stamps(output).items() if time != before[path]} == {".pkg", ".stamp"}

    (heroes / "twin.json").unlink()
    edit(folder / "game/schemas/game.typedef", "u8 Level = 1", "u16 Level = 2")
    build()
    assert play() == HEROES.replace("level 1", "level 2")
    edit(folder / "game/schemas/game.typedef", "u16", "u61")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake(wheel, tmp_path, generator):
    folder = consumer("cmake", tmp_path, wheel)
    here = partial(run, cwd=folder, env=wheel)
    here("cmake", "-G", generator, "-B", "build", "-DCMAKE_CXX_COMPILER_WORKS=1")
    build = partial(here, "cmake", "--build", "build")
    check_rebuilds(folder, folder / "build", build, partial(here, folder / "build/heroes"))
    build(status=1)


def test_msbuild(wheel, tmp_path):
    folder, sdk = consumer("dotnet", tmp_path, wheel), find_sdk()
    env = sdk.environment | {"PATH": wheel["PATH"], "NUGET_PACKAGES": str(tmp_path / "nuget")}
    dotnet = partial(run, sdk.dotnet, cwd=folder, env=env)
    runtime = run("polyglot", "where", "runtime-cs", cwd=folder, env=wheel).strip()
    (folder / "feed").mkdir()
    packs = [
        shutil.copytree(one, tmp_path / "packs" / one.name, copy_function=os.symlink)
        for one in (standard_reference().parents[3], *sdk.root.glob("packs/Microsoft.*"))
    ]
    offline = ("--source", folder / "feed", f"-p:NetCoreTargetingPackRoot={packs[0].parent}")
    dotnet(
        "pack",
        runtime,
        "--artifacts-path",
        tmp_path / "scratch",
        "--output",
        "feed",
        "--disable-build-servers",
        *offline,
    )
    assert [file.name for file in (folder / "feed").iterdir()] == [f"Polyglot.Runtime.{__version__}.nupkg"]

    build = partial(dotnet, "build", "--disable-build-servers", "-p:UseAppHost=false")
    check_rebuilds(folder, folder, build, partial(dotnet, "bin/Debug/net10.0/Heroes.dll"))
    assert re.search(r"game\.typedef\(\d+,\d+\): error PG0001: unknown type 'u61'", build(status=1))


@pytest.fixture
def repository(wheel, tmp_path):
    """A game's repository, with committed bindings and a release."""
    folder = consumer("ci", tmp_path, wheel)
    (folder / "tools/polyglot").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", folder / "tools/polyglot")
    run("git", "init", cwd=folder)
    run("polyglot", "generate", "game", "--out", "generated", cwd=folder, env=wheel)
    run("polyglot", "build", "game", "--out", "released", cwd=folder, env=wheel)
    return folder


def test_the_github_action(wheel, repository):
    actionlint = provision("actionlint", "actionlint") / "bin/actionlint"
    run(actionlint, cwd=repository)

    action = yaml.safe_load((ROOT / "action.yml").read_text())
    workflow = yaml.safe_load((repository / ".github/workflows/data.yml").read_text())
    given = {name: one["default"] for name, one in action["inputs"].items()} | workflow["jobs"]["data"]["steps"][-1][
        "with"
    ]
    values = {f"inputs.{name}": value for name, value in given.items()} | {"steps.python.outputs.python-path": "python"}
    step = action["runs"]["steps"][-1]
    env = wheel | {name: values[expression.strip("${} ")] for name, expression in step["env"].items()}
    env["CONFORM"] = "false"  # The same command is run above.
    play = partial(run, "bash", "-eo", "pipefail", "-c", step["run"], cwd=repository, env=env)
    play()
    assert (repository / "build/packages/main.pkg").read_bytes() == (repository / "released/main.pkg").read_bytes()
    edit(repository / "game/schemas/game.typedef", "u8 Level", "u16 Level")
    assert "::error file=generated/cpp/game.hpp::" in play(status=1)
    edit(repository / "game/schemas/game.typedef", "loctext Name", "[no-out] loctext Name")
    assert "Hero.Name is gone" in play(status=1, env=env | {"GENERATED": ""})


def test_the_pre_commit_hooks(wheel, repository):
    run(sys.executable, "-m", "pre_commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml", cwd=repository)
    entries = {hook["id"]: hook["entry"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    hooks = yaml.safe_load((repository / ".pre-commit-config.yaml").read_text())["repos"][0]["hooks"]
    assert [hook["id"] for hook in hooks] == list(entries)
    play = [partial(run, *entries[hook["id"]].split(), *hook["args"], cwd=repository, env=wheel) for hook in hooks]
    for hook in play[:-1]:
        hook()
    play[-1]("--lang", "python")
    edit(repository / "game/schemas/game.typedef", "u32? Price", "string? Price")
    play[0](status=1)
    play[2](status=1)
