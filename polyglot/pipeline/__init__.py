"""Generating and building as a whole."""
