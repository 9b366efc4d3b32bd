"""Plays scripts of operations on a model in every language, and compares what happens."""
