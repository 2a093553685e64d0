import io
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treebanks
from hmmcore import Tagger
from hmmcore.corpus.reading import read_chunks
from hmmcore.formats import ReadOptions
from hmmcore.splitting.given.running import running_text
from hmmcore.splitting.sections import WINDOW, forced_cuts
from hmmcore.tagging.chunks import ChunkTagger


def prose(style):
    (batch,) = treebanks.batches_of(treebanks.conllu(treebanks.sentences_of("train"), style))
    return running_text(batch).data.decode().replace("\n\n", " " * (style != "unspaced")) * 3


def tagged(tagger, data, cuts, size):
    """What each range of the file gives."""
    return [
        b"".join(
            part.data
            for chunk in read_chunks(
                lambda: io.BytesIO(data),
                "x.txt",
                ReadOptions(),
                gold=False,
                start=start,
                stop=stop,
                size=size,
            )
            for part in ChunkTagger(tagger)(chunk, None)
        )
        for start, stop in pairwise([0, *cuts, None])
    ]


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("fused", "", ""),
        ("fused", ". ", ".\r\n"),
        ("fused", ". ", "\n"),
        ("unspaced", "", ""),
        ("unspaced", "。", ""),
    ],
)
def test_text_with_no_blank_line_is_shared_out_and_gives_one_result(style, old, new):
    tagger, text = Tagger(treebanks.model_of(style)), prose(style).replace(old, new)
    data = text.encode()
    (whole,) = tagged(tagger, data, [], 1 << 20)
    thirds = tagged(tagger, data, [len(data) // 3, 2 * len(data) // 3], 5000)
    assert min(map(len, thirds)) > len(whole) // 8
    assert b"".join(thirds) == whole
    assert b"".join(tagged(tagger, data, range(WINDOW - 1, len(data), 4096), 1 << 20)) == whole
    rows = [[row.split("\t") for row in each.split("\n")] for each in whole.decode().split("\n\n")]
    words = [[(row[1], row[3]) for row in each if row[0].isdigit()] for each in rows[:-1]]
    assert words == tagger.tag_text(text)


@given(
    st.lists(st.sampled_from([*"\n\n\r .A。😀🏽\u0301", " wonderful", ". Then"]), max_size=8),
    st.integers(0, 24),
    st.sampled_from([WINDOW - 1, WINDOW, WINDOW + 1]),
)
def test_nothing_at_a_windows_edge_makes_the_shards_matter(pieces, early, cut):
    edge = "".join(pieces).replace("\r", "\r\n").encode()
    data = (b"a " * WINDOW)[: WINDOW - early] + edge + b"it went on " * 3500
    tagger = Tagger(treebanks.model_of("fused"))
    (whole,) = tagged(tagger, data, [], 1 << 20)
    assert b"".join(tagged(tagger, data, [cut], 3000)) == whole
    assert whole.count(b"\n\n") == tagger.splitter.split(data).sentence_count


@pytest.mark.parametrize(
    ("text", "before"),
    [
        ("Dr. No met\nhis colleagues. Then ", "colleagues. "),
        ("проф. Иванов пришёл к ученикам. Он ", "ученикам. "),
        ("他说：“好。”我们走。天", "走。"),
        ("He sat on\nthe chair. Then ", "chair. "),
        ("👍🏽", "🏽"),
        ("no stop here\nat all ", "here\n"),
        ("e\u0301", "\u0301"),
    ],
)
def test_a_forced_cut_is_at_the_likeliest_end(text, before):
    data = text.encode() * 20_000
    cuts = list(forced_cuts(data))
    assert len(cuts) == len(data) // WINDOW
    assert all(data[:cut].decode().endswith(before) for cut in cuts)


def test_text_with_blank_lines_is_not_cut():
    assert list(forced_cuts(b"One. Two.\n \r\n" * 10_000)) == []
