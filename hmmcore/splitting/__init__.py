"""Raw text into sentences and words, as a model's training corpus splits them."""
