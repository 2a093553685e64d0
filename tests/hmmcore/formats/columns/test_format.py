import pytest

from hmmcore.errors import InputError

SENTENCES = [[("Dogs", "N"), ("bark", "V")], [("#", "S")]]


@pytest.mark.parametrize(
    "text",
    [
        "Dogs\tN\nbark\tV\n\n#\tS\n",
        "Dogs N\nbark   V\n\n  # S\n",
        "Dogs\tN\nbark V\n\t\n# \t S\t\n",
        "Dogs\tN\tdog\nbark\tV\n\n#\tS\t\tx\n",
        "-DOCSTART- -X- O O\n\nDogs N B O\nbark V I O\n-DOCSTART- -X- O O\n# S O O\n",
        "word\ttag\nDogs\tN\nbark\tV\n\n#\tS\n",
        "\nToken POS\n\nDogs N\nbark V\n\n# S\n",
        "id\tform\tlemma\tupos\n1\tDogs\tdog\tN\n2\tbark\tbark\tV\n\n1\t#\t#\tS\n",
        "%% TnT's comment\nDogs\t\t\tN\n%% another\nbark\t\tV\n\n#\tS\n",
        '<doc id="1">\n<s>\nDogs\tN\n<g/>\nbark\tV\n</s>\n<s n="2">\n#\tS\n</s>\n</doc>\n',
    ],
)
def test_layouts_give_the_same_sentences(read, text):
    assert read("x.tsv", text) == SENTENCES


def test_markup_with_a_tag_is_a_word(read):
    assert read("x.tsv", "<s>\tX\n%%\tY\n") == [[("<s>", "X"), ("%%", "Y")]]


def test_cells_that_a_spreadsheet_had_to_quote_are_unquoted(read):
    text = 'a\tX\n""""\t"\n","\t","\n"5\'9"""\tX\n"\tX\n""\tX\n"b"\tX\n'
    ((_, *rows),) = read("x.tsv", text)
    assert rows[:2] == [('"', '"'), (",", ",")]
    assert [word for word, _ in rows[2:]] == ["5'9\"", '"', '""', '"b"']


def test_only_the_first_row_can_be_a_header(read):
    assert read("x.tsv", "a\tX\n\nword\tPOS\n") == [[("a", "X")], [("word", "POS")]]


def test_the_tag_column_can_be_chosen(read):
    assert read("x.conll", "a X B\nb Y I\n", tag_column=3) == [[("a", "B"), ("b", "I")]]


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        ("a\n10 000\n\nb", "a\tA\n10 000\tB\n\nb\tA"),
        ("a \r\nb\t\r\n", "a\tA \r\nb\tB\r\n"),
        ("a\tOLD\tlemma\nb\n", "a\tA\tlemma\nb\tB\n"),
        ("-DOCSTART- -X- O\na  OLD O\nb _ O\n", "-DOCSTART- -X- O\na  A O\nb B O\n"),
        ("<s>\na\n<b>\n<3\n</s>\n%% c\nd\n", "<s>\na\tA\n<b>\n<3\tB\n</s>\n%% c\nd\tA\n"),
        ("a\t\tOLD\nb\tOLD\n", "a\t\tA\nb\tB\n"),
        ("a\t\tlemma\nb\t\tlemma\n", "a\tA\tlemma\nb\tB\tlemma\n"),
        ("word\ttag\na\tX\n", "word\ttag\na\tA\n"),
        ("word\tlemma\nran\trun\n", "word\tlemma\nran\trun\tA\n"),
    ],
)
def test_tagging_fills_or_adds_the_tag_column_and_keeps_the_rest(tag, text, tagged):
    assert tag("x.tsv", text) == tagged


def test_a_new_column_is_joined_as_the_others_are(tag):
    assert tag("x.tsv", "a x\nb\ty\n", tag_column=3) == "a x A\nb\ty\tB\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tX\nb\n", "2: 'b' has no tag in column 2"),
        ("a\tX\nb\t\n", "2: .* has no tag in column 2"),
        ("a\nb\n", "1: .*untagged text"),
        ("a\tX\n\tY\n", "2: .* has no word"),
        ("a X\nb Y\n10 000 NUM\n", "3: expected 2 columns .* found 3"),
        ("word,tag\na,X\n,\nb,Y\n", "1: .*comma- or semicolon-separated"),
        ("a; X\nb; Y\n", "1: .*comma- or semicolon-separated"),
        ('"a"\t"X"\n"b"\t"Y"\n', "1: .*quotation marks"),
        ("1 a X\n2 b Y\n", "1: the first column numbers the words"),
        ("a\tX\n" * 1001, "1: the file has no sentence breaks"),
    ],
    ids=lambda value: value[:30],
)
def test_what_would_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"^x\.tsv:{message}"):
        read("x.tsv", text)


def test_part_of_a_word_is_not_overwritten_in_a_list_that_starts_with_two(tag):
    with pytest.raises(InputError, match="use tabs"):
        tag("x.tsv", "New York\n\nbig\n")


def test_one_named_tag_set_never_stands_in_for_the_other(read, tag):
    for there, wanted in (("upos", "xpos"), ("xpos", "upos")):
        text = f"form\t{there}\nDogs\tN\n"
        with pytest.raises(InputError, match=f"no column {wanted}. Pass --tag-column {there}"):
            read("x.tsv", text, tag_column=wanted)
        assert read("x.tsv", text) == read("x.tsv", text, tag_column=there) == [[("Dogs", "N")]]
        both = f"form\t{there}\t{wanted}\nDogs\tN\tA\n"
        assert tag("x.tsv", text, tag_column=wanted) == tag("x.tsv", text, column=wanted) == both
        assert tag("x.tsv", both, column=wanted) == both


def test_an_xpos_model_is_not_scored_on_upos(read):
    with pytest.raises(InputError, match="no column xpos"):
        read("x.tsv", "form\tupos\nDogs\tN\n", default_column="xpos")
