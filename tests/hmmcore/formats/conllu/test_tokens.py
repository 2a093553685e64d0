import io
import json

import pytest
from udtools import Validator

import treebanks
from hmmcore import Tagger
from hmmcore.corpus.reading import read_chunks
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from hmmcore.splitting.given.running import running_text
from hmmcore.tagging.chunks import ChunkTagger


def row(number, form, misc="_"):
    return f"{number}\t{form}\t_\tX" + "\t_" * 5 + f"\t{misc}\n"


def tagged(name, text, style="fused", **writing):
    chunks = read_chunks(lambda: io.BytesIO(text.encode()), name, ReadOptions(), gold=False)
    tagger = ChunkTagger(Tagger(treebanks.model_of(style)), WriteOptions(**writing))
    return b"".join(part.data for chunk in chunks for part in tagger(chunk, None)).decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\t\n"])
def test_ranges_spacing_and_paragraphs_give_the_running_text(line_end):
    first = (
        row("1-2", "do", "A=1|SpaceAfter=No")
        + row(1, "de")
        + row(2, "o")
        + row("1-2", "late")
        + row(3, "!", "CorrectSpaceAfter=No")
    )
    second = (
        row(1, "a b", "SpaceAfter=No|B=2") + row("1.1", "gone") + row("2-9", "cut") + row(2, "c")
    )
    text = f"{first}\n{second}\n# newpar id = 2\n{row(1, 'SpaceAfter=No')}\n"
    (batch,) = treebanks.batches_of(text.replace("\n", line_end))
    assert running_text(batch).data == b"do! a bc\n\nSpaceAfter=No "


def test_a_multiword_token_is_written_as_a_range():
    lines = tagged("x.txt", "We sat nel sun at\nthe door, he didn't.").splitlines()[2:]
    assert lines[1] == "# text = We sat nel sun at the door, he didn't."
    rows = [line.split("\t") for line in lines[2:-1]]
    assert [" ".join(cells[:2]) + "~" * (cells[9] != "_") for cells in rows] == [
        *("1 We", "2 sat", "3-4 nel", "3 in", "4 the", "5 sun", "6 at the", "7 door~", "8 ,"),
        *("9 he", "10-11 didn't~", "10 did", "11 n't", "12 ."),
    ]


def test_words_that_are_not_spelled_out_share_their_tokens_offsets():
    lines = '{"tokens": ["a"]}\n{"text": "é nel sun didn\'t"}\n'
    record = json.loads(tagged("x.jsonl", lines).splitlines()[1])
    assert record["tokens"] == ["é", "in", "the", "sun", "did", "n't"]
    assert record["offsets"] == [[0, 1], [2, 5], [2, 5], [6, 9], [10, 13], [13, 16]]


def test_wordtag_holds_a_word_with_a_space():
    assert " at\xa0the/" in tagged("x.txt", "Stop at the door", output_format="wordtag")


@pytest.mark.parametrize("style", ["english", "fused", "unspaced"])
@pytest.mark.parametrize("writing", [{}, {"confidence": True, "n_best": 2}])
def test_the_official_validator_accepts_the_output(tmp_path, style, writing):
    (gold,) = treebanks.batches_of(treebanks.conllu(treebanks.sentences_of("heldout"), style))
    text = (
        running_text(gold).data.decode().replace("e ", "e\r\n ") + "\n\n\ufeff\t# _ 10\xa0000 \x0c!"
    )
    (path := tmp_path / "x.conllu").write_text(tagged("x.txt", text, style, **writing), "utf-8")
    report = io.StringIO()
    state = Validator(lang="ud", level=1, output=report).validate_files([str(path)])
    assert state.passed(), report.getvalue()
