"""Scoring against gold text."""
