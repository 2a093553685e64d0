"""tagbeam and the trainable taggers on PyPI, behind one interface. Each needs the `bench` extra."""

import os
import pickle
import random
from collections.abc import Callable
from pathlib import Path

from corpora import Tagged, tags_of, words_of

import hmmcore

Predict = Callable[[list[list[str]]], list[list[str]]]
# Trains on some sentences, and gives a function to tag with and one to save the model.
Train = Callable[[Tagged, Path], tuple[Predict, Callable[[], object]]]


def tagbeam(sentences: Tagged, path: Path) -> tuple[Predict, Callable[[], object]]:
    model = hmmcore.train(sentences)
    return lambda text: hmmcore.Tagger(model).predict(text), lambda: model.save(path)


def fit_rustling(sentences: Tagged):
    """rustling's own model, on one thread. Its `predict` gives positions in the sorted tags."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    from rustling.hmm import HiddenMarkovModel

    model = HiddenMarkovModel(n_states=1, gamma=0.01)
    model.fit(words_of(sentences), tags_of(sentences))
    return model


def rustling(sentences: Tagged, path: Path) -> tuple[Predict, Callable[[], object]]:
    model = fit_rustling(sentences)
    names = sorted({tag for sentence in sentences for _, tag in sentence})

    def predict(text: list[list[str]]) -> list[list[str]]:
        return [[names[tag] for tag in tags] for tags in model.predict(text)]

    return predict, lambda: model.save(str(path))


def _nltk(tagger, parameters: object, path: Path) -> tuple[Predict, Callable[[], object]]:
    return (
        lambda text: tags_of([tagger.tag(words) for words in text]),
        lambda: path.write_bytes(pickle.dumps(parameters)),
    )


def tnt(sentences: Tagged, path: Path) -> tuple[Predict, Callable[[], object]]:
    from nltk.tag.tnt import TnT

    tagger = TnT()
    tagger.train(sentences)
    return _nltk(tagger, tagger, path)


def perceptron(sentences: Tagged, path: Path) -> tuple[Predict, Callable[[], object]]:
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train(list(sentences))
    return _nltk(tagger, (tagger.model.weights, tagger.tagdict, tagger.classes), path)


def _crf_features(words: list[str]) -> list[list[str]]:
    """The word, two neighbours on each side, affixes, case, digit and hyphen."""
    padded = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    return [
        [
            "bias",
            *(f"w{offset}={padded[at + offset]}" for offset in range(5)),
            *(f"end={padded[at + 2][-size:]}" for size in range(1, 5)),
            *(f"start={padded[at + 2][:size]}" for size in range(1, 4)),
            f"title={word.istitle()}",
            f"upper={word.isupper()}",
            f"digit={any(map(str.isdigit, word))}",
            f"hyphen={'-' in word}",
        ]
        for at, word in enumerate(words)
    ]


def crfsuite(sentences: Tagged, path: Path) -> tuple[Predict, Callable[[], object]]:
    import pycrfsuite

    settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 80}
    trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
    for words, tags in zip(words_of(sentences), tags_of(sentences), strict=True):
        trainer.append(_crf_features(words), tags)
    trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return lambda text: [tagger.tag(_crf_features(words)) for words in text], lambda: None


TAGGERS: dict[str, Train] = {
    train.__name__: train for train in (tagbeam, rustling, tnt, perceptron, crfsuite)
}
