"""The probabilities of tags, given the tags and words around them."""
