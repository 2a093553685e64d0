"""What the writer, a treebank or the user has settled, whatever a model would say."""
