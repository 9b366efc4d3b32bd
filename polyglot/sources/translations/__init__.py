"""Translations of `loctext` values."""
