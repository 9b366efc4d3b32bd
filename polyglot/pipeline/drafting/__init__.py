"""Drafts a schema and a project from existing tables."""
