import json
import re

import pytest

WORDS = ["The", "blorf"]


@pytest.fixture
def tag(cli, tmp_path, model_path):
    def tag(name, text, *flags, code=0):
        (tmp_path / name).write_bytes(text.encode())
        result = cli("tag", tmp_path / name, "-m", model_path, *flags, code=code)
        return result.stderr if code else result.stdout_bytes.decode()

    return tag


@pytest.fixture
def found(tagger):
    return tagger.analyze(WORDS, n_best=2)


@pytest.fixture
def shown(found):
    return [f"{min(confidence, 0.9999):.4f}" for confidence in found.confidences]


def row(number, word, tag="_", misc="_"):
    return f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\r\n"


def test_conllu_keeps_other_items_and_replaces_its_own(tag, found, shown):
    head, span = "\ufeff# text = x\r\n", row("1-2", "Theblorf")
    old = "UnknownWord=Yes|A=1|TagConfidence=0.5|MyTagConfidence=2"
    text = head + "# n_best_9 = 0.1 X X\r\n" + span + row(1, "The", misc=old) + row(2, "blorf")
    flags = "--confidence", "--n-best", 2
    tagged = tag("a.conllu", text, *flags)
    notes = [
        f"# n_best_{rank} = {each.probability:.4g} {' '.join(each.tags)}\r\n"
        for rank, each in enumerate(found.n_best, 1)
    ]
    assert tagged.splitlines(True) == [
        head,
        *notes,
        span,
        row(1, "The", found.tags[0], f"A=1|MyTagConfidence=2|TagConfidence={shown[0]}"),
        row(2, "blorf", found.tags[1], f"TagConfidence={shown[1]}|UnknownWord=Yes"),
    ]
    assert tag("a.conllu", tagged, *flags) == tagged


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The\nblorf", "The\t{}\t{}\tknown\nblorf\t{}\t{}\tunknown"),
        ("The X a\nblorf X b\n", "The {} {} known a\nblorf {} {} unknown b\n"),
        ("The\t\tX\nblorf\tX\n", "The\t{}\t{}\tknown\nblorf\t{}\t{}\tunknown\n"),
        (
            "word\tpos\tlemma\nThe\t\ta\nblorf\tX\tb\n",
            "word\tpos\tconfidence\tunknown\tlemma\n"
            "The\t{}\t{}\tknown\ta\nblorf\t{}\t{}\tunknown\tb\n",
        ),
    ],
)
def test_columns_get_two_more_after_the_tag_once(tag, found, shown, text, expected):
    tagged = tag("a.tsv", text, "--confidence")
    assert tagged == expected.format(found.tags[0], shown[0], found.tags[1], shown[1])
    assert tag("a.tsv", tagged, "--confidence") == tagged


def test_json_gets_fields_and_a_text_s_sequences_say_where_they_start(tag, found, shown):
    records = [{"tokens": WORDS, "id": 1}, {"tokens": []}, {"text": "It ran. It sat."}]
    flags = "--confidence", "--n-best", 2
    tagged = tag("a.jsonl", "\n".join(map(json.dumps, records)), *flags)
    listed, empty, text = map(json.loads, tagged.splitlines())
    assert (listed["confidences"], listed["unknown"]) == (list(map(float, shown)), [False, True])
    for written, each in zip(listed["n_best"], found.n_best, strict=True):
        assert written.pop("tags") == each.tags
        assert list(written.values()) == pytest.approx(each[1:], rel=1e-3)
    assert empty["n_best"] == empty["confidences"] == []
    assert [each["start"] for each in text["n_best"]] == [0, 0, 3, 3]
    *lists, last = tagged.splitlines(True)
    assert tag("a.jsonl", "".join(lists), *flags) == "".join(lists)
    assert tag("a.jsonl", last, *flags, "--field", "text") == last


@pytest.mark.parametrize(
    ("format", "flags"),
    [("conllu", ["--n-best", 3]), ("jsonl", ["--n-best", 3]), ("columns", [])],
)
def test_a_new_file_is_as_one_tagged_in_place(tag, format, flags):
    flags = ["--confidence", *flags]
    new = tag("a.txt", "The blorf ran. It sat, too.", "--output-format", format, *flags)
    assert len(re.findall(r"0\.\d{4}", new)) >= 9
    assert tag("b", new, "--format", format, *flags) == new


def test_no_probability_is_written_as_zero(tag):
    text, flags = "the blorf zib wug " * 1250, ("--n-best", 1, "--output-format")
    assert re.search(r"# n_best_1 = [1-9]\.\d+e-\d{3,} ", tag("a.tok", text, *flags, "conllu"))
    assert json.loads(tag("a.tok", text, *flags, "jsonl"))["n_best"][0]["probability"] is None


@pytest.mark.parametrize(
    ("name", "text", "flags", "code", "message"),
    [
        ("a.tok", "a", ["--confidence"], 2, "--output-format conllu|columns|jsonl"),
        ("a.tsv", "a", ["--n-best", 2], 2, "--output-format conllu|jsonl"),
        ("a.txt", "a", ["--n-best", 0], 2, "from 1 to 100"),
        ("a.conllu", row(1, "a"), ["--confidence", "--tag-column", 10], 1, "MISC"),
        (
            "a.tsv",
            "a\n" * 5001,
            ["--n-best", "1", "--output-format", "jsonl"],
            1,
            "more than 5,000 words",
        ),
        (
            "a.jsonl",
            json.dumps({"text": "It ran. " * 7000}),
            ["--n-best", 100],
            1,
            "2,000,000 tags",
        ),
        ("a.jsonl", '{"tokens": ["a"], "n_best": [1]}', ["--n-best", 2], 1, "overwrite"),
        ("a.jsonl", '{"tokens": ["a"], "confidences": [1]}', ["--confidence"], 1, "overwrite"),
        ("a.tok", "a", ["--lexicon", "no.lex"], 1, "no.lex: cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_written_is_refused(tag, name, text, flags, code, message):
    assert message in tag(name, text, *flags, code=code)


def test_a_folder_gets_what_standard_output_does_for_each_lexicon(cli, text, model_path, tmp_path):
    lexicon, out = tmp_path / "my.lex", tmp_path / "out"
    command = ["tag", text, "-m", model_path, "--lexicon", lexicon, "--confidence", "--n-best", 2]
    command += ["--output-format", "conllu"]
    for allowed in ("VERB", "ADV"):
        lexicon.write_text(f"the {allowed}\n")
        cli(*command, "-o", out, "--overwrite", "--shard-size", 2000)
        written = "".join(part.read_text("utf-8") for part in sorted(out.glob("text*")))
        assert written == cli(*command).stdout
        assert set(re.findall(r"\tthe\t_\t(\w+)", written)) == {allowed}


def test_evaluate_obeys_a_lexicon_and_names_a_bad_line(cli, model_path, tmp_path):
    gold, lexicon = tmp_path / "gold.pos", tmp_path / "my.lex"
    gold.write_text("the/VERB dog/ADV\n")
    lexicon.write_text("the VERB\ndog ADV\n")
    command = "evaluate", gold, "-m", model_path, "--json", "--lexicon", lexicon
    assert json.loads(cli(*command).stdout)["accuracy"] == 1
    lexicon.write_text("the VERB\ndog NN\n")
    assert "my.lex:2: the model has no tag 'NN'" in cli(*command, code=1).stderr


@pytest.mark.parametrize(
    ("name", "text", "extras"),
    [
        ("a.conllu", "# a\r\n" + row(1, "The", misc="A=1") + row(2, "blorf"), ["--n-best", 2]),
        ("a.jsonl", '{"tokens": ["The", "blorf"], "id": 1}\n{"tokens": []}\n', ["--n-best", 2]),
        ("a.jsonl", '{"text": "It ran. It sat."}\n', ["--n-best", 2]),
        ("a.tsv", "The\nblorf", []),
        ("a.tsv", "word\ttag\n", []),
        ("a.tsv", "The X a\nblorf X b\n", []),
        ("a.tsv", "word\tpos\tlemma\r\nThe\t\ta\r\n\r\nblorf\tX\t\r\n", []),
    ],
)
def test_tagging_again_leaves_only_what_it_is_asked_for(tag, name, text, extras):
    earlier = tag(name, text, "--confidence", *extras)
    for flags in ([], ["--confidence"], extras):
        same_words = [*flags, *["--field", "text"] * ('"text"' in text)]
        assert tag(name, earlier, *same_words) == tag(name, text, *flags)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.conllu",
            "# n_best_1 = ask Jo\n"
            + row(1, "The", "DET", "MyTagConfidence=0.9312|UnknownWord=Yes")
            + row(2, ".", "PUNCT", "TagConfidence=0.5"),
        ),
        ("a.tsv", "The\tDET\t0.9312\tyes\n.\tPUNCT\t0.high\tknown\n"),
        ("a.tsv", "word\ttag\tscore\tstatus\nThe\tDET\t0.9312\tknown\n"),
        ("a.tsv", "word\ttag\tconfidence\tunknown\nThe\tDET\thigh\tno\n"),
        ("a.jsonl", '{"tokens": ["The"], "tags": ["DET"], "confidences": [0.5], "n_best": [1]}'),
        ("a.jsonl", '{"tokens": ["The"], "tags": ["DET"], "confidences": [1], "unknown": ["a"]}'),
        (
            "a.jsonl",
            '{"tokens": ["The"], "tags": ["DET"], "xpos": ["DT"], "confidences": [0.5], '
            '"unknown": [false]}',
        ),
    ],
)
def test_what_only_looks_like_an_earlier_result_stays(tag, name, text):
    assert tag(name, text) == text


def test_headed_columns_go_from_every_row_or_from_none(tag):
    text = "word\ttag\tconfidence\tunknown\tn\nThe\tX\t0.93\tknown\t1\n.\t\t\t\t2\n"
    assert tag("a.tsv", text) == "word\ttag\tn\nThe\tDET\t1\n.\tPUNCT\t2\n"
    assert "a.tsv:2: the columns" in tag(
        "a.tsv", text.replace("n\n", "n\na\tX\t1\tno\t0\n"), code=1
    )
    assert "a.tsv:4: the columns" in tag("a.tsv", text + "a\tX\thigh\tno\t3\n", code=1)


@pytest.mark.parametrize("number", [3, 6, 8, 10])
def test_a_model_of_another_column_writes_and_scores_there(cli, tmp_path, number):
    def rows(*values):
        cells = [[str(n), word, *"________"] for n, word in enumerate(WORDS, 1)]
        for each, value in zip(cells, values, strict=True):
            each[number - 1] = value
        return "".join("\t".join(each) + "\n" for each in cells) + "\n"

    gold, blank, text, model = (tmp_path / name for name in ("g.conllu", "b.conllu", "t.tok", "m"))
    gold.write_text(rows("Definite=Def", "Number=Sing") * 3)
    blank.write_text(rows("_", "Number=Sing"))
    text.write_text(" ".join(WORDS))
    cli("train", gold, "--tag-column", number, "-o", model)
    expected = rows("Definite=Def", "Number=Sing")
    assert cli("tag", blank, "-m", model).stdout == expected
    assert cli("tag", text, "-m", model, "--output-format", "conllu").stdout.endswith(expected)
    assert json.loads(cli("evaluate", gold, "-m", model, "--json").stdout)["accuracy"] == 1
