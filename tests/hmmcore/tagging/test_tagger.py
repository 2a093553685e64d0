import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hmmcore import Tagger, train
from hmmcore.decoding.words import cache
from hmmcore.errors import InputError
from hmmcore.text.lists import batch_of


@pytest.fixture(scope="module")
def tagger(sample_sentences):
    return Tagger(train(sample_sentences))


@pytest.fixture(scope="module")
def text(sample_sentences):
    """The sample's sentences, with every third word made unknown."""
    return [
        [word if position % 3 else "un" + word for position, (word, _) in enumerate(sentence)]
        for sentence in sample_sentences
    ]


def test_predict_tag_and_tag_sents_agree(tagger):
    assert tagger.predict([["Dogs", "bark"]]) == [["NOUN", "VERB"]]
    assert tagger.tag(("Dogs", "bark")) == [("Dogs", "NOUN"), ("bark", "VERB")]
    assert tagger.tag_sents(iter([iter(["Dogs", "bark"])])) == [tagger.tag(["Dogs", "bark"])]


def test_a_sentences_tags_do_not_depend_on_its_neighbours(tagger, text):
    alone = [Tagger(tagger.model).predict([sentence])[0] for sentence in text[:20]]
    assert tagger.predict(text)[:20] == alone
    assert tagger.predict(text[::-1] * 4)[::-1] == tagger.predict(text) * 4


def test_threads_can_share_a_tagger(tagger, text):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.predict, [text] * 8)) == [tagger.predict(text)] * 8


def test_emptying_the_word_cache_changes_no_tag(tagger, text, monkeypatch):
    expected = tagger.predict(text)
    monkeypatch.setattr(cache, "_MAX_WORDS", 20)
    assert [tagger.predict([sentence])[0] for sentence in text] == expected


def test_a_word_is_known_when_training_saw_its_plain_form(tagger):
    known = tagger.decode(batch_of([["Dogs", "DOGS", "n’t", "zzz"]])).known
    assert known.tolist() == [True, False, True, False]


def test_empty_sentences_give_empty_results(tagger):
    assert tagger.predict([]) == []
    assert tagger.tag([]) == []
    assert tagger.predict([[], ["Dogs"], []]) == [[], ["NOUN"], []]


def test_very_long_sentences_and_words_are_tagged(tagger):
    tags = tagger.predict([["The", "dogs", "bark", "."] * 25_000, ["é" * 100_000, "a\0\n😀"]])
    assert tags[0] == ["DET", "NOUN", "VERB", "PUNCT"] * 25_000
    assert len(tags[1]) == 2


@pytest.mark.parametrize("sentences", ["Dogs bark", ["Dogs bark"], [["Dogs", 1]], [None], ""])
def test_anything_but_lists_of_strings_is_a_type_error(tagger, sentences):
    with pytest.raises(TypeError, match="sentence 0"):
        tagger.predict(sentences)


@pytest.mark.parametrize(("word", "cause"), [("", "is empty"), ("a\udc80", "surrogate")])
def test_a_word_that_is_no_text_is_named(tagger, word, cause):
    with pytest.raises(InputError, match=f"sentence 5000, word 1.*{cause}"):
        tagger.predict([["a"]] * 5000 + [["a", word]])


def test_training_refuses_untagged_sentences():
    with pytest.raises(TypeError, match=r"\(word, tag\)"):
        train([["Dogs", "go"]])
    with pytest.raises(InputError, match="has a tag"):
        train([[("Dogs", "_")]])
    with pytest.raises(InputError, match="no sentences"):
        train([[]])


def test_tagging_imports_neither_beam_nor_estimation():
    program = "import sys; from hmmcore import Tagger; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "hmmcore.decoding" in modules
    assert not {"apache_beam", "hmmcore.estimation"} & set(modules)
