"""Installed outside the checkout, from a wheel and from a git URL, the main commands work."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support.places import ROOT


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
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


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_a_new_environment_can_init_generate_build_and_conform(source, tmp_path):
    url = source(tmp_path / "source")
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = (sys.executable, "-m", "pip", "--python", tmp_path / "env")
    run(*pip, "install", "--no-compile", f"polyglot-schema[conform] @ {url}", cwd=tmp_path)
    where = run(scripts / "python", "-c", "import polyglot; print(polyglot.__file__)", cwd=tmp_path)
    assert where.startswith(str(tmp_path / "env"))

    run(scripts / "polyglot", "init", "game", cwd=tmp_path)
    run(scripts / "polyglot", "generate", "game", "--out", "out", cwd=tmp_path)
    run(scripts / "polyglot", "build", "game", "--out", "out", cwd=tmp_path)
    assert {path.name for path in (tmp_path / "out").iterdir()} >= {"python", "cpp", "csharp", "main.pkg"}
    output = run(scripts / "polyglot", "conform", "game", "--generated", "out", cwd=tmp_path)
    assert output.endswith("read alike in Python, C#, C++\n")
