"""Counting text that has no tags, and telling its language."""
