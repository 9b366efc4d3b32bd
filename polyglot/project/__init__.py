"""A project's settings, from polyglot.toml or Putki's config."""
