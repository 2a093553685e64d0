"""What training and tagging both read from a word's spelling."""
