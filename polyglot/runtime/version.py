"""Kept apart so that generating code need not import the reader."""

BINDINGS_VERSION = 1
"""Rises when generated Python and this runtime stop fitting each other."""
