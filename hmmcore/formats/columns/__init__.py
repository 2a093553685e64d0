"""A word a line."""
