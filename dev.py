#!/usr/bin/env python3
"""Sets up .venv and runs the project's tasks.

python dev.py demo                     generate, build, conform and run the example game
python dev.py test [--platforms] ...   the linters, then pytest with any further arguments
python dev.py bench ...                the benchmarks
python dev.py fuzz ...                 the fuzzers
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

# Each program that a task needs, and the Debian packages that bring it. g++-multilib would remove the cross compilers.
TEST_PROGRAMS = {"g++": "g++", next(filter(shutil.which, BROWSERS), "chromium"): "chromium"}
FUZZ_PROGRAMS = {"g++": "g++", "clang++-22": "clang-22 libclang-rt-22-dev"}
PLATFORM_PROGRAMS = FUZZ_PROGRAMS | {
    "i686-linux-gnu-g++": "g++-i686-linux-gnu",
    "arm-linux-gnueabihf-g++": "g++-arm-linux-gnueabihf",
    "s390x-linux-gnu-g++": "g++-s390x-linux-gnu",
    "x86_64-w64-mingw32-g++-posix": "g++-mingw-w64-x86-64-posix",
    "qemu-s390x": "qemu-user",
}


def run(tool: str, *arguments: str) -> None:
    """Runs one of .venv's programs, and stops if it fails."""
    print("$", tool, *arguments, file=sys.stderr, flush=True)
    environment = os.environ | {"PATH": os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])}
    if status := subprocess.call([SCRIPTS / tool, *arguments], cwd=ROOT, env=environment):
        sys.exit(status)


def install() -> None:
    """Installs the project with every extra, unless that was done for this pyproject.toml."""
    settings = (ROOT / "pyproject.toml").read_bytes()
    stamp, digest = VENV / "pyproject.sha256", hashlib.sha256(settings + bytes(ROOT)).hexdigest()
    if stamp.is_file() and stamp.read_text() == digest:
        return
    if not any(SCRIPTS.glob("pip*")):
        if sys.version_info < (3, 15):  # noqa: UP036
            sys.exit("Polyglot needs Python 3.15 or later")
        venv.create(VENV, symlinks=os.name != "nt", with_pip=True)
    extras = ",".join(tomllib.loads(settings.decode())["project"]["optional-dependencies"])
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".[{extras}]")
    stamp.write_text(digest)


def require(programs: dict[str, str]) -> None:
    """Installs the missing programs if it may, as on a fresh CI machine. Otherwise it names their packages."""
    missing = {program: packages for program, packages in programs.items() if not shutil.which(program)}
    if not missing:
        return
    installing = ["apt-get", "install", "--yes", "--no-install-recommends", *" ".join(missing.values()).split()]
    if not shutil.which("apt-get") or os.geteuid() != 0:
        sys.exit(f"Not on PATH: {', '.join(missing)}. On Debian, run:\n  sudo {' '.join(installing)}")
    for command in (["apt-get", "update"], installing):
        print("$", *command, file=sys.stderr, flush=True)
        if status := subprocess.call(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}):
            sys.exit(status)


def demo(*arguments: str) -> None:
    run("polyglot", "generate", "schemas/game", "--out", "build/demo")
    run("polyglot", "build", "schemas/game", "--out", "build/demo")
    run("polyglot", "conform", "schemas/game", *arguments)
    run("python", "examples/demo/run.py", "build/demo")


def test(*arguments: str) -> None:
    require(TEST_PROGRAMS | (PLATFORM_PROGRAMS if "--platforms" in arguments else {}))
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
    run("pytest", "--numprocesses=auto", "--dist=loadfile", *arguments)


def bench(*arguments: str) -> None:
    run("python", "-m", "benchmarks", *arguments)


def fuzz(*arguments: str) -> None:
    require(FUZZ_PROGRAMS)
    run("python", "-m", "fuzz", *arguments)


def main(name: str = "", *arguments: str) -> int:
    task = {task.__name__: task for task in (demo, test, bench, fuzz)}.get(name)
    if task is None:
        print(__doc__)
        return 0 if name in ("-h", "--help") else 2
    install()
    task(*arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
