"""The C# player. playing/Player.cs runs each script inside .NET, through the generated properties."""

from pathlib import Path

from polyglot.conformance.csharp.bridge import load_assembly
from polyglot.conformance.csharp.compiling import compile_walker
from polyglot.conformance.model.protocol import Player
from polyglot.diagnostics import fail
from polyglot.targets.csharp.names import Names
from polyglot.targets.rendering import Job


def create(job: Job, generated: Path) -> Player:
    return _CSharpPlayer(Names(job.name, job.schema).namespace, compile_walker(job, generated))


class _CSharpPlayer:
    language = "csharp"

    def __init__(self, namespace: str, program: Path) -> None:
        self._namespace = namespace
        self._assembly = load_assembly(program)

    def play(self, script: bytes) -> bytes:
        try:
            # pythonnet passes text in one piece, and bytes one by one.
            return bytes(self._assembly.CreateInstance("PolyglotPlayer").Play(self._namespace, script.hex()))
        except Exception as error:  # A faulty runtime can throw anything.
            fail(f"the C# player failed: {error}")

    def close(self) -> None:
        """The assembly stays loaded, as pythonnet keeps its types."""
