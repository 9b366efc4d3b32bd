"""Builds and runs the programs in which the C++, C# and Python rows are timed."""
