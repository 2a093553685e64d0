import collections

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore import train
from hmmcore.counts import condensing
from hmmcore.counts.condensing import condense
from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import Counts
from hmmcore.counts.table import CONTEXTS, EDGE, GAP, NEIGHBOURS
from hmmcore.errors import InputError
from hmmcore.estimation.estimate import estimate
from hmmcore.kernels.vocabulary import unpack
from hmmcore.text.lists import tagged_batch_of
from hmmcore.text.tagset import MAX_TAGS

PAIRS = st.tuples(st.text("abAB1é", min_size=1, max_size=3), st.sampled_from([*"NVDA", None]))
CORPORA = st.lists(st.lists(PAIRS, max_size=6), max_size=12).map(lambda c: [*c, [("a", "N")]])


def count(sentences):
    counter = Counter()
    counter.add(tagged_batch_of(sentences))
    return counter.counts()


def by_name(counts):
    words = [word.decode() for word in unpack(counts.words)]
    tags = {**dict(enumerate(counts.tags)), EDGE: "edge", GAP: None}
    table = counts.table(CONTEXTS)
    cells = zip(table.row, table.before, table.tag, table.after, table.values, strict=True)
    return {(words[w], tags[b], tags[t], tags[a]): n for w, b, t, a, n in cells}


@given(CORPORA)
def test_each_tagged_word_is_counted_between_the_tags_beside_it(corpus):
    expected = collections.Counter()
    for sentence in corpus:
        tags = ["edge", *(tag for _, tag in sentence), "edge"]
        expected.update((w, *tags[i : i + 3]) for i, (w, tag) in enumerate(sentence) if tag)
    counts = count(corpus)
    assert by_name(counts) == expected
    assert counts.tokens + counts.untagged == sum(map(len, corpus))


@given(CORPORA, st.randoms(), st.integers(1, 5), st.integers(1, 7))
def test_any_order_sharding_and_partitioning_give_the_same_model(corpus, random, shards, parts):
    whole = train(corpus).to_bytes()
    random.shuffle(corpus)
    pieces = [count(corpus[shard::shards]).partition(parts) for shard in range(shards)]
    condensed = [condense(Counts.merge(same)) for same in zip(*pieces, strict=True)]
    assert estimate(Counts.merge(condensed)).to_bytes() == whole


@given(CORPORA, CORPORA)
def test_counts_taken_out_again_leave_no_trace(kept, removed):
    rest = Counts.merge([count(removed + kept), count(removed).negated()]).without_zeros()
    assert estimate(rest).to_bytes() == train(kept).to_bytes()


def test_neighbours_are_bounded_in_the_same_way_for_any_partitioning(monkeypatch):
    monkeypatch.setattr(condensing, "NEAR_WORDS", 1)
    counts = count([[(f"w{n % 2000}", "NV"[n % 2])] for n in range(3000)])
    condensed = Counts.merge(condense(part) for part in counts.partition(5))
    assert len(set(condensed.table(NEIGHBOURS).row)) <= 256
    assert estimate(condensed).to_bytes() == estimate(counts).to_bytes()


def test_decomposed_accents_and_curly_apostrophes_count_as_their_plain_forms():
    untidy = count([[("cafe\u0301", "N"), ("n’t", "P")], [("café", "N"), ("n't", "P")]])
    assert by_name(untidy) == {("café", "edge", "N", "P"): 2, ("n't", "N", "P", "edge"): 2}


def test_too_many_tags_are_refused_with_examples():
    sentences = [[("word", f"t{n}")] for n in range(MAX_TAGS + 1)]
    with pytest.raises(InputError, match=r"4,000 different tags, such as 't3996'.*`tag_column`"):
        count(sentences)
    with pytest.raises(InputError, match="4,000 different tags"):
        Counts.merge([count(sentences[:10]), count(sentences[10:])])
