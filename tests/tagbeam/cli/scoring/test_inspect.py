import pytest


@pytest.fixture
def paper(cli, tmp_path):
    corpus, path = tmp_path / "a.pos", tmp_path / "a.hmm"
    corpus.write_text("the/D dogs/N bark/V\nthe/D cats/N runs/V ./P\n")
    options = ["--preset", "paper", "--whole-words", 1, "--ending-length", 1, "--strategy", "a"]
    cli("train", corpus, "-o", path, *options)
    return path


def lines_of(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_overview_has_settings_corpus_smoothing_and_parameters(cli, paper):
    lines = lines_of(cli("inspect", paper))
    assert lines[:3] == [
        "Settings --preset paper --whole-words 1 --ending-length 1 --strategy A",
        "Corpus 7 words in 2 sentences",
        "Lexicon 6 words, 1 of them with counts of their own",
    ]
    assert lines[3].startswith("Good-Turing 6 of 25 tag bigrams were seen. The others share 33.3%")
    assert "Tags 4, for XPOS, the commonest first: D N V P" in lines
    # -s has two tags, -k and -. one each, and the words seen once have three.
    assert lines[-3:] == ["whole words' tags 1", "endings' tags 7", "Tag list entries 5"]


def test_a_word_shows_its_ending_and_the_result(cli, paper):
    assert lines_of(cli("inspect", paper, "--word", "runs")) == [
        "runs: number 6 by frequency. It is read as -s, within the tags it was seen with.",
        "Tag Own count -s Share ln p(w|t)",
        "V - 1 100.0% -0.693",
        "N - 2 - -",
    ]
    assert "read as the rarest words" in cli("inspect", paper, "--word", "fox").stdout


def test_a_text_keeps_its_spacing_and_punctuation(cli, paper):
    result = cli("inspect", paper, "--text", "the dogs  bite the café.")
    assert result.stdout == "the -s  -e the -é.\n"


def test_the_default_model_shows_its_guess(cli, model_path):
    assert "guess weights" in cli("inspect", model_path).stdout
    lines = lines_of(cli("inspect", model_path, "--word", "zorbling", "--text", "the zorbling"))
    assert lines[0] == "zorbling: not seen in training. It is guessed from its spelling."
    assert lines[1] == "Tag Own count Guess Share Tried"
    assert lines[-1] == "the [zorbling]"


def test_an_unquoted_text_and_an_empty_word_are_refused(cli, model_path):
    assert "quote a text" in cli("inspect", model_path, "--text", "two", "words", code=2).stderr
    assert "empty" in cli("inspect", model_path, "--word", "", code=2).stderr
