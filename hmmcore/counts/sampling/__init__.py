"""A bounded sample of a treebank's sentences, for what cannot be learned from counts."""
