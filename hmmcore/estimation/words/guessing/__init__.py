"""What stands in for a word's own counts: the guess, and the hints of untagged text."""
