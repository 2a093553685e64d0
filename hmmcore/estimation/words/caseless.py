"""The lexicon and the guess once more, for sentences whose case says nothing."""

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.table import WORDS
from hmmcore.estimation.words.discarding import choose_words, guess_and_information, with_counts_of
from hmmcore.estimation.words.guessing.vectors import Vectors
from hmmcore.estimation.words.lexicon import in_small_letters, whole_lexicon, word_totals
from hmmcore.kernels.vocabulary import select
from hmmcore.model.features import MAX_RELATIVES
from hmmcore.model.parts.tagging import Caseless, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.settings import Settings
from hmmcore.text.spelling.forms import is_dotless
from hmmcore.text.spelling.letters import keys_of


def fit_caseless(counts: Counts, settings: Settings, vectors: Vectors | None) -> Caseless | None:
    """None for a script without case. Of a very large lexicon, only the frequent words are kept."""
    lowered = in_small_letters(counts)
    if lowered.words == counts.words:
        return None
    lexicon, totals = whole_lexicon(lowered), word_totals(lowered.table(WORDS), lowered.word_count)
    guess, information = guess_and_information(
        lexicon, keys_of(lexicon.words), totals, len(counts.tags), vectors
    )
    chosen, _ = choose_words(information, 0 * information, settings.whole_words)
    words, usual, rows = with_counts_of(lexicon, chosen)
    count = min(len(usual), MAX_RELATIVES)
    cells = rows.starts()[count]
    rows = Rows(rows.sizes[:count], rows.columns[:cells], rows.values[:cells])
    lexicon = Lexicon(next(select(words, [np.arange(count)])), usual[:count], rows)
    return Caseless(lexicon, guess, is_dotless(counts.words))
