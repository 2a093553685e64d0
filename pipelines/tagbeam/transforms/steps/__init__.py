"""The transforms that only our own jobs use."""
