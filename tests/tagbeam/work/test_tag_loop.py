import gzip
import io

import pytest

from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from hmmcore.tagging.chunks import ChunkTagger
from tagbeam.work.tag_loop import tag_chunks


def chunks_of(data, name="x.tok"):
    return read_chunks(lambda: io.BytesIO(data), name, ReadOptions(), gold=False, size=200)


def test_threads_keep_the_order_of_text_and_of_rejects(text, tagger, tagged_text):
    lines = text.read_bytes().splitlines(keepends=True)
    written, rejects = [], []
    tag_chunks(
        chunks_of(b"\xff\n".join(lines)),
        ChunkTagger(tagger),
        written.append,
        rejects.append,
        threads=3,
    )
    assert b"".join(written).decode() == tagged_text
    assert [reject.line for reject in rejects] == list(range(2, 2 * len(lines), 2))


def test_long_records_and_many_words_get_the_tags_of_plain_python(sentences, tagger):
    lines = [*sentences * 80, ["a" * 1_300_000, "dog"], *sentences]
    data, written = "".join(" ".join(words) + "\n" for words in lines).encode(), []
    chunks = read_chunks(lambda: io.BytesIO(data), "x.tok", ReadOptions(), gold=False)
    tag_chunks(chunks, ChunkTagger(tagger), written.append, threads=2)
    expected = [" ".join(map("/".join, tagged)) for tagged in tagger.tag_sents(lines)]
    assert b"".join(written).decode().splitlines() == expected


def test_threads_read_only_a_little_ahead(text, tagger):
    read, ahead = [], []
    chunks = (read.append(chunk) or chunk for chunk in chunks_of(text.read_bytes()))
    tag_chunks(
        chunks, ChunkTagger(tagger), lambda _: ahead.append(len(read) - len(ahead)), threads=2
    )
    assert max(ahead) == 3


@pytest.mark.parametrize("fault", ["cut off", "not UTF-8"])
def test_threads_write_what_came_before_a_fault(text, tagger, fault):
    data = text.read_bytes() * 20
    data = gzip.compress(data)[:-9] if fault == "cut off" else gzip.compress(data + b"\xff" + data)
    written = {1: [], 3: []}
    for threads, parts in written.items():
        with pytest.raises(InputError, match=fault):
            tag_chunks(
                chunks_of(data, "x.tok.gz"), ChunkTagger(tagger), parts.append, threads=threads
            )
    assert written[3] == written[1] != []
