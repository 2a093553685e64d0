"""Counts to a model. Sums run in a fixed order, so equal counts give equal bytes."""

import numpy as np

from hmmcore.batch import Column
from hmmcore.counts import Counts
from hmmcore.errors import InputError
from hmmcore.estimation.condensing import condense
from hmmcore.estimation.guess import fit_guess
from hmmcore.estimation.lexicon import in_model_order, whole_lexicon, word_totals
from hmmcore.estimation.neighbours import smooth_neighbours
from hmmcore.estimation.transitions import count_bigrams, smooth_bigrams, smooth_trigrams
from hmmcore.model import Model
from hmmcore.settings import Settings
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
    words, trigrams = counts.table("words"), counts.table("trigrams")
    tag_counts = np.append(np.bincount(words.tag, words.values), counts.sentences).astype(np.int64)
    bigrams, bigram_matrix, adjustment = smooth_bigrams(
        count_bigrams(trigrams, len(tag_counts)), tag_counts
    )
    keys = keys_of(counts.words)
    lexicon = whole_lexicon(counts)
    _, first_casings, casings = np.unique(keys.folded, return_index=True, return_inverse=True)
    folded = counts.table("neighbours").renumbered(first_casings[casings])
    return Model(
        settings=settings,
        tags=counts.tags,
        column=_column(counts),
        tokens=counts.tokens,
        sentences=counts.sentences,
        untagged=counts.untagged,
        good_turing={name: getattr(adjustment, name) for name in ("unseen", "slope", "fitted")},
        tag_counts=tag_counts,
        bigrams=bigrams,
        trigrams=smooth_trigrams(trigrams, bigram_matrix),
        neighbours=smooth_neighbours(
            folded, counts.table("endings"), keys, bigram_matrix, tag_counts
        ),
        lexicon=lexicon,
        guess=fit_guess(lexicon, keys, word_totals(words, counts.word_count), len(counts.tags)),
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
