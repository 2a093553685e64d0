"""Tagging files, into a folder or into one stream."""
