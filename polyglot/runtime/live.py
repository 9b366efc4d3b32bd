"""Follows a package that `polyglot serve` rebuilds."""

DEFAULT_PORT = 5556
