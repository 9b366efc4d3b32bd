"""Finds the templates and runtimes that ship with the tool."""

from pathlib import Path


def bundled(name: str) -> Path:
    """The folder `templates`, `runtime-cs` or `runtime-cpp`: inside the wheel, or beside the package in a checkout."""
    package = Path(__file__).parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / name
