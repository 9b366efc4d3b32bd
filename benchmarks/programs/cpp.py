"""One C++ program for each workload, with every side in a translation unit of its own."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from benchmarks.cache import cached
from benchmarks.peers import tools
from benchmarks.peers.data import peer_code, peer_data
from benchmarks.processes import run
from benchmarks.rendering import TEMPLATES, render
from benchmarks.timing import OURS, Sample, parse_samples
from benchmarks.updates import update_inputs
from benchmarks.workload import Workload
from polyglot.targets.cpp.names import Names, header_name

FLAGS = ("-std=c++20", "-O3", "-DNDEBUG")
_HARNESS = TEMPLATES / "cpp"


def run_cpp(workload: Workload, operation: str, peers: list[str]) -> list[Sample]:
    inputs = (workload.package, peer_data(workload), str(workload.settings.seconds))
    return parse_samples(run([_program(workload), *inputs, operation, OURS, *peers]))


def run_cpp_update(workload: Workload, operation: str) -> list[Sample]:
    """A program of its own, so that the other rows need not link protobuf."""
    protobuf = tools.protoc().parents[1]
    schema = peer_code(workload) / "proto.proto"
    command: list[str | Path] = [tools.protoc(), f"-I{schema.parent}", schema]
    code = cached(f"protobuf-cpp/{workload.name}", [schema], lambda to: run([*command, f"--cpp_out={to}"]))
    job, generated, theirs = workload.job, workload.generated("cpp"), [code, protobuf / "include"]
    ours = render("cpp/updates.cpp", names=Names(job.name, job.schema), header=header_name(job.name))
    units = {
        "protobuf": render("cpp/protobuf.cpp", shapes=workload.shapes),
        "protobuf-schema": (code / "proto.pb.cc").read_text(),
        "updates-main": (_HARNESS / "main.cpp").read_text(),
    }
    objects = [_compile(f"{workload.name}/{name}", source, theirs, str(theirs)) for name, source in units.items()]
    objects.append(_compile(f"{workload.name}/updates", ours, [generated], generated))
    libraries = protobuf / "lib"
    link = [tools.cpp_compiler(), *map(str, objects), f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lprotobuf"]
    link += ["-Wl,--as-needed", *map(str, sorted(libraries.glob("libabsl_*.so"))), "-Wl,--allow-shlib-undefined"]
    program = cached(f"cpp-program/{workload.name}/updates-linked", link, lambda to: run([*link, "-o", to / "bench"]))
    inputs = (update_inputs(workload), peer_data(workload), str(workload.settings.seconds))
    return parse_samples(run([program / "bench", *inputs, operation, OURS, "protobuf", "copy"]))


@cache
def _program(workload: Workload) -> Path:
    code = peer_code(workload) / "cpp"
    theirs = [code, tools.flatbuffers() / "include", tools.capnproto() / "include"]
    units = {name: render(f"cpp/{name}.cpp", shapes=workload.shapes) for name in ("flatbuffers", "capnp", "plain")}
    units |= {"capnp-schema": (code / "capn.capnp.c++").read_text(), "main": (_HARNESS / "main.cpp").read_text()}
    job = workload.job
    ours = render(
        "cpp/polyglot.cpp", shapes=workload.shapes, names=Names(job.name, job.schema), header=header_name(job.name)
    )
    generated = workload.generated("cpp")
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(_compile, f"{workload.name}/polyglot", ours, [generated], generated)]
        for name, source in units.items():
            futures.append(pool.submit(_compile, f"{workload.name}/{name}", source, theirs, str(theirs)))
    objects = [future.result() for future in futures]
    libraries = tools.capnproto() / "lib"
    link = [tools.cpp_compiler(), *map(str, objects), f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lcapnp", "-lkj"]
    return cached(f"cpp-program/{workload.name}/linked", link, lambda to: run([*link, "-o", to / "bench"])) / "bench"


def _compile(name: str, source: str, includes: list[Path], headers: Path | str) -> Path:
    """`headers` stands for the content of `includes`."""
    command = [tools.cpp_compiler(), *FLAGS]

    def make(folder: Path) -> None:
        (folder / "unit.cpp").write_text(source)
        run([*command, *(f"-I{path}" for path in (_HARNESS, *includes)), "-c", "unit.cpp"], folder=folder)

    return cached(f"cpp-program/{name}", [source, headers, _HARNESS / "harness.hpp", *command], make) / "unit.o"
