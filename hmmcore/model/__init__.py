"""A trained model, how it is stored, and what training and tagging both compute from it."""
