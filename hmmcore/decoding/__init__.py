"""A model and words to tags. Nothing here imports estimation."""
