"""The commands that make and keep models."""
