"""One C# program for each workload and runtime. The peers are a library, so that they are compiled once."""

import re
import shutil
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from benchmarks.cache import cached
from benchmarks.peers import tools
from benchmarks.peers.data import peer_code, peer_data
from benchmarks.processes import run
from benchmarks.rendering import TEMPLATES, render
from benchmarks.timing import OURS, Sample, parse_samples
from benchmarks.workload import Workload
from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, find_mono, find_sdk, run_command

HARNESS = TEMPLATES / "csharp/Harness.cs"
_CULTURAL = re.compile(r"(obj_\.\w+)\.CompareTo\(key\)")
_ORDINAL = r"string.CompareOrdinal(\1, key)"
TIERED = {"DOTNET_TC_CallCountingDelayMs": "0"}
"""The default JIT, but counting calls from the start, so that a short warm-up is enough."""
_UNTIERED = {"DOTNET_TieredCompilation": "0"}
"""One long loop is called too seldom to reach the last tier, so each side also gets a run without tiers."""


def run_csharp(
    workload: Workload, profile: Profile, operation: str, peers: list[str], source: Path | None = None
) -> list[Sample]:
    """A program for .NET Standard runs on Mono. `source` takes the place of the workload's package."""
    program = _program(workload, profile)
    command = run_command(program) if profile is Profile.NET else [str(find_mono() / "bin/mono"), str(program)]
    modes = [TIERED, _UNTIERED] if profile is Profile.NET and operation != "objects" else [TIERED]
    inputs = (source or workload.package, peer_data(workload), str(workload.settings.seconds / len(modes)))
    runs = [
        parse_samples(run([*command, *inputs, operation, OURS, *peers], environment=find_sdk().environment | mode))
        for mode in modes
    ]
    return [
        replace(min(samples, key=lambda one: one.value), allocated=max(one.allocated or 0 for one in samples))
        for samples in zip(*runs, strict=True)
    ]


@cache
def _program(workload: Workload, profile: Profile) -> Path:
    peers, generated = _peers(workload, profile), workload.generated("csharp")
    source = render("csharp/Polyglot.cs", shapes=workload.shapes, job=workload.job)

    def make(folder: Path) -> None:
        (folder / "Polyglot.cs").write_text(source)
        libraries = [Path(shutil.copy(library, folder)) for library in peers.glob("*.dll")]
        sources = [folder / "Polyglot.cs", *generated.rglob("*.cs")]
        compile_csharp(sources, folder / "Bench.exe", profile=profile, references=libraries, program=True)

    return cached(f"cs-program/{workload.name}/{profile}", [source, generated, str(peers)], make) / "Bench.exe"


def _peers(workload: Workload, profile: Profile) -> Path:
    code = peer_code(workload) / "csharp"
    names = ["FlatBuffers", "Protobuf", "Json"] if profile is Profile.NET else ["FlatBuffers"]
    texts = {f"{name}Sides.cs": render(f"csharp/{name}.cs", shapes=workload.shapes) for name in names}
    # The old flatc's ByKey compares by culture, which is slow and misses keys on Mono. Today's is ordinal.
    texts |= {file.name: _CULTURAL.sub(_ORDINAL, file.read_text()) for file in sorted((code / "Flat").glob("*.cs"))}

    def make(folder: Path) -> None:
        for name, text in texts.items():
            (folder / name).write_text(text)
        sources = [HARNESS, *folder.glob("*.cs"), *tools.flatbuffers_cs_sources()]
        options, libraries = [tools.FLATBUFFERS_CS_SWITCHES], []
        if profile is Profile.NET:
            generator = find_sdk().references.parents[1] / "analyzers/dotnet/cs/System.Text.Json.SourceGeneration.dll"
            sources.append(code / "Proto.cs")
            options.append(f'-analyzer:"{generator}"')
            libraries.append(Path(shutil.copy(tools.protobuf_cs_library(), folder)))
        compile_csharp(sources, folder / "Peers.dll", profile=profile, references=libraries, options=options)

    return cached(f"cs-peers/{workload.name}/{profile}", [*texts.values(), HARNESS, str(code)], make)
