"""What is gathered beside the tags' counts: the words' other layers, and a sample of sentences."""
