"""The score of each step through a sentence."""
