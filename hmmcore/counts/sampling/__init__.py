"""What is gathered beside the tags' counts: other layers, and samples of sentences and frames."""
