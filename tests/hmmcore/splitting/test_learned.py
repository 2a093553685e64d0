import unicodedata
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treebanks
from hmmcore import Model, Tagger, train
from hmmcore.estimation.estimate import estimate
from hmmcore.evaluation.raw.score import score_raw
from hmmcore.text.places import Texts

STYLES = ("english", "fused", "unspaced")
PIECES = [
    *("ofe", "Nel", "tothe", "at", "the", "It", "is", "didn't", "DIDN’T", "cat's", "12", "é"),
    *(treebanks.ideographs(word) for word in ("the", "of", "and")),
    *".,!?\"'(-。\u0301\u200d\u200b\xa0😀ก\t",
    *("  ", " ", " ", " ", "\n", "\r\n", "\n\n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@cache
def tagger_of(style):
    return Tagger(Model.from_bytes(treebanks.model_of(style).to_bytes()))


def visible(text):
    return "".join(c for c in text if not c.isspace() and unicodedata.category(c) != "Cf")


@pytest.mark.parametrize(
    ("style", "floor"), [("english", 0.99), ("fused", 0.99), ("unspaced", 0.8)]
)
def test_held_out_text_is_split_as_the_treebank_splits_it(style, floor):
    gold = treebanks.batches_of(treebanks.conllu(treebanks.sentences_of("heldout"), style))
    found = score_raw(tagger_of(style), gold)
    assert min(found.tokens.f1, found.words.f1) >= floor
    assert found.sentences.f1 >= 0.85


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Nel house", ["In", "the", "house"]),
        ("NEL HOUSE", ["IN", "THE", "HOUSE"]),
        ("Go tothe door", ["Go", "to", "the", "door"]),
        ("The Glorp’s door", ["The", "Glorp", "’s", "door"]),
        ("Stop at\r\n  the door", ["Stop", "at the", "door"]),
    ],
)
def test_words_are_spelled_out_in_the_texts_own_case(text, words):
    assert [word for word, _ in tagger_of("fused").tag_text(text)[0]] == words


def test_context_chooses_between_a_tokens_readings():
    def row(number, form, tag="_", misc="_"):
        return f"{number}\t{form}\t_\t{tag}" + "\t_" * 5 + f"\t{misc}\n"

    def sentence(first, tag, noun):
        middle = row(2, "des", "DET")
        if tag == "NOUN":
            middle = row("2-3", "des") + row(2, "de", "ADP") + row(3, "les", "DET")
        return row(1, first, tag) + middle + row(3 + (tag == "NOUN"), noun, "NOUN") + "\n"

    firsts = [("prix", "NOUN"), ("goût", "NOUN"), ("vend", "VERB"), ("mange", "VERB")]
    text = "".join(sentence(*first, f"chose{'s' * n}") for n in range(30) for first in firsts)
    splitter = Tagger(estimate(treebanks.counts_of(treebanks.batches_of(text)))).splitter
    assert splitter.sentences("prix des pommes\nvend des pommes", sentence_per_line=True) == [
        ["prix", "de", "les", "pommes"],
        ["vend", "des", "pommes"],
    ]


def test_no_rule_writes_digits_that_the_text_does_not_have():
    rows = [("1-2", "90s", "_"), (1, "1990", "NUM"), (2, "s", "X")]
    text = "".join(f"{n}\t{form}\t_\t{tag}" + "\t_" * 6 + "\n" for n, form, tag in rows) + "\n"
    splitter = Tagger(estimate(treebanks.counts_of(treebanks.batches_of(text)))).splitter
    assert "".join(splitter.sentences("80s")[0]) == "80s"


def test_a_sentence_can_end_without_a_stop():
    headed = [[("Headline", "NOUN")], *treebanks.sentences_of("train")[:3]]
    text = treebanks.conllu(headed * 40 + treebanks.sentences_of("train"))
    splitter = Tagger(estimate(treebanks.counts_of(treebanks.batches_of(text)))).splitter
    assert splitter.sentences("Headline The dog ran.") == [["Headline"], ["The", "dog", "ran", "."]]


def test_conllu_that_says_nothing_of_spacing_gives_the_model_of_its_words():
    sentences = treebanks.sentences_of("train")
    rows = [
        "".join(
            f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for n, (word, tag) in enumerate(each, 1)
        )
        for each in sentences
    ]
    model = estimate(treebanks.counts_of(treebanks.batches_of("\n".join(rows))))
    assert model.to_bytes() == train(sentences).to_bytes()


@pytest.mark.parametrize("style", STYLES)
@given(texts, st.booleans())
def test_no_character_is_lost_or_invented_and_places_are_right(style, text, per_line):
    data = text.encode()
    batch, places = tagger_of(style).splitter.split_each(Texts.of([data]), per_line)
    spans, firsts, glued = batch.tokens
    forms = [data[start:end].decode() for start, end in spans.tolist()]
    assert visible("".join(forms)) == visible(text)
    assert (np.diff(spans.ravel()) >= 0).all()
    assert glued[:-1].tolist() == (spans[:-1, 1] == spans[1:, 0]).tolist()
    assert set(batch.sentences.tolist()) <= set(firsts.tolist())
    words = [word for sentence in batch.word_lists() for word in sentence]
    owners = np.repeat(np.arange(len(spans)), np.diff(firsts))
    for word, (start, end), token in zip(words, places.offsets.tolist(), owners, strict=True):
        spelt = visible(text[start:end]) == visible(word)
        several = firsts[token + 1] - firsts[token] > 1
        assert spelt or (several and text[start:end] == forms[token])
        assert word == word.strip()
        assert "\n" not in word


@pytest.mark.parametrize("style", STYLES)
@given(texts, texts)
def test_a_paragraph_is_split_alike_beside_any_other(style, first, second):
    def split(text):
        return tagger_of(style).splitter.split(text.encode(), strict=False).word_lists()

    assert split(f"{first}\n\n{second}") == split(first) + split(second)
