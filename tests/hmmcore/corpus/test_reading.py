import bz2
import gzip
import io
import os
import pickle
import subprocess
import sys
from compression import zstd
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

from hmmcore.corpus.boundaries import MAX_RECORD
from hmmcore.corpus.reading import output_name, read_chunks, splittable
from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions

REST = "\t_\tX" + "\t_" * 6
FILES = {
    "x.conllu": f"\ufeff# c\n1\té{REST}\n2\tb{REST}\r\n \r\n\n\n1\tc{REST}\n\n1\td{REST}",
    "x.conll": f"1\té{REST}\n2\tb{REST}\n\n1\tc{REST}\n\n1\td{REST}\n\n",
    "x.tsv": "\nid\tword\ttag\n\n1\té\tX\n2\tb\tX\r\n\t \r\n1\tc\tX\n\n\n\n1\td\tX\n",
    "x.pos": "\ufeffé/X b/X\r\n\n \nc/X\nd/X",
    "x.txt": "é\tX\nb\tX\n\nc\tX\n\nd\tX\n",
    "x.vert": "<s>\né\tX\nb\tX\n</s> \r\n<s>\nc\tX\n</s>\n<s>\nd\tX\n</s>",
    "x.tok": "é b\n\nc\r\nd\n",
}
SENTENCES = [["é", "b"], ["c"], ["d"]]
COMPRESSORS = {
    ".gz": gzip.compress,
    ".BZ2": bz2.compress,
    # With a checksum, as the zstd program writes it.
    ".zst": partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
}


def chunks_of(name, data, options=None, **where):
    gold = ".tok" not in name
    return list(
        read_chunks(lambda: io.BytesIO(data), name, options or ReadOptions(), gold=gold, **where)
    )


def sentences_of(chunks):
    return [
        [batch.data[start:end].decode() for start, end in batch.words[first:last]]
        for batch in (chunk.batch() for chunk in chunks)
        for first, last in pairwise(batch.sentences)
    ]


def tiled(name, data, cuts, **where):
    ranges = pairwise([0, *cuts, len(data)])
    return [c for a, b in ranges for c in chunks_of(name, data, start=a, stop=b, **where)]


@pytest.mark.parametrize("name", FILES)
def test_any_split_yields_each_sentence_and_each_byte_once(name):
    data = FILES[name].encode()
    for n in range(len(data) + 1):
        for chunks in (
            tiled(name, data, [n]),
            tiled(name, data, [n], size=1),
            tiled(name, data, range(0, len(data), n + 1)),
            chunks_of(name, data, size=n + 1),
        ):
            assert b"".join(chunk.data for chunk in chunks) == data
            assert sentences_of(chunks) == SENTENCES


@pytest.mark.parametrize("bad", [b"dog\n", b"caf\xe9/X\n"])
def test_an_error_has_the_same_line_however_the_file_is_split(bad):
    data = b"a/X\n\nb/X\nc/X\n" + bad + b"d/X\n"
    for n in range(1, len(data)):
        for chunks in (tiled("x.pos", data, [n]), chunks_of("x.pos", data, size=n)):
            with pytest.raises(InputError, match=r"^x\.pos:5: "):
                sentences_of(chunks)


def test_bytes_outside_a_named_encoding_are_reported_with_their_line():
    with pytest.raises(InputError, match=r"^x\.tok:3: .*not cp1252.*`encoding`"):
        chunks_of("x.tok", b"a\nb\n\x81\n", ReadOptions(encoding="cp1252"))


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_are_read_to_the_end_of_their_last_member(suffix):
    data = COMPRESSORS[suffix](FILES["x.tok"].encode())
    assert sentences_of(chunks_of("x.tok" + suffix, data * 2, size=4)) == SENTENCES * 2


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_compressed_file_that_is_cut_anywhere_is_refused(suffix):
    data = COMPRESSORS[suffix](FILES["x.tok"].encode())
    for broken in [*(data[:n] for n in range(len(data))), b"plain text\n"]:
        with pytest.raises(InputError, match="Copy it again"):
            chunks_of("x.tok" + suffix, broken)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_later_stream_that_is_damaged_or_cut_is_refused(suffix):
    data = COMPRESSORS[suffix](FILES["x.tok"].encode())
    cut = [data[:n] for n in range(1, len(data))]
    for second in [*cut, b"?" + data[1:], bytes(4) + data[4:], data[:12] + bytes(99), b"text\n"]:
        with pytest.raises(InputError, match="Copy it again"):
            chunks_of("x.tok" + suffix, data + second)


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("zeros", [1, 512, 300_000])
def test_zeros_that_pad_a_compressed_stream_are_skipped(suffix, zeros):
    padded = COMPRESSORS[suffix](FILES["x.tok"].encode()) + bytes(zeros)
    assert sentences_of(chunks_of("x.tok" + suffix, padded * 2)) == SENTENCES * 2


@pytest.mark.parametrize(("name", "sentence"), [("x.tok", b"a b\n"), ("x.tsv", b"a\nb\n\n")])
def test_a_pipe_gives_each_sentence_without_waiting_for_more(name, sentence):
    reader, writer = os.pipe()
    chunks = read_chunks(lambda: os.fdopen(reader, "rb"), name, ReadOptions(), gold=False)
    for _ in range(2):
        os.write(writer, sentence)
        assert sentences_of([next(chunks)]) == [["a", "b"]]
    os.close(writer)
    assert list(chunks) == []


@pytest.mark.parametrize("size", [70_001, 1 << 20])
def test_the_limit_is_the_same_however_the_file_is_read(size):
    line = b"w" * (MAX_RECORD - 1) + b"\n"
    assert not any(chunk.fault for chunk in chunks_of("x.tok", b"a\n" + line + b"b\n", size=size))
    with pytest.raises(InputError, match=r"^x\.tok:2: this record is longer than 32 MB"):
        sentences_of(chunks_of("x.tok", b"a\nw" + line + b"b\n", size=size))


@pytest.mark.parametrize("cuts", [[], [1], [9, 20 << 20]])
@pytest.mark.parametrize("after", [b"", b"\n\nb\n\n\tX\n"])
def test_a_record_past_the_limit_is_one_bad_record(cuts, after):
    rows = 7 << 20
    data, rejects = b"a\tX\n\n" + b"ow\tX\n" * rows + after.replace(b"b", b"b\tX"), []
    chunks = tiled("x.tsv", data, cuts)
    batches = [batch for chunk in chunks for batch in chunk.batches(rejects.append)]
    assert [words for b in batches for words in b.word_lists()] == [["a"], ["b"]][: 1 + bool(after)]
    assert len(rejects) == 1 + bool(after)
    assert len(rejects[0].element) < 2000
    if not cuts:
        assert [each.line for each in rejects] == [3, rows + 7][: len(rejects)]


def test_chunks_of_a_whole_file_can_be_sent_to_other_workers():
    chunks = chunks_of("x.tsv", FILES["x.tsv"].encode(), size=8)
    assert sentences_of(pickle.loads(pickle.dumps(chunks))) == SENTENCES


def test_only_plain_utf_8_is_split():
    assert splittable("x.conllu", ReadOptions())
    assert not splittable("x.conllu.GZ", ReadOptions())
    assert not splittable("x.conllu", ReadOptions(encoding="utf-16"))


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("a/x.conllu.gz", None, "a/x.conllu"),
        ("x.TOK", None, "x.pos"),
        ("x.TXT.gz", None, "x.conllu"),
        ("x.vert", None, "x.vert"),
        ("v1.2/x", "tokens", "v1.2/x.pos"),
    ],
)
def test_an_output_is_named_for_its_format(name, format, expected):
    assert output_name(io.BytesIO, name, ReadOptions(format=format), WriteOptions()) == expected


def test_importing_the_reader_does_not_import_beam():
    code = "import sys, hmmcore.corpus.reading; sys.exit('apache_beam' in sys.modules)"
    root = Path(__file__).parents[3]
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0


def test_a_zst_file_with_the_widest_window_is_read():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    data = packer.compress(b"a/X\n") + packer.flush()
    assert [chunk.data for chunk in chunks_of("x.pos.zst", data)] == [b"a/X\n"]
