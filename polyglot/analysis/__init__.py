"""Syntax trees to the IR: names resolved, rules checked."""
