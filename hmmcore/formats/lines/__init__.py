"""A sentence a line, with tags or without."""
