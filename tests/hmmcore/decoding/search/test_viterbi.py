import itertools
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore import Tagger, train
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.text.lists import batch_of

WORDS = st.text("abA1", min_size=1, max_size=2)
CORPORA = st.lists(
    st.lists(st.tuples(WORDS, st.sampled_from("NVDA")), min_size=1, max_size=6),
    min_size=1,
    max_size=15,
)


def assert_best_of_all(reference, tagger, words):
    score = reference.scorer(words)
    best = max(map(score, itertools.product(*reference.candidates(words))))
    decoded = tagger.decode(batch_of([words]))
    # The decoder rounds each term to 1/8192.
    assert score(decoded.tags.tolist()) == pytest.approx(best, abs=0.005)
    assert decoded.scores[0] / SCALE == pytest.approx(best, abs=0.005)


@given(CORPORA, st.lists(WORDS, min_size=1, max_size=5))
def test_no_path_scores_above_the_decoders(reference, corpus, words):
    model = replace(train(corpus), caseless=None)
    assert_best_of_all(reference(model), Tagger(model), words)


def test_the_same_holds_with_every_table_in_use(reference, sample_sentences):
    model = train(sample_sentences * 3)
    assert all(len(table.keys) for table in model.context)
    scorer, tagger = reference(model), Tagger(model)
    for sentence in sample_sentences[::20]:
        assert_best_of_all(scorer, tagger, [word for word, _ in sentence[:6]] + ["Zorbs"])
