"""The commands that tag."""
