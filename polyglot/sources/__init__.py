"""Object files and tables to checked columns."""
