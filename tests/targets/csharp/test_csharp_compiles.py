"""Any schema that is accepted compiles without warnings, whatever it calls things."""

import re
import subprocess

import pytest

from polyglot.analysis.compiler import compile_schema
from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, run_command
from polyglot.diagnostics import InputError
from polyglot.ir import select
from polyglot.pipeline.building import build
from polyglot.project.loading import load_project, load_schema
from polyglot.targets.csharp import generate, runtime_files
from polyglot.targets.rendering import Job
from tests.support.places import EVERY_TYPE, GAME, HARD_NAMES, ROOT

AWKWARD = "\n".join(
    [
        *(
            f"{name}\n{{\n[key] i32 {name}\nptr[] {name} Others\n}}"
            for name in """Schema Package Object TypeId Runtime Internal System Math Span Array List Fixed Utf8Text T
            Generic ReadFields Polyglot UnityEngine Info Obsolete Encoding""".split()  # noqa: SIM905
        ),
        "enum Keywords { class, value__, EASE_IN, _3d }",
        "/// a */ <b> & \\\nBase\n{\ni32 DerivedView\ni32 Derived\nbool IsNull\nstring Walk\ni32 Untyped\n"
        "[index] i32 Level\n[deprecated] Keywords Old\n}",
        "[index(Class, Low, View)]\nDerived : Base\n{\nname Class\nu8 Low\nstring View\ni32" + "[]" * 16 + " Deep\n}",
        "Wide\n{\nmap<name, string[2]?>[2][] A\nbigint?[] B\ncurve? C\nname?[3] D\nBase?[] E\nfile[2] F\n}",
        "Root rtti\n{\n}",
        *(f"Sub{number} : Root\n{{\n}}" for number in range(3)),
    ]
)
UNITY = "#pragma warning disable 1591\n" + (ROOT / "tests/targets/unity/StandIn.cs").read_text()
UNITY += "static class Use { static UnityEngine.Color Tint(Game.EffectView effect) => effect.Tint; }"


def job_of(folder, **options):
    project = load_project(folder)
    return Job(name=project.name, schema=select(load_schema(project), ()), **options)


def compile_files(folder, files, *options, **keywords):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    strict = ["-warnaserror", "-warn:9999", f"-doc:{folder / 'doc.xml'}", *options]
    return compile_csharp([folder / name for name in files], folder / "out.dll", options=strict, **keywords)


def test_awkward_names_compile_beside_the_runtime(tmp_path):
    schema = compile_schema({"awkward.typedef": AWKWARD})
    jobs = [Job(name=name, schema=schema, runtime=False) for name in ("Polyglot", "Runtime", "System", "My.class")]
    jobs += [job_of(HARD_NAMES), Job(name="Nothing", schema=compile_schema({}), runtime=False)]
    files = {f"{job.name}/{name}": text for job in jobs for name, text in generate(job).items()}
    files["Use.cs"] = """static class Use
    {
        static int Read(byte[] bytes) => Polyglot.Schema.Open(bytes).All<Polyglot.SchemaView>()[0].ToObject().Schema;
        static object[] Renamed => new object[] { new Polyglot.Package_(), new My.class_.Object().Object_ };
    }"""
    assert compile_files(tmp_path, files, profile=Profile.STANDARD).exists()


def test_code_without_a_runtime_checks_its_version(tmp_path):
    library = compile_files(tmp_path / "runtime", runtime_files(), profile=Profile.STANDARD)
    files = generate(job_of(EVERY_TYPE, runtime=False))
    options = {"profile": Profile.STANDARD, "references": [library]}
    compile_files(tmp_path, files, "-unsafe-", f"-out:{tmp_path / 'user.dll'}", **options)
    files["Schema.cs"] = files["Schema.cs"].replace("RuntimeVersion1", "RuntimeVersion2")
    with pytest.raises(InputError, match="NeedsPolyglotRuntimeVersion2"):
        compile_files(tmp_path, files, f"-out:{tmp_path / 'user.dll'}", **options)


def test_vectors_convert_to_types_shaped_like_unitys(tmp_path):
    files = generate(job_of(GAME)) | {"Unity.cs": UNITY}
    assert compile_files(tmp_path, files, "-define:UNITY_5_3_OR_NEWER", profile=Profile.STANDARD).exists()


def test_a_new_type_leaves_other_files_alone():
    sources = {"a.typedef": "Mid\n{\nptr[] Top Tops\n}", "b.typedef": "Top\n{\n}"}
    before = generate(Job(name="Game", schema=compile_schema(sources)))
    after = generate(Job(name="Game", schema=compile_schema(sources | {"c.typedef": "Aaa\n{\n}"})))
    assert {name for name in after if after[name] != before.get(name)} == {"CTypes.cs", "Package.cs", "Schema.cs"}


def test_the_manuals_program_prints_what_it_says(tmp_path):
    manual = (ROOT / "docs" / "csharp.md").read_text(encoding="utf-8")
    program, printed = re.search(r"```csharp\n(.*?)```\s+```text\n(.*?)```", manual, re.DOTALL).groups()
    build(GAME, tmp_path / "out")
    built = compile_files(tmp_path, generate(job_of(GAME)) | {"Program.cs": program}, program=True)
    assert subprocess.run(run_command(built), cwd=tmp_path, capture_output=True, text=True).stdout == printed
