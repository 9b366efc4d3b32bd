"""Checked columns to packages and patches, and reports on packages."""
