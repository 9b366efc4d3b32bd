"""One schema for game data: Python, C++ and C# bindings, and binary packages that load in place."""

__version__ = "0.1.0"
