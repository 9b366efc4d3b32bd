"""Writes a workload's schemas, generated code and data for each peer."""

import sys
from pathlib import Path
from random import Random

import msgspec

from benchmarks.cache import cached
from benchmarks.peers import tools
from benchmarks.peers.documents import document_of
from benchmarks.processes import Command, run
from benchmarks.rendering import TEMPLATES, render
from benchmarks.workload import Workload, read_dataset

_MOST_KEYS = 100_000


def peer_code(workload: Workload) -> Path:
    """A folder with the peers' schemas, and what their compilers make of them in `cpp`, `csharp` and `python`."""
    shapes = workload.shapes
    schemas = {
        "flat.fbs": render("schemas/flat.fbs", shapes=shapes, keyed=True),
        "unkeyed.fbs": render("schemas/flat.fbs", shapes=shapes, keyed=False),
        "proto.proto": render("schemas/proto.proto", shapes=shapes),
        "capn.capnp": render("schemas/capn.capnp", shapes=shapes),
    }

    def make(folder: Path) -> None:
        for name, text in schemas.items():
            (folder / name).write_text(text)
        capnp = tools.capnproto()
        commands: tuple[Command, ...] = (
            [tools.flatc(), "--cpp", "--cpp-std", "c++17", "--scoped-enums", "-o", "cpp", "flat.fbs"],
            [tools.flatc(), "--python", "--gen-onefile", "-o", "python", "flat.fbs"],
            [tools.flatc(tools.FLATBUFFERS_CS), "--csharp", "--gen-object-api", "-o", "csharp", "flat.fbs"],
            [tools.protoc(), "--python_out=python", "proto.proto"],
            [tools.protoc(tools.PROTOBUF_CS), "--csharp_out=csharp", "proto.proto"],
            [capnp / "bin/capnp", "compile", f"-I{capnp}/include", f"-o{capnp}/bin/capnpc-c++:cpp", "capn.capnp"],
        )
        for command in commands:
            run(command, folder=folder)

    return cached(f"peer-code/{workload.name}", [*schemas.values(), Path(tools.__file__), Path(__file__)], make)


def peer_data(workload: Workload) -> Path:
    """A folder with the workload's data.

    | File | Holds |
    | --- | --- |
    | rows.json | the document: the input of flatc and System.Text.Json |
    | rows.pb | the same for protobuf |
    | rows.fb | the same for FlatBuffers, with shared strings |
    | indexed.fb | that, with what every lookup needs |
    | TABLE.keys | string keys to look up, shuffled, one a line |
    """
    code = peer_code(workload)

    def make(folder: Path) -> None:
        document = document_of(workload.shapes, read_dataset(workload.package))
        (folder / "rows.json").write_bytes(msgspec.json.encode(document))
        for table in workload.shapes.tables.values():
            if table.text_lookup:
                keys = [row[table.text_lookup.members[0].snake] for row in document[table.rows]]
                chosen = Random(workload.settings.seed).sample(keys, min(len(keys), _MOST_KEYS))
                (folder / f"{table.name}.keys").write_text("\n".join(chosen), encoding="utf-8")
        run([sys.executable, "-c", render("python/to_protobuf.py"), folder], folder=code / "python")
        run(flatc_binary(code, folder, folder))
        (folder / "repack.cpp").write_text(render("cpp/repack.cpp", shapes=workload.shapes))
        includes = [f"-I{path}" for path in (code / "cpp", tools.flatbuffers() / "include", TEMPLATES / "cpp")]
        run([tools.cpp_compiler(), "-std=c++20", "-O1", *includes, "repack.cpp", "-o", "repack"], folder=folder)
        run([folder / "repack"], folder=folder)
        (folder / "rows.bin").unlink()

    made_by = [Path(__file__).parent, TEMPLATES / "cpp/repack.cpp.j2"]
    return cached(f"peer-data/{workload.name}", [workload.package, str(code), *made_by], make)


def flatc_binary(code: Path, data: Path, out: Path) -> Command:
    """The command that makes OUT/rows.bin. With a key in the schema flatc would sort the rows, which takes longer."""
    return [tools.flatc(), "--binary", "-o", out, code / "unkeyed.fbs", data / "rows.json"]
