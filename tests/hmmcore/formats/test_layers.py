import gzip
import io
import json

import pytest
from udtools import Validator

import treebanks
from hmmcore import Tagger
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError, SettingsError
from hmmcore.estimation.estimate import estimate
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from hmmcore.tagging.chunks import ChunkTagger
from hmmcore.text.results import Strings

PLURAL = "Definite=Def|Number=Plur"


def chunks(name, text, gold, **options):
    return read_chunks(lambda: io.BytesIO(text.encode()), name, ReadOptions(**options), gold=gold)


def tagged(name, text, tag_column=None, **writing):
    tag = ChunkTagger(
        Tagger(treebanks.model_of("english", treebanks.LAYERS)), WriteOptions(**writing)
    )
    some = chunks(name, text, False, tag_column=tag_column)
    return b"".join(part.data for chunk in some for part in tag(chunk, None)).decode()


def layers_read(name, text, **options):
    (batch,) = (chunk.batch() for chunk in chunks(name, text, True, **options))
    return {layer: Strings(batch.data, spans).tolist() for layer, spans in batch.layers.items()}


def cells(conllu):
    return [row.split("\t")[2:6] for row in conllu.splitlines() if row[:1].isdigit()]


@pytest.mark.parametrize(
    ("name", "text", "writing", "row"),
    [
        ("x.txt", "The owls", {}, ["owl", "NOUN", "nns", PLURAL]),
        ("x.txt", "The owls", {"layers": "lemma"}, ["owl", "NOUN", "_", "_"]),
        ("x.txt", "The owls", {"layers": "upos"}, ["_", "NOUN", "_", "_"]),
        ("x.txt", "The owls", {"tag_column": "xpos"}, ["owl", "_", "NOUN", PLURAL]),
        ("x.tok", "The owls", {}, ["_", "NOUN", "_", "_"]),
        ("x.tok", "The owls", {"layers": "feats"}, ["_", "NOUN", "_", PLURAL]),
    ],
)
def test_new_conllu_has_every_layer_by_default_only_from_raw_text(name, text, writing, row):
    assert cells(tagged(name, text, output_format="conllu", **writing))[1] == row


def test_a_list_of_words_beside_a_text_gets_no_layers_by_default():
    text = '{"tokens": ["The", "owls"]}\n{"text": "The owls"}\n'
    assert [row[0] for row in cells(tagged("x.jsonl", text, output_format="conllu"))] == [
        "_",
        "_",
        "the",
        "owl",
    ]


@pytest.mark.parametrize("extras", [{}, {"confidence": True, "n_best": 2}])
def test_conllu_keeps_every_other_byte(extras):
    text = "# a note\r\n1\tThe\tx\t_\tx\tx\t2\tdet\t_\t_\r\n2\towls\tx\t_\tx\tx\t0\troot\t_\t_\r\n"
    plain = tagged("x.conllu", text, **extras)
    assert cells(plain)[1] == ["x", "NOUN", "x", "x"]
    expected = plain.replace("x\tDET\tx\tx", "the\tDET\tx\t_").replace(
        "x\tNOUN\tx\tx", f"owl\tNOUN\tx\t{PLURAL}"
    )
    assert tagged("x.conllu", text, layers="lemma,feats", **extras) == expected


def test_a_tagged_treebank_passes_level_2_of_the_official_validator(corpora, tmp_path):
    (source,) = corpora.glob("fr_sequoia-dev.*")
    training, gold = (
        gzip.decompress(each.read_bytes()).decode()
        for each in (*corpora.glob("fr_sequoia-train.*"), source)
    )
    tag = ChunkTagger(
        Tagger(estimate(treebanks.counts_of(treebanks.batches_of(training)))),
        WriteOptions(layers="all"),
    )
    output = b"".join(
        part.data for chunk in chunks("x.conllu", gold, False) for part in tag(chunk, None)
    )
    (path := tmp_path / "x.conllu").write_bytes(output)
    report = io.StringIO()
    assert output.decode() != gold
    assert Validator(lang="ud", level=2, output=report).validate_files([str(path)]).passed(), (
        report.getvalue()[:2000]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The\nowls\n", "The\tDET\tthe\nowls\tNOUN\towl\n"),
        ("The DT\nowls NN\n", "The DET the\nowls NOUN owl\n"),
        ("The\tDT\tthe\r\nowls\tNN\t<unknown>\r\n", "The\tDET\tthe\r\nowls\tNOUN\towl\r\n"),
        ("The\tDT\tB-NP\nowls\tNN\tI-NP\n", "The\tDET\tB-NP\tthe\nowls\tNOUN\tI-NP\towl\n"),
        ("The\t\tDT\nowls\tNN\n", "The\tDET\tthe\nowls\tNOUN\towl\n"),
        ("word\tpos\nThe\tDT\nowls\n", "word\tpos\tlemma\nThe\tDET\tthe\nowls\tNOUN\towl\n"),
        (
            "Lemma\tWord\tPOS\n\tThe\t\nx\towls\t\n",
            "Lemma\tWord\tPOS\nthe\tThe\tDET\nowl\towls\tNOUN\n",
        ),
        ("form\tlemma\nThe\t_\nowls\t_\n", "form\tlemma\ttag\nThe\tthe\tDET\nowls\towl\tNOUN\n"),
    ],
)
def test_lemmas_go_to_their_column_or_to_a_new_one(text, expected):
    assert tagged("x.tsv", text, layers="lemma") == expected
    assert tagged("x.tsv", expected, layers="lemma") == expected


def test_a_header_names_the_new_columns_and_they_are_read_back():
    first = tagged("x.tsv", "word\ttag\nThe\t_\nowls\t_\n", layers="all", confidence=True)
    assert first.startswith("word\ttag\tconfidence\tunknown\tlemma\txpos\tfeats\n")
    assert tagged("x.tsv", first, layers="all", confidence=True) == first
    expected = {"xpos": ["det", "nns"], "feats": ["_", PLURAL], "lemma": ["the", "owl"]}
    assert layers_read("x.tsv", first) == expected
    assert layers_read("x.tsv", first, layers="lemma") == {"lemma": expected["lemma"]}


@pytest.mark.parametrize(
    "text", ["Know\nthis\n\nThe\nowls\n", "The\t\tDET\nowls\tNOUN\n\nhoot\t\nloudly\t\t\n"]
)
def test_lemmas_leave_the_tags_of_earlier_output_and_of_aligned_rows_whole(text):
    expected = tagged("x.tsv", text, layers="lemma").split()
    assert (
        tagged("x.tsv", tagged("x.tsv", text, confidence=True), layers="lemma").split() == expected
    )
    assert expected[1::3] == tagged("x.tsv", text).split()[1::2]


def test_a_lemma_is_quoted_where_its_word_is():
    assert (
        tagged("x.tsv", 'word\tlemma\tpos\n""""\t\t\n', layers="lemma").split()[3:5] == ['""""'] * 2
    )


def test_columns_with_no_header_get_no_layer_but_lemmas():
    with pytest.raises(InputError, match="no header row"):
        tagged("x.tsv", "The\nowls\n", layers="all")
    new = tagged("x.txt", "The owls", output_format="columns", layers="all")
    assert layers_read("x.tsv", new).keys() == set(treebanks.LAYERS)


def test_the_lemma_column_is_told_from_small_letters_and_after_a_short_sentence():
    text = "Is\tAUX\tis\tbe\n\n" + "The\tDET\tthe\tthe\nOwls\tNOUN\towls\towl\n\n" * 2
    assert layers_read("x.tsv", text)["lemma"][:3] == ["be", "the", "owl"]


def test_a_longer_row_is_not_overwritten():
    with pytest.raises(InputError, match=r"x.tsv:3: .* would overwrite 'note'"):
        tagged("x.tsv", "The\tDT\nold\tJJ\nowls\tNN\tnote\n", layers="lemma")


def test_treetaggers_lemmas_are_read_and_chunk_labels_are_not():
    text = "The\tDT\tthe\nzorbs\tNNS\t<unknown>\nwent\tVBD\tgo\n3\tCD\t@card@\n.\tSENT\n"
    assert layers_read("x.vert", text) == {"lemma": ["the", "", "go", "", ""]}
    assert layers_read("x.conll", "The DT B-NP\nowl NN I-NP\nflew VBD O\n") == {}
    assert (
        tagged("x.txt", "The owls", output_format="columns", layers="lemma")
        == "The\tDET\tthe\nowls\tNOUN\towl\n\n"
    )


def test_json_gets_a_list_for_each_layer_that_is_asked_for_and_gives_them_back():
    assert "lemmas" not in tagged("x.jsonl", '{"text": "The owls"}\n')
    line = tagged("x.jsonl", '{"text": "The owls"}\n', layers="all")
    expected = {"xpos": ["det", "nns"], "feats": ["_", PLURAL], "lemmas": ["the", "owl"]}
    assert json.loads(line) | expected == json.loads(line)
    assert json.loads(tagged("x.jsonl", line, layers="all")) == json.loads(line)
    assert layers_read("x.jsonl", line)["lemma"] == ["the", "owl"]


@pytest.mark.parametrize("value", ['{"n": 1}', "[0.5]"])
def test_a_members_own_data_is_not_overwritten(value):
    with pytest.raises(InputError, match="'feats' already holds something else"):
        tagged("x.jsonl", f'{{"tokens": ["a"], "feats": {value}}}\n', layers="feats")


def test_a_null_text_has_empty_lists_and_a_foreign_one_is_tagged():
    lines = [
        '{"text": "The owls were here all night long."}',
        '{"text": null}',
        '{"text": "我爱北京天安门"}',
    ]
    found = map(json.loads, tagged("x.jsonl", "\n".join(lines), layers="lemma").splitlines()[1:])
    assert [each["lemmas"] for each in found] == [[], ["我爱北京天安门"]]


def test_a_format_with_no_place_for_layers_refuses_them():
    with pytest.raises(SettingsError, match="no place for `layers`"):
        tagged("x.tok", "The owls", layers="lemma")
    assert tagged("x.tok", "The owls", layers="upos") == "The/DET owls/NOUN"
