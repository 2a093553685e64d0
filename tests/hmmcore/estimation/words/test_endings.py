import itertools
import math

import pytest

from hmmcore import Model, Settings, Tagger, train
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.estimation.words.endings import ALL_WORDS, with_settings
from hmmcore.inspection.words import explain
from hmmcore.text.lists import batch_of

# By frequency, then spelling: the (3), dogs (2), runs (2), barks, cats, sleep, sun, walks.
TEXT = ["the/D dogs/N sleep/V", "the/D sun/N runs/V", "the/D runs/N", "cats/N walks/V dogs/N"]
CORPUS = [[tuple(pair.split("/")) for pair in line.split()] for line in [*TEXT, "barks/V"]]


def paper(whole_words, strategy, length=1):
    return train(CORPUS, Settings("paper", whole_words, length, strategy))


def transition(before, tag):
    """p(tag | before), with # for the boundary.

    Of 17 bigrams, 3 kinds occur once. The counts of counts (3, 1, 4 for r = 1, 2, 3) do not fall,
    so no line is fitted: each count keeps 14/17, and unseen pairs share 3 by their tags' counts.
    """
    seen = {"#D": 3, "#N": 1, "#V": 1, "DN": 3, "NV": 3, "N#": 2, "VN": 1, "V#": 3}
    counts = {"D": 3, "N": 5, "V": 4, "#": 5}
    unseen = {a + b: counts[a] * counts[b] for a in counts for b in counts if a + b not in seen}
    adjusted = {pair: count * 14 / 17 for pair, count in seen.items()}
    adjusted |= {pair: 3 * weight / sum(unseen.values()) for pair, weight in unseen.items()}
    return adjusted[before + tag] / sum(adjusted[before + other] for other in counts)


# p(word | tag) with `the` and `dogs` whole. -s is N 2, V 3 without `dogs`, and N 4, V 3 with it.
# The words seen once, which stand for the uncounted -x, are N 2, V 3.
APART, FED, ONCE = {"N": 2 / 5, "V": 3 / 4}, {"N": 4 / 5, "V": 3 / 4}, {"N": 2 / 5, "V": 3 / 4}
LEXICAL = {
    "A": {"cats": {"N": 2 / 5}, "runs": APART, "hops": APART},
    "B": {"cats": {"N": 4 / 5}, "runs": FED, "hops": FED},
    "C": {"cats": APART, "runs": APART, "hops": APART},
    "D": {"cats": FED, "runs": FED, "hops": FED},
}


@pytest.mark.parametrize("strategy", "ABCD")
@pytest.mark.parametrize("text", ["the hops runs", "dogs cats", "runs the the fox hops", "hops"])
def test_the_path_and_score_are_those_of_equation_1(strategy, text):
    lexical = {"the": {"D": 3 / 3}, "dogs": {"N": 2 / 5}, "fox": ONCE, **LEXICAL[strategy]}
    words = text.split()

    def product(tags):
        steps = zip(words, ["#", *tags], tags, strict=False)
        return math.prod(lexical[w][tag] * transition(before, tag) for w, before, tag in steps)

    best = max(itertools.product(*(lexical[word] for word in words)), key=product)
    tagger = Tagger(Model.from_bytes(paper(2, strategy).to_bytes()))
    assert tagger.predict([words]) == [list(best)]
    (score,) = tagger.decode(batch_of([words])).scores
    assert score / SCALE == pytest.approx(math.log(product(best)), abs=1e-3)


def test_a_tie_in_frequency_goes_by_spelling_in_any_order_of_text():
    model = paper(2, "A")
    assert explain(model, "dogs").own
    assert not explain(model, "runs").own
    assert train(CORPUS[::-1], model.settings).to_bytes() == model.to_bytes()


def test_an_ending_is_letters_and_not_bytes():
    model = train([[("żółć", "N")], [("być", "V")]], Settings("paper", 0, 2, "C"))
    assert Tagger(model).predict([["xłć"], ["xyć"]]) == [["N"], ["V"]]


@pytest.mark.parametrize("cell", [(0, 1, "A"), (3, 2, "B"), (5, 6, "C"), ("all", 3, "D")])
def test_a_model_cut_from_all_words_is_the_one_that_training_gives(cell):
    settings = Settings("paper", *cell)
    cut = with_settings(train(CORPUS, ALL_WORDS), settings)
    assert cut.to_bytes() == train(CORPUS, settings).to_bytes()
