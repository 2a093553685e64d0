import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.kernels.vocabulary import Vocabulary, pack, select, sorted_order, unpack

# Long words that differ only in the middle share everything that a slot holds.
WORDS = st.lists(
    st.text(min_size=1, max_size=12)
    | st.text("ab\0", max_size=20).map(lambda s: f"opening-{s}-closing"),
    max_size=40,
)


@given(WORDS)
def test_words_are_numbered_by_first_sight_as_the_table_grows(words):
    vocabulary = Vocabulary(capacity=1)
    ids = vocabulary.intern_packed(pack(word.encode() for word in words * 2))
    expected = list(dict.fromkeys(words))
    assert vocabulary.strings() == expected
    assert ids.tolist() == [expected.index(word) for word in words * 2]


@given(WORDS)
def test_sorted_order_is_that_of_the_bytes(words):
    words = [word.encode() for word in dict.fromkeys([*words, "a"])]
    assert [words[at] for at in sorted_order(pack(words))] == sorted(words)


def test_select_gives_each_groups_words_in_its_order():
    groups = [np.array([2, 0]), np.array([], np.int64)]
    chosen = select(pack([b"a", b"bb", b"ccc"]), groups)
    assert [unpack(packed) for packed in chosen] == [[b"ccc", b"a"], []]
