"""Proves that the readers of all three languages get the same values from a package."""
