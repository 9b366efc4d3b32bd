"""Unity itself is not here: the package is compiled as C# 9 for .NET Standard 2.1, and run against a stand-in."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import polyglot
from polyglot.cli.main import main
from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, find_sdk, run_command
from tests.support.places import ROOT
from tests.support.servers import Process, serving

HERE = Path(__file__).parent


@pytest.fixture
def package(tmp_path):
    polyglot.init(tmp_path / "game")
    assert main(["generate", str(tmp_path / "game"), "--out", str(tmp_path / "out"), "--unity"]) == 0
    return tmp_path / "out/unity"


def guids(package):
    return {path.relative_to(package): yaml.safe_load(path.read_text())["guid"] for path in package.rglob("*.meta")}


def test_every_asset_has_a_meta_file_that_stays(package, tmp_path):
    assets = {path.relative_to(package) for path in package.rglob("[!.]*") if path.suffix != ".meta"}
    before = guids(package)
    assert set(before) == {Path(f"{asset}.meta") for asset in assets}
    assert len(set(before.values())) == len(before)
    assert json.loads((package / "package.json").read_text())["name"] == "com.polyglot.game"
    definitions = [json.loads(path.read_text()) for path in package.rglob("*.asmdef")]
    assert {name for one in definitions for name in one.get("references", ())} < {one["name"] for one in definitions}

    (tmp_path / "game/schemas/more.typedef").write_text("More { }")
    polyglot.generate(tmp_path / "game", tmp_path / "elsewhere", languages=["unity"])
    assert guids(tmp_path / "elsewhere/unity").items() > before.items()


def test_a_scene_rebuilds_loads_and_follows_the_server(package, tmp_path):
    options = ["-warnaserror", "-define:UNITY_5_3_OR_NEWER;DEVELOPMENT_BUILD"]
    sources = [HERE / "StandIn.cs", *(package / "Runtime").rglob("*.cs")]
    runtime = compile_csharp(sources, tmp_path / "Runtime.dll", profile=Profile.STANDARD, options=options)
    sources = [HERE / "Player.cs", ROOT / "examples/unity/Heroes.cs", *package.glob("[BE]*/*.cs")]
    player = compile_csharp(
        sources, tmp_path / "Player.exe", profile=Profile.STANDARD, references=[runtime], options=options, program=True
    )
    command = shutil.which("polyglot", path=Path(sys.executable).parent)
    with (
        serving(tmp_path / "game", "--no-editor") as server,
        Process(*run_command(player), command, server.url, cwd=tmp_path, env=find_sdk().environment) as game,
    ):
        game.expect("items: 4 4 4 4")
        game.expect("Knight, level 3, holds Iron Sword")
        table = tmp_path / "game/data/items.csv"
        table.write_text(table.read_text().replace("Iron", "Steel"))
        game.expect("Knight, level 3, holds Steel Sword")
