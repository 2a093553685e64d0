"""Looking inside a model: what it holds, and what it makes of a word or a text."""
