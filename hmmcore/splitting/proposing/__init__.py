"""Where the lexicon alone suggests that tokens and sentences end."""
