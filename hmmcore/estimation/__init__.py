"""Counts to a model. Sums run in a fixed order, so equal counts give equal bytes."""

import numpy as np

from hmmcore.batch import Column
from hmmcore.counts import Counts
from hmmcore.decoding.guess import Guesser
from hmmcore.errors import InputError
from hmmcore.estimation.condensing import condense
from hmmcore.estimation.context import smooth_context
from hmmcore.estimation.discarding import choose_words, with_counts_of, word_information
from hmmcore.estimation.guess import fit_guess
from hmmcore.estimation.lexicon import in_model_order, whole_lexicon, word_totals
from hmmcore.estimation.transitions import TRIGRAM_WEIGHT, smooth_bigrams, smooth_trigrams
from hmmcore.model import Model
from hmmcore.settings import Settings
from hmmcore.words.features import Relatives
from hmmcore.words.spelling import keys_of

__all__ = ["condense", "estimate"]

_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_DEFAULTS = Settings()


def estimate(counts: Counts, settings: Settings = _DEFAULTS) -> Model:
    """The model of these counts, condensed or not."""
    _require_tags(counts)
    counts = in_model_order(condense(counts))
    words = counts.table("words")
    tag_counts = np.append(np.bincount(words.tag, words.values), counts.sentences).astype(np.int64)
    bigrams = smooth_bigrams(counts.table("trigrams"), tag_counts)
    trigrams = smooth_trigrams(counts.table("trigrams"), bigrams)

    lexicon, totals = whole_lexicon(counts), word_totals(words, counts.word_count)
    keys = keys_of(counts.words)
    relatives = Relatives.of(lexicon, keys)
    guess = fit_guess(lexicon, relatives, totals, len(counts.tags))
    _, first_casings, casings = np.unique(keys.folded, return_index=True, return_inverse=True)
    levels = smooth_context(counts.tables, first_casings[casings], keys, bigrams, trigrams)

    with_counts, with_context = choose_words(
        word_information(lexicon, Guesser.of(guess, relatives, len(counts.tags)), totals),
        levels.information(counts.word_count),
        settings.whole_words,
    )
    adjustment = bigrams.adjustment
    return Model(
        settings=settings,
        tags=counts.tags,
        column=_column(counts),
        tokens=counts.tokens,
        sentences=counts.sentences,
        untagged=counts.untagged,
        good_turing={name: getattr(adjustment, name) for name in ("unseen", "slope", "fitted")},
        tag_counts=tag_counts,
        bigrams=bigrams.smoothed.stored(1.0, np.float32),
        trigrams=trigrams.stored(TRIGRAM_WEIGHT, np.float32),
        context=levels.stored(with_context, len(tag_counts)),
        lexicon=with_counts_of(lexicon, with_counts),
        guess=guess,
    )


def _require_tags(counts: Counts) -> None:
    if counts.tokens:
        return
    if counts.untagged:
        raise InputError(
            f"none of the corpus's {counts.untagged:,} words has a tag. "
            "Train on tagged text, or name the tags' column with --tag-column."
        )
    raise InputError("the corpus has no sentences. Give at least one tagged sentence.")


def _column(counts: Counts) -> Column:
    """The CoNLL-U column that the tags came from or, failing that, the one that can hold them."""
    if len(counts.columns) == 1:
        return "upos" if "upos" in counts.columns else "xpos"
    return "upos" if _UPOS.issuperset(counts.tags) else "xpos"
