"""Spreadsheets and delimited text, read as grids of cells and turned into columns."""

lazy from polyglot.sources.tables.reading import read_table

__all__ = ["read_table"]
