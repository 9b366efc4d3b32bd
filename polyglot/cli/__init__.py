"""The polyglot command."""
