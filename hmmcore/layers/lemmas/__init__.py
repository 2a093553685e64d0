"""A word's lemma: the one that it was seen with, or else the best edit of its two ends."""
