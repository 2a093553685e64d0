"""The best path, the next best, and their probabilities."""
