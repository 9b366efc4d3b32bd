"""Loads .NET into this process with pythonnet."""

import atexit
import importlib
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from polyglot.conformance.csharp.toolchain import RUNTIME_CONFIG, find_sdk
from polyglot.diagnostics import fail


@cache
def load_assembly(path: Path) -> Any:
    """Each gets a load context of its own, since two schemas may declare the same names."""
    return _loader().AssemblyLoadContext(path.stem, False).LoadFromAssemblyPath(str(path))


@cache
def _loader() -> Any:
    """The namespace System.Runtime.Loader. A process can start .NET only once."""
    try:
        pythonnet = importlib.import_module("pythonnet")
    except ImportError:
        fail("cannot read with C#: pythonnet is missing; install polyglot-schema[conform]")
    root = find_sdk().root
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "polyglot.runtimeconfig.json")
        config.write_text(RUNTIME_CONFIG, encoding="utf-8")
        try:
            pythonnet.load("coreclr", dotnet_root=str(root), runtime_config=str(config))
        except RuntimeError as error:
            fail(f"cannot start the .NET in {root}: {error.__cause__ or error}")
    # Unloading takes seconds, and the process is ending anyway.
    atexit.unregister(pythonnet.unload)
    return importlib.import_module("System.Runtime.Loader")
