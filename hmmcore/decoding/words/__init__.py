"""The tags worth trying for each word."""
