"""Fuzzes the readers and the parsers. See docs/safety.md."""
