import io
import json
from itertools import pairwise

import pytest

import hmmcore
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import ArtifactError, InputError
from hmmcore.formats import ReadOptions
from hmmcore.tagging.chunks import ChunkTagger
from hmmcore.text.results import Tally

ROW = b"1\tdogs" + b"\t_" * 8 + b"\n"
# What comes before a bad record, that record, and what follows it.
FILES = {
    "x.conllu": (ROW + b"\n\n", b"# c\n" + ROW + b"2\tbad\n\n", b"\n" + ROW),
    "x.tsv": (b"word\ttag\n", b"a\tX\n\tY\n\n", b"b\tX\n"),
    "x.vert": (b"a\tX\n\n</s>\n", b"\tY\n</s>\n", b"b\tX\n"),
    "x.pos": (b"a/X\n\n", b"bad\n", b"\nb/X\n"),
    "x.tok": (b"a\n", b"caf\xe9\n", b"b"),
    "x.jsonl": (b'{"text": "a"}\n', b'{"tokens": [1]}\n', b'{"tokens": ["b"]}\n'),
}


@pytest.fixture(scope="module")
def tagger(sample_sentences):
    return hmmcore.Tagger(hmmcore.train(sample_sentences))


def tagged(tagger, name, data, step, **options):
    output, rejects = b"", []
    for start, stop in pairwise([*range(0, len(data), step), None]):
        where = {"start": start, "stop": stop, "size": 1 + step // 2, "gold": False}
        for chunk in read_chunks(lambda: io.BytesIO(data), name, ReadOptions(**options), **where):
            output += b"".join(part.data for part in ChunkTagger(tagger)(chunk, rejects.append))
    return output, rejects


@pytest.mark.parametrize("name", FILES)
def test_only_the_bad_record_is_skipped_however_the_file_is_split(tagger, name):
    before, bad, after = FILES[name]
    expected, none = tagged(tagger, name, before + after, 999)
    assert none == []
    for step in (1, 2, 3, 7, 20, 999):
        output, (reject,) = tagged(tagger, name, before + bad + after, step)
        assert output == expected
        assert reject.element == bad.decode(errors="backslashreplace")
        assert len(before) <= reject.offset < len(before + bad)


def test_a_fault_of_the_whole_file_is_not_skipped(tagger):
    with pytest.raises(InputError, match="`tag_column"):
        tagged(tagger, "x.conllu", ROW, 999, tag_column=2)


@pytest.mark.parametrize("per_line", [False, True])
def test_raw_text_gives_one_output_however_it_is_split(tagger, per_line):
    text = 'He met Mr.\nSmith, an acquaintance. \r\nand "so"\non.\n \n\nIt is extraordinary!\n) Yes'
    results = [
        tagged(tagger, "x.txt", text.encode(), step, sentence_per_line=per_line)
        for step in range(1, len(text) + 1)
    ]
    assert results == [(results[-1][0], [])] * len(text)


def test_prose_with_no_blank_lines_is_not_one_record(tagger):
    output, _ = tagged(tagger, "x.txt", b"Dogs bark.\nIt is extraordinary.\n" * 70_000, 1 << 19)
    assert output.count(b"# sent_id") == 140_000


PROSE = "Dogs don't bark at the old well-known café. " * 70_000


@pytest.mark.parametrize(
    ("name", "text", "options", "sentences"),
    [
        ("x.txt", PROSE, {}, 70_000),
        ("x.txt", PROSE.replace(".", "") + "\nNo\n", {"sentence_per_line": True}, 2),
        ("x.tok", PROSE, {}, 1),
        ("x.jsonl", json.dumps({"text": PROSE}), {}, 70_000),
        ("x.jsonl", json.dumps({"text": "A café.", "image": "QUJD" * 2_000_000}), {}, 1),
    ],
    ids=range(5),
)
def test_a_record_of_megabytes_is_tagged(tagger, name, text, options, sentences):
    data, output, tally = io.BytesIO(text.encode()), b"", Tally()
    for chunk in read_chunks(lambda: data, name, ReadOptions(**options), gold=False):
        for part in ChunkTagger(tagger)(chunk, None):
            output, tally = output + part.data, tally + part.tally
    assert tally.sentences == sentences
    if name == "x.jsonl":
        found = json.loads(output)
        assert [found["text"][start:end] for start, end in found["offsets"]] == found["tokens"]
    assert tally.words >= len(text.partition("image")[0].split()) - 1


def test_a_text_of_too_many_words_is_one_bad_record(tagger, monkeypatch):
    monkeypatch.setattr("hmmcore.tagging.chunks.MAX_WORDS", 100_000)
    data = b'{"text": "%s"}\n{"text": "a"}\n' % (b"a," * 600_000)
    output, (reject,) = tagged(tagger, "x.jsonl", data, len(data))
    assert "more than 100,000 words" in reject.reason
    assert json.loads(output)["tokens"] == ["a"]


def test_a_sentence_of_any_length_has_confidences(tagger):
    found = tagger.analyze(["the", "dog"] * 6000)
    assert found.tags[:4] == found.tags[-4:] == tagger.predict([["the", "dog"] * 2])[0]
    assert min(found.confidences) > 0.5


def test_python_tags_a_raw_string(tagger):
    words = [["Dogs", "bark", "."], ["So", "do", "foxes"]]
    assert tagger.tag_text("Dogs bark. So do\nfoxes") == tagger.tag_sents(words)
    assert tagger.tag_text(" ") == []
    with pytest.raises(TypeError, match="expected a string"):
        tagger.tag_text(words[0])
    with pytest.raises(InputError, match="surrogate"):
        tagger.tag_text("a\ud800")


def test_a_table_is_refused_whole_and_a_later_row_alone_however_it_is_split(tagger):
    good, bad = b"a\tNOUN\nb\t_\n\n", b"a\tDET\ndogs\tsee above\n\n"
    for step in (1, 5, 20, 999):
        with pytest.raises(InputError, match="column 2 holds 'dog'"):
            tagged(tagger, "x.tsv", b"\n\ndogs\tdog\n\n" + good, step)
        output, (reject,) = tagged(tagger, "x.tsv", good + bad + good, step)
        assert (reject.element, output.count(b"\n\n")) == (bad.decode(), 2)


@pytest.mark.parametrize("load", [hmmcore.Model.load, hmmcore.Tagger.load])
def test_loading_a_folder_says_how_to_load_a_registry(load, tmp_path):
    with pytest.raises(ArtifactError, match=r"is a folder.*tagbeam\.models\.load_model"):
        load(tmp_path)
