import re

import pytest

from hmmcore.errors import InputError

UPOS, SMALL = ("NOUN", "VERB"), ("nn", "vb", "nn-tl")


def conllu(lemma="_", fourth="_", head="_", misc="_"):
    return f"1\tDogs\t{lemma}\t{fourth}\t_\t_\t{head}\t_\t_\t{misc}\n"


@pytest.mark.parametrize("tags", [UPOS, SMALL])
@pytest.mark.parametrize(
    "text",
    [
        "1\tDogs bark loudly.\n",
        "Dogs\tdog\nran\trun\n",
        "Dogs\tDOG\nbarked\tBARK\n",
        "Dogs 12\nran 7\n",
        "word\tfrequency\nDogs\t12\n",
        "Dogs\t犬\n",
        "Jo\tB-PER\nran\tO\n",
        "text\tlabel\nGood.\tSPAM\n",
        "text\ttags\nGood.\tsport\n",
        "word\tpos\nDogs\t12\n",
        "Dogs\t_\n\nran\tsee above\n",
    ],
)
def test_a_column_of_other_data_is_refused_and_a_new_one_keeps_it(tag, text, tags):
    with pytest.raises(InputError, match=r"column 2 .*overwrite it.*ass --tag-column 3 to put"):
        tag("x.tsv", text, tags)
    assert (
        re.sub(rf"(?m)[ \t]({'|'.join(tags)})$", "", tag("x.tsv", text, tags, tag_column=3)) == text
    )


@pytest.mark.parametrize("options", [{}, {"tag_column": 2}])
@pytest.mark.parametrize("header", ["", "word\ttag\n"])
@pytest.mark.parametrize(("tags", "later"), [(UPOS, "cats\tKatzen\n"), (SMALL, "cats\tcat\n" * 20)])
def test_later_rows_of_other_data_are_refused(tag, tags, later, header, options):
    with pytest.raises(InputError, match=r"^x\.tsv:10[12]: column 2"):
        tag("x.tsv", header + f"a\t{tags[0]}\n" * 100 + later, tags, **options)


@pytest.mark.parametrize(
    ("tags", "old"),
    [
        (UPOS, ["VERB", "Noun", "VE", "", "_", "-", "?", "TODO", "n/a", "<unk>"]),
        (UPOS, ["NNS", "PRP$", "-LRB-", "NN1", '","']),
        (SMALL, ["nn", "vb", "vbz", "vb-tl"]),
    ],
)
def test_tags_and_placeholders_are_replaced(tag, tags, old):
    text = "".join(f"a\t{cell}\n\n" for cell in old)
    assert tag("x.tsv", text, tags) == f"a\t{tags[0]}\n\n" * len(old)


def test_any_tag_set_is_replaced_where_the_header_or_the_user_says_it_is_one(tag):
    text, tagged = "Dogs\tnns\nbark\tvb\n", "Dogs\tNOUN\nbark\tVERB\n"
    assert tag("x.tsv", "word\tpos\n" + text, UPOS) == "word\tpos\n" + tagged
    for header in ("", "word\tlabel\n"):
        with pytest.raises(InputError, match="or --tag-column 2 if"):
            tag("x.tsv", header + text, UPOS)
        assert tag("x.tsv", header + text, UPOS, tag_column=2) == header + tagged


@pytest.mark.parametrize("header", ["", "word\tlemma\n"])
def test_lemmas_are_kept_even_from_a_numbered_column(tag, header):
    with pytest.raises(InputError, match="holds 'dog'"):
        tag("x.tsv", header + "Dogs\tdog\nbarked\tbark\n", UPOS, tag_column=2)


@pytest.mark.parametrize("number", [3, 7, 10])
def test_a_column_of_conllu_is_filled_only_if_it_is_free(tag, number):
    text = conllu(lemma="dog", head="0", misc="SpaceAfter=No")
    with pytest.raises(
        InputError, match=rf"^x\.conllu:3: column {number} .*Leave out --tag-column"
    ):
        tag("x.conllu", conllu() + "\n" + text, UPOS, tag_column=number)
    filled = tag("x.conllu", conllu(), UPOS, tag_column=number)
    assert filled.split()[number - 1] == "NOUN"
    assert tag("x.conllu", filled, UPOS, tag_column=number) == filled


def test_a_model_of_misc_overwrites_other_items_only_on_request(tag):
    text = conllu(misc="SpaceAfter=No")
    with pytest.raises(InputError, match="Pass --tag-column 10"):
        tag("x.conllu", text, column="misc")
    assert tag("x.conllu", text, column="misc", tag_column=10) == conllu(misc="A")


def test_a_table_of_ten_columns_is_not_taken_for_conll_x(tag):
    assert tag("x.tsv", conllu(fourth="n", head="0"), UPOS) == conllu(fourth="NOUN", head="0")
    for text in (conllu(fourth="Paris", head="France"), conllu(fourth="Dogs bark.")):
        with pytest.raises(InputError, match="column 4 holds"):
            tag("x.tsv", text, UPOS)


@pytest.mark.parametrize(
    "line", ["and/or he/she either/or", "12/05/2020", "https://a.org/b", "a/NOUN ./VERB and/or"]
)
def test_prose_with_slashes_is_not_cut_short(tag, line):
    with pytest.raises(InputError, match=r"after '/' is not a tag.*--format tokens"):
        tag("x.pos", line, UPOS)
    assert re.sub("/NOUN$", "", tag("x.pos", line, UPOS, format="tokens")).endswith(
        line.split()[-1]
    )


def test_wordtag_of_another_set_is_retagged(tag):
    assert tag("x.pos", "\n\tDogs/nns bark/vb ./.\nNo/rb") == "\n\tDogs/A bark/B ./A\nNo/A"
    with pytest.raises(InputError, match="--tag-column 2"):
        tag("x.pos", "No/rb")
    assert tag("x.pos", "No/rb", tag_column=2) == "No/A"


def test_tags_that_refine_the_models_are_replaced(tag):
    text = "a/nn b/vb ./.\nc/vb-hl d/fw-nn e/vb-hl\n"
    assert tag("x.pos", text, SMALL) == "a/nn b/vb ./nn-tl\nc/nn d/vb e/nn-tl\n"


def test_entity_labels_without_their_prefixes_are_not_overwritten(tag):
    with pytest.raises(InputError, match="column 2 holds 'O'"):
        tag("x.tsv", "John\tPER\nlives\tO\nin\tO\nParis\tLOC\n")
