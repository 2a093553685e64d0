"""Learning to split raw text from a sample of a corpus's sentences."""
