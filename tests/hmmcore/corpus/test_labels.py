import re

from hypothesis import given
from hypothesis import strategies as st

from hmmcore.corpus.labels import labels_of


def test_only_namesakes_in_a_job_get_their_folders_or_extensions():
    paths = ["/c/a/x.txt", "/c/b/x.txt", "/c/b/news.txt.gz", "/c/y.txt", "/c/y.tok"]
    assert labels_of(paths) == ["a:x", "b:x", "news", "y+txt", "y+tok"]


pieces = st.sampled_from([*"a/ _:+%.\udc80", "%20", ".txt", ".TXT", ".tok", ".gz", "txt"])


@given(st.lists(st.lists(pieces, min_size=1, max_size=4).map("".join), unique=True, max_size=30))
def test_any_different_paths_have_different_labels_that_are_one_word(paths):
    labels = labels_of(paths)
    assert len(set(labels)) == len(paths)
    assert not re.search(r"[\s/\udc80]", "".join(labels))
