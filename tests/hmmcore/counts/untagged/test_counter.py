import io
import itertools
import json
import string
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.condensing import LEAST_FRAMES, condense
from hmmcore.counts.counts import Counts
from hmmcore.counts.sampling.surroundings import HASH_MASK, MAX_FRAMES
from hmmcore.counts.stored import pack_untagged, unpack_untagged
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.errors import ArtifactError
from hmmcore.formats import ReadOptions
from hmmcore.kernels.vocabulary import unpack
from hmmcore.splitting.rough import RoughSplitter, rough_batches
from untagged import lines, prose

NAMES = ["".join(each) for each in itertools.product(string.ascii_lowercase, repeat=3)]


def counted(batches):
    counter = UntaggedCounter()
    for batch in batches:
        counter.add(batch)
    return counter.counts()


def of_texts(*texts):
    return counted(rough_batches(texts))


def of_file(data, name="feed.txt", **where):
    chunks = read_chunks(lambda: io.BytesIO(data), name, ReadOptions(), gold=False, **where)
    return counted(batch for chunk in chunks for batch in chunk.rough_batches(None))


def frames(counts):
    found = counts.surroundings
    ranges = zip(unpack(found.words), itertools.pairwise(found.starts()), strict=True)
    return {w.decode(): (found.keys[a:b] & HASH_MASK).tolist() for w, (a, b) in ranges if a < b}


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        (
            '"Well-known," l\'homme said.',
            [['"', "Well-known", ",", '"', "l", "'", "homme", "said", "."]],
        ),
        (
            "To a.b@c.org (http://x.y/z?q=1) @me",
            [["To", "a.b@c.org", "(", "http://x.y/z?q=1", ")", "@me"]],
        ),
        ("\ufeffone\xa0two\r\nthree\r\n \r\nहिन्दी।", [["one", "two", "three"], ["हिन्दी", "।"]]),
        (" \n\n", []),
    ],
)
def test_the_rough_rule_keeps_addresses_and_compounds_whole(text, paragraphs):
    assert RoughSplitter().split(text.encode()).word_lists() == paragraphs


@given(st.text())
def test_the_rough_rule_loses_no_letter(text):
    kept = "".join(itertools.chain(*RoughSplitter().split(text.encode()).word_lists()))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


def test_only_words_of_letters_are_kept_and_only_between_two_neighbours():
    text = f"First Call ann@x.org on 555-0100 or @ann_b mp3 x.org/ann {'a' * 41} well-known last"
    assert frames(of_texts(text)).keys() == {"call", "on", "or", "well-known"}


def test_text_that_is_repeated_adds_nothing_and_makes_no_word_frequent():
    once = of_texts("The password is swordfish today.")
    many = of_texts(*["The password is swordfish today."] * 1000)
    assert frames(many) == frames(once)
    assert not condense(many).surroundings.words
    varied = of_texts(*(f"{name} swordfish today" for name in NAMES[:LEAST_FRAMES]))
    assert frames(condense(varied)).keys() == {"swordfish"}


def test_a_frequent_word_keeps_a_bounded_sample_that_shows_its_frequency():
    found = of_texts(*(f"{name} the {name[::-1]}" for name in NAMES[:5000])).surroundings
    assert len(found.keys) == MAX_FRAMES
    assert found.frequencies().max() == pytest.approx(5000, rel=0.2)


@given(st.lists(st.integers(0, 600), max_size=4), st.integers(1, 5), st.randoms())
def test_parts_merge_to_the_whole_in_any_order(cuts, partitions, luck):
    texts = lines(count=600)
    edges = itertools.pairwise([0, *sorted(cuts), len(texts)])
    parts = [part for a, b in edges for part in of_texts(*texts[a:b]).partition(partitions)]
    luck.shuffle(parts)
    assert frames(Counts.merge(parts + parts[:2])) == frames(of_texts(*texts))


def test_a_file_gives_the_same_however_it_is_cut_or_saved():
    text = prose(count=1500) + "A café's “naïve” end"
    whole, data = frames(of_texts(text)), text.encode()
    assert frames(of_file(data, size=999)) == whole
    edges = itertools.pairwise([*range(0, len(data), 7001), None])
    assert frames(Counts.merge(of_file(data, start=a, stop=b) for a, b in edges)) == whole
    saved = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")
    assert frames(of_file(saved.encode(), size=999)) == whole


def parquet(texts):
    pq.write_table(pa.table({"text": texts}), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.jsonl", lambda texts: "".join(json.dumps({"text": t}) + "\n" for t in texts).encode()),
        ("a.csv", lambda texts: "".join(f'"{t}"\n' for t in ["text", *texts]).encode()),
        ("a.xml", lambda texts: f"<d><p>{'</p><p>'.join(texts)}</p></d>".encode()),
        ("a.tok", lambda texts: "\n".join(texts).encode()),
        ("a.parquet", parquet),
    ],
)
def test_every_format_gives_the_frames_of_its_texts(name, write):
    texts = [line for line in lines(count=200) if line[:-2].replace(" ", "").isalpha()]
    assert frames(of_file(write(texts), name)) == frames(of_texts(*texts)) != {}


def test_stored_frames_come_back_and_are_checked():
    counts = of_texts(*lines(count=50))
    assert frames(unpack_untagged(pack_untagged(counts), "x")) == frames(counts)
    found = counts.surroundings
    for broken in (found._replace(words=b"a\xff"), found._replace(keys=found.keys[::-1])):
        with pytest.raises(ArtifactError, match="inconsistent"):
            unpack_untagged(pack_untagged(Counts(surroundings=broken)), "x")
