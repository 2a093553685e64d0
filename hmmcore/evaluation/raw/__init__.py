"""Scoring the whole job, from running text to tagged words."""
