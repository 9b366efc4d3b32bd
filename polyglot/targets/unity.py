"""The C# output as a package for Unity's Package Manager, with the little code that touches Unity."""

import json
from pathlib import PurePosixPath

import xxhash
from msgspec.structs import replace

from polyglot import __version__
from polyglot.targets import csharp
from polyglot.targets.csharp.names import Names
from polyglot.targets.naming import snake_case
from polyglot.targets.rendering import GENERATED_MARK, Job, templates

_RUNTIME_ASSEMBLY = "Polyglot.Runtime"
_LIVE = "POLYGLOT_LIVE"
_LIVE_IN_DEVELOPMENT = f"#if UNITY_EDITOR || (DEVELOPMENT_BUILD && !UNITY_WEBGL)\n#define {_LIVE}\n#endif\n"
_NEWTONSOFT = {"name": "com.unity.nuget.newtonsoft-json", "expression": "", "define": "POLYGLOT_NEWTONSOFT_JSON"}
_IMPORTERS = {".cs": "MonoImporter", ".asmdef": "AssemblyDefinitionImporter", ".json": "PackageManifestImporter"}


def generate(job: Job) -> dict[str, str]:
    names = Names(job.name, job.schema)
    package, assembly = f"com.polyglot.{snake_case(job.name)}", f"{names.namespace}.Bindings"
    files = {f"Bindings/{name}": text for name, text in csharp.generate(replace(job, runtime=False)).items()}
    shared = {
        "mark": GENERATED_MARK,
        "name": job.name,
        "namespace": names.namespace,
        "root": names.root,
        "group_option": json.dumps(f"--group={','.join(job.schema.groups)}"),
        "has_runtime": job.runtime,
    }
    for folder, file in (("Bindings", "Loading"), ("Bindings", "LiveData"), ("Editor", "RebuildMenu")):
        files[f"{folder}/{file}.cs"] = templates("unity").get_template(f"{file}.cs.j2").render(shared)
    documents: dict[str, object] = {
        "package.json": {
            "name": package,
            "version": __version__,
            "displayName": f"{job.name} data",
            "description": GENERATED_MARK,
            "unity": "2021.3",
            "dependencies": {"com.unity.modules.unitywebrequest": "1.0.0"},
        },
        f"Bindings/{assembly}.asmdef": {"name": assembly, "references": [_RUNTIME_ASSEMBLY], "allowUnsafeCode": True},
        f"Editor/{assembly}.Editor.asmdef": {"name": f"{assembly}.Editor", "includePlatforms": ["Editor"]},
    }
    if job.runtime:
        for name, text in csharp.runtime_files().items():
            banner, code = text.split("\n", 1)
            files[name] = f"{banner}\n{_LIVE_IN_DEVELOPMENT}{code}" if f"#if {_LIVE}" in code else text
        definition = {"name": _RUNTIME_ASSEMBLY, "allowUnsafeCode": True, "versionDefines": [_NEWTONSOFT]}
        documents[f"Runtime/{_RUNTIME_ASSEMBLY}.asmdef"] = definition
    files |= {name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()}
    folders = {str(folder) for name in files for folder in PurePosixPath(name).parents[:-1]}
    return files | {f"{name}.meta": _meta(package, name, name in folders) for name in (*sorted(folders), *files)}


def _meta(package: str, name: str, is_folder: bool) -> str:
    """The GUID follows from the name alone, so scenes keep their references on every machine."""
    guid = xxhash.xxh3_128_hexdigest(f"{package}/{name}".encode())
    importer = "folderAsset: yes\nDefaultImporter" if is_folder else _IMPORTERS[PurePosixPath(name).suffix]
    return f"fileFormatVersion: 2\nguid: {guid}\n{importer}:\n  externalObjects: {{}}\n"
