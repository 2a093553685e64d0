"""Tagging files as they arrive."""
