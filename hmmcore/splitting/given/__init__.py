"""What the writer or the user has settled, whatever a model would say."""
