"""The tagger itself: formats, counts, estimation and decoding. It never imports Beam."""
