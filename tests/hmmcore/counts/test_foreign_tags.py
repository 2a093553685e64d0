import collections
import gzip

import pytest

from hmmcore.counts.counter import Counter
from hmmcore.counts.foreign_tags import check_one_tag_set, objection
from hmmcore.errors import InputError
from hmmcore.text.lists import tagged_batch_of

PENN = {"NN": 500, "DT": 300, "VBZ": 100, ".": 90, "NNP": 40, "SYM": 2}
UNIVERSAL = {"NOUN": 600, "DET": 300, "VERB": 100, "PUNCT": 100, "SYM": 2}


def test_unrelated_files_are_both_named():
    with pytest.raises(InputError, match=r"^u and p have unrelated.*NOUN DET.*NN DT"):
        check_one_tag_set({"p": PENN, "u": UNIVERSAL, "v": {"NOUN": 50}})


@pytest.mark.parametrize(
    "files",
    [
        [PENN, {"NN": 20}],
        [PENN, {"NNP": 1_000_000}],
        [UNIVERSAL, {"INTJ": 30, "X": 30}],
        [{f"t{n}": 1 for n in range(50)}, {f"t{n}": 1 for n in range(40, 80)}],
    ],
    ids=["lacks tags", "a list of names", "other universal tags", "a huge tag set"],
)
def test_parts_of_one_tag_set_are_fine(files):
    assert check_one_tag_set(dict(zip("ab", files, strict=True))) is None


def test_a_tag_set_that_tells_tags_apart_by_case_may_grow():
    known = {"Vs": 50, "VS": 50, "Pd": 50, "PD": 50, "Cv": 50}
    assert objection(known, {"CV": 1, "Vs": 20}, None, list) is None


@pytest.mark.parametrize("size", [100, 2000])
def test_brown_grows_through_all_its_genres_with_no_objection(corpora, size):
    lines = gzip.decompress((corpora / "brown-train.pos.gz").read_bytes()).decode().splitlines()
    known = collections.Counter()
    for start in range(0, len(lines), size):
        part = [[w.rsplit("/", 1) for w in line.split()] for line in lines[start : start + size]]

        def counts(part=part):
            counter = Counter()
            counter.add(tagged_batch_of(part))
            return [counter.counts()]

        tags = collections.Counter(tag for sentence in part for _, tag in sentence)
        assert objection(known, tags, None, counts) is None
        known += tags
