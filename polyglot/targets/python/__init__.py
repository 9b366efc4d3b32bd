"""The Python target."""

from polyglot.targets.python.generating import generate
lazy from polyglot.targets.python.loading import load

__all__ = ["generate", "load"]
