"""Edits a project's source files as text, in memory, so that the builder judges an edit before it is saved."""
