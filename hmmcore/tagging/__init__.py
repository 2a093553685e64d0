"""The tagger, for lists and for chunks of files."""
