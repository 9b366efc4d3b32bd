"""Reading from C#, on .NET and on Mono, which Unity runs on."""

from functools import partial

from benchmarks.programs.csharp import run_csharp
from benchmarks.results import Result, result_of
from benchmarks.rows.row import DATA, Row
from benchmarks.rows.updating import update_rows
from benchmarks.timing import Sample
from benchmarks.updates import update_inputs
from benchmarks.workload import Workload
from polyglot.conformance.csharp.toolchain import Profile


def _in_place(operation: str, profile: Profile, workload: Workload) -> Result:
    result = result_of(workload.name, run_csharp(workload, profile, operation, ["FlatBuffers"]))
    if result.allocated:
        result.faults.append(f"{result.allocated:,} bytes allocated")
    return result


def _objects(profile: Profile, workload: Workload) -> Result:
    # The other two peers do not compile for .NET Standard without NuGet.
    others = ["protobuf", "System.Text.Json"] if profile is Profile.NET else []
    return result_of(workload.name, run_csharp(workload, profile, "objects", ["FlatBuffers", *others]))


def _updates(workload: Workload, operation: str) -> list[Sample]:
    return run_csharp(workload, Profile.NET, operation, ["protobuf", "copy"], update_inputs(workload))


ROWS = [
    Row("cs.read", "read every field", 8, DATA, partial(_in_place, "read", Profile.NET)),
    Row("cs.find", "look up by string key", 5, DATA, partial(_in_place, "find", Profile.NET)),
    Row("cs.objects", "bytes to classes", 2, DATA, partial(_objects, Profile.NET)),
    *update_rows("cs", _updates, 2),
    Row("mono.read", "read every field", None, DATA, partial(_in_place, "read", Profile.STANDARD)),
    Row("mono.find", "look up by string key", None, DATA, partial(_in_place, "find", Profile.STANDARD)),
    Row("mono.objects", "bytes to classes", None, DATA, partial(_objects, Profile.STANDARD)),
]
