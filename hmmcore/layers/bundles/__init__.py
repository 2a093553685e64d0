"""Choosing among the bundles of a word's tag: by the word alone, and then by its sentence."""
