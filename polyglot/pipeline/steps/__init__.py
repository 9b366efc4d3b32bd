"""Build steps: the project's own Python functions, which change objects and add new ones."""
