"""The IR to source code."""
