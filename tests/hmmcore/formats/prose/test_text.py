import re

import pytest

from hmmcore.errors import InputError

UPOS = ("NOUN", "VERB")


def test_text_becomes_conllu(tag):
    assert tag("my news.txt", "\ufeffDogs\r\n  bark.\n\nHi", UPOS) == (
        "# newdoc id = my%20news\n# newpar\n# sent_id = my%20news-3\n# text = Dogs bark.\n"
        "1\tDogs\t_\tNOUN\t_\t_\t_\t_\t_\t_\n"
        "2\tbark\t_\tVERB\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        "3\t.\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
        "# newpar\n# sent_id = my%20news-18\n# text = Hi\n"
        "1\tHi\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
    )


@pytest.mark.parametrize("model", [{"tags": ("NN", "X")}, {"tags": ("NN",), "column": "xpos"}])
def test_tags_outside_upos_go_to_xpos(tag, model):
    assert "1\tHi\t_\t_\tNN\t" in tag("x.txt", "Hi", **model)


def test_unsegmented_text_is_refused_with_its_line(tag):
    with pytest.raises(InputError, match=r"^x\.txt:3: .*cannot split"):
        tag("x.txt", "Hi\n\n我爱北京天安门。我爱北京天安门。")


def test_a_long_unsegmented_line_is_refused(tag):
    with pytest.raises(InputError, match="cannot split"):
        tag("x.txt", "Hi\n" + "我们今天去北京看长城，然后回家吃饭。" * 2000)


def test_conllu_is_taken_for_prose_only_on_request(tag):
    row = "1\tHi" + "\t_" * 8
    with pytest.raises(InputError, match="--format conllu"):
        tag("x.txt", row)
    assert "# text = 1 Hi _" in tag("x.txt", row, format="text")


def test_it_cannot_be_trained_on(read):
    with pytest.raises(InputError, match="untagged text"):
        read("x.txt", "Dogs bark.", format="text")


def test_a_stray_tag_does_not_move_the_others(tag):
    assert "1\tHi\t_\tNOUN\t_\t" in tag("x.txt", "Hi", (*UPOS, "Noun"))


def test_files_of_different_names_have_different_sentence_ids(tag):
    names = ["d/news.TXT.txt", "news.txt", "news.1.txt", "news.de", "a b.txt", "a_b.txt", "é&.txt"]
    ids = [re.findall("sent_id = (.*)", tag(name, "Hi", format="text"))[0] for name in names]
    assert ids == ["news.TXT-0", "news-0", "news.1-0", "news.de-0", "a%20b-0", "a_b-0", "é%26-0"]
