import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore import Tagger, train

WORDS = st.text("abA1", min_size=1, max_size=2)
CORPORA = st.lists(
    st.lists(st.tuples(WORDS, st.sampled_from("NVDA")), min_size=1, max_size=6),
    min_size=1,
    max_size=15,
)


@given(CORPORA, st.lists(WORDS, min_size=1, max_size=5))
def test_no_path_scores_above_the_decoders(reference, corpus, words):
    model = train(corpus)
    scorer = reference(model)
    paths = itertools.product(*map(scorer.candidates, words))
    best = max(scorer.score(words, path) for path in paths)
    found = [model.tags.index(tag) for tag in Tagger(model).predict([words])[0]]
    # The decoder rounds each term to 1/8192.
    assert scorer.score(words, found) == pytest.approx(best, abs=0.005)
