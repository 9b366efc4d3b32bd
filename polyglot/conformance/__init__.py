"""The harness that proves that every language reads the same values."""
