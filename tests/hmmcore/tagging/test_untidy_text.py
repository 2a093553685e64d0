"""Text as people really have it, through models of real corpora."""

import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treebanks
from hmmcore import Tagger, train
from hmmcore.errors import InputError
from real import batches, trained

casings = runpy.run_path(Path(__file__).parents[3] / "benchmarks/recasing.py")["casings"]
HIDDEN = "\xad\u200e\u200f\u2060\u200d\ufe0f"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def english(corpora):
    return Tagger(trained(corpora, "en_ewt"))


def shown(tagger, text):
    return " ‖ ".join(" ".join(word for word, _ in each) for each in tagger.tag_text(text))


def tags_of(tagger, text):
    return dict(pair for sentence in tagger.tag_text(text) for pair in sentence)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I cannot go.", "I can not go ."),
        ("I don´t know", "I do n´t know"),
        (
            "Thanks @pat_example for the #garden tips :-)",
            "Thanks @pat_example for the #garden tips :-)",
        ),
        ("We love 🇧🇷🇵🇹 😄😄", "We love 🇧🇷 🇵🇹 😄 😄"),
        (
            "[https://example.org](https://example.org/b)",
            "[ https://example.org ] ( https://example.org/b )",
        ),
        ("See www.example.com/cats, too", "See www.example.com/cats , too"),
        ("It rose by .5 points.", "It rose by .5 points ."),
        ("The commit-\ntee is well-\nknown.", "The committee is well - known ."),
        ("The commit\xad\r\ntee is well\xad\nknown.", "The committee is well\xad known ."),
        ("He moved to Mich. in May.", "He moved to Mich . in May ."),
        ("Moss et al. found it.", "Moss et al . found it ."),
        ("See Fig. 4 for details.", "See Fig . 4 for details ."),
        ("See pp. 4-5 for details.", "See pp . 4 - 5 for details ."),
        ("Moss et al. (2020) found it.", "Moss et al . ( 2020 ) found it ."),
        ("She was _not_ there.", "She was _ not _ there ."),
        ("Itʼs late", "It ʼs late"),
        (
            "You need:\n(a) Buy the flour\n(b) Heat it all",
            "You need : ‖ ( a ) Buy the flour ‖ ( b ) Heat it all",
        ),
        ("I think… that it works.", "I think … that it works ."),
        ("The river is long.[4] It floods.", "The river is long . [ 4 ] ‖ It floods ."),
        ("They like it.² We stay.", "They like it . ² ‖ We stay ."),
        ("**Read this.** Then start.", "** Read this . ** ‖ Then start ."),
        (
            "You need:\n1. Buy the flour\n2. Heat the oven",
            "You need : ‖ 1 . Buy the flour ‖ 2 . Heat the oven",
        ),
        (
            "Mayor quits\nThe mayor left us after a row with\nLondon.",
            "Mayor quits ‖ The mayor left us after a row with London .",
        ),
        ("Storm Closes Schools As Rivers Rise", "Storm Closes Schools As Rivers Rise"),
        ("Τι κάνεις\u037e Καλά.", "Τι κάνεις \u037e ‖ Καλά ."),
        (
            "Thanks! ありがとうございます。 See you.",
            "Thanks ! ‖ ありがとうございます 。 ‖ See you .",
        ),
    ],
)
def test_words_and_sentences(english, text, expected):
    assert shown(english, text) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("en_ewt", "hun\xadgry un\xadtil se\xadven", {"un\xadtil": "ADP", "se\xadven": "NUM"}),
        ("en_ewt", "The ﬁrst ﬂy is ｎｏｔ here", {"ﬁrst": "ADJ", "ｎｏｔ": "PART"}),
        ("en_ewt", "Storm Closes Schools As Rivers Rise", {"Closes": "VERB", "Schools": "NOUN"}),
        (
            "en_ewt",
            "„Fine.“ It is ¥500 or ₹900 😄",
            {"„": "PUNCT", "¥": "SYM", "₹": "SYM", "😄": "SYM"},
        ),
        ("en_ewt", "Ask Zorblat99 about it", {"Zorblat99": "PROPN"}),
        ("en_ewt", "Net loss 381,391 vs profit 736,974", {"736,974": "NUM"}),
        ("tr_imst", "İŞTE BU İŞ İÇİN GELDİ.", {"İÇİN": "ADP"}),
        ("pt_bosque", 'Ele disse "sim" e “não” — ontem.', dict.fromkeys('"”—', "PUNCT")),
        ("pt_bosque", "O preço do pão subiu na cidade.", {"de": "ADP", "em": "ADP", "a": "DET"}),
        ("brown", 'She said "we will win', {'"': "``"}),
    ],
)
def test_tags(corpora, name, text, expected):
    found = tags_of(Tagger(trained(corpora, name)), text)
    assert {word: found.get(word) for word in expected} == expected


@pytest.mark.parametrize(
    ("name", "floor"), [("en_ewt", 94.6), ("pt_bosque", 95.1), ("tr_imst", 92.2)]
)
def test_dev_accuracy_holds_when_case_says_nothing(corpora, name, floor):
    tagger, gold = Tagger(trained(corpora, name)), batches(corpora, f"{name}-dev")
    sentences = [words for batch in gold for words in batch.word_lists()]
    tags = [batch.data[start:end].decode() for batch in gold for start, end in batch.tags.tolist()]
    for recase in casings(dotless=name == "tr_imst").values():
        found = tagger.predict([list(map(recase, words)) for words in sentences])
        right = sum(map(str.__eq__, (tag for each in found for tag in each), tags, strict=True))
        assert 100 * right / len(tags) >= floor


@settings(max_examples=60)
@given(st.sampled_from(treebanks.sentences_of("heldout")), st.randoms(use_true_random=False))
def test_invisible_and_variant_characters_change_nothing_and_are_kept(sentence, rng):
    def disguised(letter):
        if letter == " ":
            return letter
        wide = chr(ord(letter) + 0xFEE0) if letter.isascii() and rng.random() < 0.1 else letter
        return wide + rng.choice(HIDDEN) * (rng.random() < 0.15)

    def analysed(text):
        found = tagger.analyze_sents(tagger.splitter.sentences(text), layers="all")
        return "".join(word for each in found for word in each.words), [
            (e.tags, e.layers) for e in found
        ]

    tagger = Tagger(treebanks.model_of("english", treebanks.LAYERS))
    text = " ".join(word for word, _ in sentence).replace(" ,", ",").replace(" n't", "n't")
    untidy = "".join(map(disguised, text)).replace("fi", "ﬁ")
    assert analysed(untidy) == (untidy.replace(" ", ""), analysed(text)[1])


def test_a_joiner_that_a_script_needs_tells_words_apart():
    tagger = Tagger(train([[("نامه\u200cای", "A")], [("نامهای", "B")], [("ab\xadc", "C")]] * 3))
    assert tagger.predict([["نامه\u200cای"], ["نامهای"], ["\ufeffabc"]]) == [["A"], ["B"], ["C"]]


def test_capitals_are_read_as_the_corpus_spells_them():
    words = {"οδός": "A", "Οδός": "A", "ışık": "B", "işik": "C", "ılık": "B"}
    words |= {f"kırmızı{n}": "D" for n in "abcdefg"}
    tagger = Tagger(train([[pair] for pair in words.items()] * 9))
    assert tagger.predict([["ΟΔΟΣ"], ["IŞIK"], ["İŞİK"]]) == [["A"], ["B"], ["C"]]


def test_a_word_of_the_users_lexicon_stays_whole_and_keeps_its_tags():
    lexicon = {"approx.": ["ADV"], "don't": ["AUX"], "THE": ["NOUN"]}
    tagger = Tagger(treebanks.model_of("english"), lexicon)
    assert shown(tagger, "We don't need approx. ten.") == "We don't need approx. ten ."
    assert tags_of(tagger, "THE DOG IS HERE")["THE"] == "NOUN"


def test_a_listed_word_is_found_in_any_spelling_and_cuts_no_other():
    lexicon = {"U.S.": ["PROPN"], "café-bar": ["NOUN"], "New York": ["PROPN"]}
    tagger = Tagger(treebanks.model_of("english"), lexicon)
    text = "The cafe\u0301-b\xadar in New\nYork is in the U.S.A. now"
    assert tagger.splitter.sentences(text) == [
        ["The", "cafe\u0301-b\xadar", "in", "New York", "is", "in", "the", "U.S.A.", "now"]
    ]


def test_a_text_that_is_mostly_in_a_script_without_spaces_is_refused():
    with pytest.raises(InputError, match="without spaces"):
        Tagger(treebanks.model_of("english")).tag_text("So: 我爱北京天安门我爱北京天安门")
