"""The probabilities of a word's tags, from its own counts or its spelling."""
