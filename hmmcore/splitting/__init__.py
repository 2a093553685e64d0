"""Raw text into sentences, tokens and words, as a model's training corpus splits them.

Each place where a token or a sentence could end gets a proposal from the model's lexicon. Weights
that were learned from the corpus's own spacing may then overrule it. `splitter.py` has the steps.
"""
