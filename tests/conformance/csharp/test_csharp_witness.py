import json
import subprocess
from random import Random

import pytest

from polyglot.conformance.csharp import toolchain
from polyglot.conformance.csharp.compiling import compile_walker
from polyglot.conformance.csharp.witness import create, question_line
from polyglot.conformance.damage import resealed
from polyglot.conformance.witness import Arithmetic, Find, Form, Load
from polyglot.diagnostics import InputError, fail
from polyglot.ir import fingerprint
from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from polyglot.runtime.errors import PackageError
from polyglot.runtime.opening import open_image
from polyglot.targets.rendering import Job
from tests.support.places import EVERY_TYPE, GAME


def prepared(project, name, folder):
    built = build(project, folder)
    generate(project, folder, languages=["csharp"])
    return Job(name=name, schema=built.schema), folder / "csharp", built.files["main"]


@pytest.fixture(scope="module")
def every_type(tmp_path_factory):
    return prepared(EVERY_TYPE, "EveryType", tmp_path_factory.mktemp("every-type"))


def python_verdict(job, package):
    try:
        open_image(package, schema=job.schema, encoded_schema=job.encoded_schema)
    except PackageError as error:
        return error.reason
    return "ok"


def forged(random, package):
    """One change, with the fingerprint and the checksum made right so that the rules behind them are reached."""
    position = random.randrange(32, len(package))
    byte = random.choice([0, 1, 0xFF, package[position] ^ 1 << random.randrange(8), package[position] + 4 & 0xFF])
    package = resealed(package, position, bytes([byte]))
    schema = package[40 : 40 + int.from_bytes(package[32:36], "little")]
    return resealed(package, 24, fingerprint(schema).to_bytes(8, "little"))


def test_forged_packages_get_pythons_verdict_and_read_safely(every_type, tmp_path):
    job, generated, file = every_type
    witness, random, package, load = create(job, generated), Random(1), file.read_bytes(), Load(tmp_path / "copy.pkg")
    verdicts = []
    for round_ in range(1500):
        load.package.write_bytes(copy := forged(random, package))
        verdict, message = witness.verdict(load)
        assert verdict == python_verdict(job, copy), (round_, message)
        if verdict == "ok" and round_ % 10 == 0:
            walker = witness._open(load)
            assert b"Exception" not in bytes(walker.NextBatch(round_ % 20 == 0)), round_
        verdicts.append(verdict)
    assert set(verdicts) >= {"ok", "damaged", "schema"}


def test_the_program_gives_the_same_readings(every_type):
    job, generated, file = every_type
    witness, command = create(job, generated), toolchain.run_command(compile_walker(job, generated))

    def run(mode, text=""):
        done = subprocess.run([*command, mode, file], input=text.encode(), capture_output=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    rows = list(map(list, witness.read(Load(file), Form.VIEW)))
    assert run("view") == run("object") == rows
    questions = [Find(rows[0][1], rows[0][0]), Arithmetic(-(2**63), -1_000_000)]
    assert run("answer", "\n".join(question_line(job.schema, one) for one in questions)) == [
        rows[0][:2],
        [-(2**63), 1_000_000 - 2**63, 2**63 - 1, 2**63 - 1, 2**63 - 1, "-9223372036854.775808"],
    ]


def test_a_wild_accessor_is_an_error_at_its_field(tmp_path):
    job, generated, file = prepared(GAME, "Game", tmp_path)
    source = generated / "ItemsTypes.cs"
    text = source.read_text(encoding="utf-8")
    at = text.index("Raw.Text(_package, _at", text.index("struct MoveView")) + len("Raw.Text(_package, _at")
    source.write_text(f"{text[:at]} + 0x10000000{text[at:]}", encoding="utf-8")
    witness = create(job, generated)
    views, objects = ({path: fields for path, _, fields in witness.read(Load(file), form)} for form in Form)
    assert views["moves/1"] == [1, "InvalidOperationException: a read leaves the package", 40, 100, None]
    assert objects["moves/1"][1] != "Slash"
    assert views["items/sword"] == objects["items/sword"]


def test_without_dotnet_the_error_says_why(monkeypatch, tmp_path):
    monkeypatch.setenv("DOTNET_ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(toolchain, "provision", lambda *_: fail("cannot get dotnet-sdk: no network"))
    with pytest.raises(InputError, match=r"no \.NET SDK 10 or later.*no network"):
        toolchain.find_sdk.__wrapped__()


def test_the_users_newest_sdk_is_preferred(monkeypatch, tmp_path):
    files = [f"sdk/{version}/Roslyn/bincore/csc.dll" for version in ("9.0.300", "10.0.99", "10.0.100")]
    for name in ["dotnet", "packs/Microsoft.NETCore.App.Ref/10.0.1/ref/net10.0/System.Runtime.dll", *files]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("DOTNET_ROOT", str(tmp_path))
    assert toolchain.find_sdk.__wrapped__().compiler == tmp_path / files[-1]
