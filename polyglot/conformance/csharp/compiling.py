"""Compiles generated C# together with its walker and its player, once for each content."""

import hashlib
import tempfile
from pathlib import Path

from polyglot.conformance.csharp.toolchain import Profile, compile_csharp, find_sdk
from polyglot.conformance.csharp.walking import WALKER_FOLDER, walker_source
from polyglot.diagnostics import Location, fail
from polyglot.files import user_cache
from polyglot.targets.csharp import runtime_files
from polyglot.targets.rendering import Job

_PLAYER_FOLDER = Path(__file__).parent / "playing"
_OPTIONS = ("-define:POLYGLOT_VERIFY_READS", "-main:PolyglotWalker")


def compile_walker(job: Job, generated: Path, profile: Profile = Profile.NET) -> Path:
    """The program, in the user's cache. walker/Walker.cs says how to call it."""
    sources = {"Typed.cs": walker_source(job).encode()}
    if not job.runtime:
        sources |= {name: text.encode() for name, text in runtime_files().items()}
    try:
        for prefix, folder in (("walker", WALKER_FOLDER), ("player", _PLAYER_FOLDER), ("generated", generated)):
            sources |= {f"{prefix}/{one.relative_to(folder)}": one.read_bytes() for one in sorted(folder.rglob("*.cs"))}
        digest = hashlib.sha256(repr((sources, profile, _OPTIONS, find_sdk().compiler)).encode()).hexdigest()[:24]
        program = user_cache("csharp") / digest / f"Walker{digest}.exe"
        if not program.exists():
            _compile(sources, program, profile)
    except OSError as error:
        fail(f"cannot compile the C# code: {error.strerror}", Location(str(error.filename or generated)))
    return program


def _compile(sources: dict[str, bytes], program: Path, profile: Profile) -> None:
    """The program appears last and whole, since another process may be compiling the same one."""
    program.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
        for name, content in sources.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        files = (Path(scratch, name) for name in sources)
        built = compile_csharp(files, Path(scratch, program.name), profile=profile, options=_OPTIONS, program=True)
        for made in (built.with_suffix(".runtimeconfig.json"), built):
            made.replace(program.with_name(made.name))
