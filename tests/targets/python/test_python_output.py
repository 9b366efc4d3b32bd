"""Generated Python as files: how it is named, and what linters and type checkers make of it."""

import inspect
import math
import os
import re
import subprocess
import sys

import pytest

from polyglot.project.loading import load_project, load_schema
from polyglot.targets.python import generate, load
from polyglot.targets.python.loading import load_sources
from polyglot.targets.rendering import Job
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES, ROOT
from tests.support.python_bindings import built, job_of

AWKWARD = """
enum I { O, None }
[deprecated] Old { i32 Value }
None { type<Warning> Type\n i32[] List\n map<string, bool> Dict\n string Str\n i32 Value\n Old Old }
Warning { [index] i32 Low\n f32 Float = nan }
[index(Low, High)]
Package { i32 Low\n i32 High\n [deprecated] ptr! Package Gone\n [deprecated] i32[] Many }
"""
PROGRAM = """
from tools import every_type, game

package = game.open("main.pkg")
sword = package.find(game.WeaponView, "items/sword")
assert sword is not None
price: int | None = sword.price
owned: game.Weapon = sword.to_object()
owned.parts.append(game.Item(id="nail", icon=game.Texture()))
moves: list[str] = [move.name for move in package.move_by_power(55)]
sword.level = 3  # assignment
owned.level = "3"  # assignment
package.move_by_id("3")  # arg-type
game.Item(id="nail")  # call-arg
print(every_type.Defaults(old=2).old)  # deprecated
print(every_type.open("").all(every_type.DefaultsView)[0].old)  # deprecated
"""


def run(folder, *arguments):
    environment = os.environ | {"MYPYPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the package `tools`, with generated packages moved into it."""
    folder = tmp_path_factory.mktemp("generated")
    projects = map(load_project, (GAME, EVERY_TYPE, HARD_NAMES))
    jobs = [Job(name=project.name, schema=load_schema(project)) for project in projects]
    files = {"__init__.py": ""}
    for job in (*jobs, job_of(AWKWARD, "Json"), job_of("", "Nothing")):
        files |= generate(job)
    for name, text in files.items():
        (folder / "tools" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "tools" / name).write_text(text, "utf-8")
    return folder


def test_it_imports_from_a_subpackage_without_warnings_or_the_compiler(folder):
    imports = "".join(f"from tools.{path.parent.name} import *\n" for path in folder.glob("tools/*/py.typed"))
    script = imports + "import sys\nprint({'lark', 'jinja2', 'polyglot.analysis'} & sys.modules.keys())"
    result = run(folder, "-W", "error", "-c", script)
    assert (result.stdout, result.stderr) == ("set()\n", "")


def test_ruff_accepts_it(folder):
    for options in (["--isolated", "--target-version", "py315"], ["--config", ROOT / "pyproject.toml"]):
        result = run(folder, "-m", "ruff", "check", *options, "tools")
        assert result.returncode == 0, result.stdout + result.stderr


def test_mypy_accepts_it_and_finds_a_programs_mistakes(folder):
    (folder / "program.py").write_text(PROGRAM)
    options = ("--strict", "--enable-error-code", "deprecated", "--follow-imports", "silent")
    result = run(folder, "-m", "mypy", *options, "tools", "program.py")
    found = re.findall(r"^(.+?):(\d+): error: .*\[(.+)\]$", result.stdout, re.MULTILINE)
    lines = enumerate(PROGRAM.split("\n"), 1)
    assert found == [("program.py", str(n), line.partition("# ")[2]) for n, line in lines if "#" in line], result.stdout


@pytest.mark.parametrize(
    ("project", "package"),
    [("Studio.Game", "studio_game"), ("Polyglot", "polyglot_"), ("Json", "json_"), ("Class", "class_")],
)
def test_the_name_of_the_package(project, package):
    assert {path.partition("/")[0] for path in generate(job_of("A {}", project))} == {package}


def test_reserved_names_get_an_underscore():
    sample = load(job_of(AWKWARD))
    assert (sample.None_().type, sample.I.NONE) == (sample.Warning_, 1)
    assert list(inspect.signature(sample.Package.package_by_low_high_range).parameters) == [
        "self",
        "low",
        "low_",
        "high",
    ]
    assert sample.PackageView.__name__ == "PackageView"


def test_hard_defaults_and_documentation_stay_what_they_are():
    sample, _ = built(HARD_NAMES)
    extremes, quoting = sample.Extremes(), sample.Quoting()
    assert (math.isnan(extremes.nan), extremes.minus_inf, str(extremes.minus_zero)) == (True, -math.inf, "-0.0")
    assert (extremes.least_i64, extremes.greatest_u64, extremes.member) == (-(2**63), 2**64 - 1, -1)
    assert (quoting.backslash, quoting.quotes) == ("ends in \\", "\"\"\" '''")
    assert 'Ends a docstring: """ and holds escapes: \\N \\u12 \\x\n' in sample.Quoting.__doc__


def test_the_whole_schema_loads_for_tools():
    game = load(Job(name="Game", schema=load_schema(load_project(GAME))))
    assert game.Item(icon=game.Texture(), loot=game.LootTable()).loot.entries == []


def test_code_from_another_version_is_refused():
    files = {path: text.replace("version=1", "version=0") for path, text in generate(job_of("A {}")).items()}
    with pytest.raises(ImportError, match="polyglot generate"):
        load_sources(files)
