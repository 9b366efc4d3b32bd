"""`polyglot serve`: the editor, live updates and the HTTP API."""
