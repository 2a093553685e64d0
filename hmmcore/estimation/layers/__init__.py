"""Learning the layers beside the tag from the words' analyses, and from the sample."""
