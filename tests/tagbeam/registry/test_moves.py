from hypothesis import given
from hypothesis import strategies as st

from tagbeam.registry.moves import moves, renamed

PATHS = st.sampled_from([f"/{folder}/{name}" for folder in "ab" for name in "xyz"])
FILES = st.dictionaries(PATHS, st.sampled_from(["1", "2", "3", None]))


@given(FILES, FILES)
def test_no_file_is_lost_and_every_text_that_is_still_there_is_followed(before, after):
    followed = renamed(before, moves(before.items(), after.items()))
    assert len(followed) == len(before)
    for text in "123":
        still_there = min([*before.values()].count(text), [*after.values()].count(text))
        assert (
            sum(after.get(path) == each == text for path, each in followed.items()) == still_there
        )
