"""Objects to and from documents, and documents to and from bytes and JSON. See docs/saves.md."""
