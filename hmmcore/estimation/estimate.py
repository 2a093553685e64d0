"""Counts to a model. Sums run in a fixed order, so equal counts give equal bytes."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from hmmcore.counts.condensing import condense
from hmmcore.counts.counts import Counts
from hmmcore.counts.table import TRIGRAMS, WORDS
from hmmcore.errors import InputError, NoTextError
from hmmcore.estimation.layers.fit import fit_layers
from hmmcore.estimation.sequences.context import smooth_context
from hmmcore.estimation.sequences.transitions import (
    TRIGRAM_WEIGHT,
    Bigrams,
    smooth_bigrams,
    smooth_trigrams,
)
from hmmcore.estimation.splitting.fit import fit_splitting
from hmmcore.estimation.words.caseless import fit_caseless
from hmmcore.estimation.words.discarding import choose_words, guess_and_information, with_counts_of
from hmmcore.estimation.words.endings import read_by_endings
from hmmcore.estimation.words.guessing.vectors import vectors_of
from hmmcore.estimation.words.lexicon import in_model_order, whole_lexicon, word_totals
from hmmcore.kernels.compiled import I64
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import (
    MAX_CANDIDATES,
    Caseless,
    Context,
    Endings,
    GoodTuring,
    Guess,
    Lexicon,
    Scoring,
    Transitions,
)
from hmmcore.model.rows import Backoff
from hmmcore.settings import Settings
from hmmcore.text.spelling.letters import keys_of
from hmmcore.text.tagset import BLANK, voted_column

_DEFAULTS = Settings()
# No corpus is free of slips, so no tag is ever certain.
_MOST_COVERAGE = 0.9999


class _Parts(NamedTuple):
    """The fields of a `Model` that depend on the preset."""

    transitions: Transitions
    context: Context
    lexicon: Lexicon
    guess: Guess | None
    endings: Endings | None
    scoring: Scoring
    caseless: Caseless | None = None


def estimate(counts: Counts, settings: Settings = _DEFAULTS) -> Model:
    """The model of these counts, condensed or not."""
    _require_tags(counts)
    if counts.surroundings.words:
        settings.check_untagged()
    gathered = condense(counts)
    counts = in_model_order(gathered)
    words = counts.table(WORDS)
    tag_counts = np.append(np.bincount(words.tag, words.values), counts.sentences).astype(np.int64)
    bigrams = smooth_bigrams(counts.table(TRIGRAMS), tag_counts)
    lexicon, totals = whole_lexicon(counts), word_totals(words, counts.word_count)
    make_parts = _paper_parts if settings.preset == "paper" else _default_parts
    with ThreadPoolExecutor(2) as pool:
        layering = pool.submit(fit_layers, gathered, lexicon, counts.tags)
        splitting = pool.submit(fit_splitting, gathered.sample, lexicon, totals)
        parts = make_parts(counts, bigrams, lexicon, totals, settings)
    return Model(
        settings=settings,
        tags=counts.tags,
        column=voted_column(counts.tags, tag_counts, counts.columns),
        tokens=counts.tokens,
        sentences=counts.sentences,
        untagged=counts.untagged,
        tag_counts=tag_counts,
        splitting=splitting.result(),
        layering=layering.result(),
        **parts._asdict(),
    )


def _paper_parts(
    counts: Counts, bigrams: Bigrams, lexicon: Lexicon, totals: I64, settings: Settings
) -> _Parts:
    """Equation 1 allows every tag that has a count, and ends with the last word."""
    lexicon, endings = read_by_endings(lexicon, totals, settings)
    nothing = Backoff.empty()
    scoring = Scoring(
        np.log(bigrams.tag_counts[:-1]).astype(np.float32),
        opening_weight=0.0,
        min_share=0.0,
        most_candidates=MAX_CANDIDATES,
        most_coverage=_MOST_COVERAGE,
        sharpness=1.0,
    )
    context = Context(*[nothing] * len(Context._fields))
    return _Parts(_transitions(bigrams, nothing, 0.0), context, lexicon, None, endings, scoring)


def _default_parts(
    counts: Counts, bigrams: Bigrams, lexicon: Lexicon, totals: I64, settings: Settings
) -> _Parts:
    keys = keys_of(counts.words)
    vectors = vectors_of(counts.surroundings, lexicon, keys)
    # The two halves share nothing, and both mostly run without the GIL.
    with ThreadPoolExecutor(1) as pool:
        guessing = pool.submit(
            guess_and_information, lexicon, keys, totals, len(counts.tags), vectors
        )
        trigrams = smooth_trigrams(counts.table(TRIGRAMS), bigrams)
        _, first_casings, casings = np.unique(keys.folded, return_index=True, return_inverse=True)
        levels = smooth_context(counts.tables, first_casings[casings], keys, bigrams, trigrams)
        caseless = fit_caseless(counts, settings, vectors)
    guess, information = guessing.result()
    with_counts, with_context = choose_words(
        information, levels.information(counts.word_count), settings.whole_words
    )
    priors = bigrams.tag_counts[:-1] / bigrams.tag_counts[:-1].sum()
    scoring = Scoring(
        (0.9 * np.log(priors)).astype(np.float32),
        opening_weight=3.0,
        min_share=0.01,
        most_candidates=24,
        most_coverage=_MOST_COVERAGE,
        reads_names=True,
        sharpness=0.85,  # The tables overlap in what they know.
    )
    return _Parts(
        _transitions(bigrams, trigrams.stored(TRIGRAM_WEIGHT, np.float32), 1.0),
        levels.stored(with_context, len(bigrams.tag_counts)),
        with_counts_of(lexicon, with_counts),
        guess,
        None,
        scoring,
        caseless,
    )


def _transitions(bigrams: Bigrams, trigrams: Backoff, final_weight: float) -> Transitions:
    adjustment = bigrams.adjustment
    how = GoodTuring(adjustment.unseen, adjustment.slope, adjustment.fitted)
    return Transitions(bigrams.smoothed.stored(1.0, np.float32), trigrams, final_weight, how)


def _require_tags(counts: Counts) -> None:
    if counts.tokens and counts.tags != (BLANK,):
        return
    if words := counts.untagged + counts.tokens:
        raise InputError(
            f"none of the corpus's {words:,} words has a tag. "
            "Train on tagged text. If a file has its tags elsewhere, read it with `tag_column`."
        )
    raise NoTextError("the corpus has no sentences. Give at least one tagged sentence.")
