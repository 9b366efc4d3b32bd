"""The Python reader as a witness."""
