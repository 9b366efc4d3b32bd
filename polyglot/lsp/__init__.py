"""The language server for schemas."""
