"""What corpora of several formats have in common, beside their words and tags."""
