import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.errors import InputError
from hmmcore.kernels.vocabulary import pack
from hmmcore.splitting.splitter import Splitter


def splitter_of(words):
    return Splitter.untrained(pack(word.encode() for word in words.split()))


PARTED = splitter_of(". the , - do n't 's no dog bark it Mr. etc. :) mm e-mail l' és. 10th th")
JOINED = splitter_of(". the , do don't dog's well-known Mr. 1999. 12")


def split(splitter, text, **options):
    return " | ".join(" ".join(words) for words in splitter.sentences(text, **options))


@pytest.mark.parametrize(
    ("text", "parted", "joined"),
    [
        ("don't", "do n't", "don't"),
        ("DON’T", "DO N’T", "DON’T"),
        ("the cat's", "the cat 's", "the cat's"),
        ("l'eau", "l' eau", "l'eau"),
        ("long-haired e-mail", "long - haired e-mail", "long-haired e-mail"),
        ("375mm 27th", "375 mm 27th", "375mm 27th"),
        ("ok:)", "ok :)", "ok : )"),
        ("2001. május", "2001 . május", "2001. május"),
    ],
)
def test_the_lexicon_decides_where_words_end(text, parted, joined):
    assert (split(PARTED, text), split(JOINED, text)) == (parted, joined)


@pytest.mark.parametrize(
    "word",
    [
        "3.5",
        "1,000.25",
        "10\xa0000",
        "U.N.I.",
        "O'Brien",
        "https://example.org/a_(b)?c=d-e&f=1,2#g",
        "www.my-site.org/",
        "example.org/a-b",
        "first.last+x@my-mail.example.org",
        "👩\u200d💻",
    ],
)
def test_these_stay_whole_in_any_surroundings(word):
    for text in (f"({word}), it", f'"{word}" it', f"<{word}>", f"{word}, it"):
        assert word in PARTED.sentences(text)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Smith said no. The dog", "Mr. Smith said no . | The dog"),
        ("Mr.\nSmith\r\nwent\n \t\r\nhome", "Mr. Smith went | home"),
        ("dog etc. The end", "dog etc. | The end"),
        ('"Bark!" it said. "Why?!" Go...', '" Bark ! " it said . | " Why ?! " | Go ...'),
        ("the dog. it ran", "the dog . | it ran"),
        ("1. Bark", "1 . Bark"),
        ("It ran. «\xa0Go. » It did", "It ran . | « Go . » | It did"),
        ('"Oh! it ran." The dog', '" Oh ! it ran . " | The dog'),
        ('It ran. " Go , " it said', 'It ran . | " Go , " it said'),
        ("see example.org/a. Then", "see example.org/a . | Then"),
        ("\ufeff \n\x0c", ""),
    ],
)
def test_sentences_end_where_a_reader_ends_them(text, expected):
    assert split(PARTED, text) == expected


def test_a_line_can_be_made_a_sentence():
    assert split(PARTED, "It. It\nbark", sentence_per_line=True) == "It . It | bark"


def test_decomposed_accents_are_split_like_composed_ones_and_kept():
    text = unicodedata.normalize("NFD", "És. Café")
    assert split(PARTED, text) == text


@pytest.mark.parametrize("text", ["我爱北京天安门。", "これはペンです。", "ฉันกินข้าวแล้ว"])
def test_text_without_spaces_is_refused(text):
    with pytest.raises(InputError, match="cannot split"):
        PARTED.sentences(text)


@pytest.mark.parametrize("text", ["我 爱 北京 。", "the name is 中华人民共和国 in full"])
def test_segmented_text_and_a_quotation_are_not(text):
    assert split(PARTED, text) == text


def test_a_lexicon_alone_splits_its_own_script_and_joins_its_own_words():
    assert (
        split(splitter_of("。 我 爱 北京 天安门 天"), "我爱北京天安门。我爱")
        == "我 爱 北京 天安门 。 | 我 爱"
    )
    spaced = Splitter.untrained(pack(word.encode() for word in ("tôi", "học sinh", "học", "là")))
    assert spaced.sentences("tôi là học\r\n  sinh, học") == [["tôi", "là", "học sinh", ",", "học"]]


@pytest.mark.parametrize("line_end", ["\n", " \r\n  "])
def test_a_known_word_without_spaces_runs_over_a_line_break(line_end):
    text = "我爱北\n京\n天安\n门".replace("\n", line_end)
    assert split(splitter_of("。 我 爱 北京 天安门 天"), text) == "我 爱 北京 天安门"


def test_a_few_spaces_between_phrases_do_not_stop_the_splitting():
    assert (
        split(splitter_of("。 我 爱 北京 天安门 天"), "我 爱 我爱北京天安门")
        == "我 爱 我 爱 北京 天安门"
    )


def test_spaces_that_a_user_has_put_between_words_are_trusted():
    splitter = splitter_of("。 我 爱 北京 天安门 天")
    assert split(splitter, "我 爱 天津市 。") == "我 爱 天津市 。"


@given(st.text("aB1.,'-@:/ \n(é\u0301😀w"))
def test_every_visible_character_is_in_one_word(text):
    assert split(PARTED, text).replace("|", "").replace(" ", "") == "".join(text.split())
