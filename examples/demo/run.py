"""Compiles and runs the three programs beside this file.

Its argument is the folder that `polyglot generate` and `polyglot build` wrote the example game into.
"""

import os
import subprocess
import sys
from pathlib import Path

from polyglot.conformance.csharp.toolchain import compile_csharp, run_command

HERE = Path(__file__).resolve().parent


def main(out: Path) -> None:
    program = out / "demo-cpp"
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-std=c++20", "-I", out / "cpp", HERE / "demo.cpp", "-o", program], check=True)
    assembly = compile_csharp([HERE / "Demo.cs", *(out / "csharp").rglob("*.cs")], out / "Demo.dll", program=True)
    commands = {"Python": [sys.executable, HERE / "demo.py"], "C#": run_command(assembly), "C++": [program]}
    for language, command in commands.items():
        print(f"\n{language}", flush=True)
        subprocess.run([*command, out / "main.pkg"], env=os.environ | {"PYTHONPATH": str(out / "python")}, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
