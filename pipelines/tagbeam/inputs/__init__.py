"""From what a user names to the files that they mean."""
