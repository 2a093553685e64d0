"""Untagged text in the bundled sample's language, with new words whose spelling says nothing."""

import collections
import random
from functools import cache

from treebanks import sentences_of

COINED = {"NOUN": "blick", "VERB": "dorp", "ADJ": "snarv", "ADV": "quim"}


@cache
def word_lists(seed=0, count=2000):
    """The sample's sentences, with their open-class words drawn anew."""
    luck, sentences = random.Random(seed), sentences_of("train")
    words = collections.defaultdict(list)
    for word, tag in (pair for sentence in sentences for pair in sentence):
        words[tag].append(word)

    def drawn(word, tag):
        if tag not in COINED:
            return word
        return COINED[tag] if luck.random() < 0.02 else luck.choice(words[tag])

    return [[drawn(*pair) for pair in sentence] for sentence in luck.choices(sentences, k=count)]


def lines(seed=0, count=2000):
    return [" ".join(words) for words in word_lists(seed, count)]


def prose(seed=0, count=2000):
    """One paragraph, so that a reader must cut it by force."""
    return "\n".join(lines(seed, count)) + "\n"
