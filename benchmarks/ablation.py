"""What each part of the default model is worth: dev accuracy with that part taken out.

python benchmarks/ablation.py CORPORA
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from unittest import mock

import numpy as np
from accuracy import accuracies
from corpora import Tagged, add_folder_argument, load, names_in, words_of

from hmmcore import Model, Settings, Tagger, train
from hmmcore.model import features
from hmmcore.model.rows import Backoff


def without(model: Model, *tables: str) -> Model:
    emptied = dict.fromkeys(tables, Backoff.empty())
    trigrams = emptied.pop("trigrams", model.transitions.trigrams)
    transitions = model.transitions._replace(trigrams=trigrams)
    return replace(model, transitions=transitions, context=model.context._replace(**emptied))


def variants(training: Tagged) -> Iterator[tuple[str, Model]]:
    """Tables are emptied in the trained model, so the others do not make up for them."""
    model = train(training)
    yield "the whole model", model
    for table in ("trigrams", "classes", "between", "leading", "pairs"):
        yield f"without `{table}`", without(model, table)
    yield "without any word's contexts", without(model, "neighbours", "between", "leading", "pairs")
    yield "bigrams, counts and guess alone", without(model, "trigrams", *model.context._fields)
    with mock.patch.object(features, "MAX_RELATIVES", 0):
        yield "without related forms", train(training)
    for count in (2000, "all"):
        yield f"`--whole-words {count}`", train(training, Settings(whole_words=count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_argument(parser)
    folder = parser.parse_args().corpora
    corpora = names_in(folder, "dev")
    rows: dict[str, list[float]] = {}
    for corpus in corpora:
        training, gold = load(folder, corpus, "train"), load(folder, corpus, "dev")
        for name, model in variants(training):
            predicted = Tagger(model).predict(words_of(gold))
            rows.setdefault(name, []).append(accuracies(training, gold, predicted)[0])
    print(f"| Model | {' | '.join(corpora)} | Mean |\n|{'---|' * (len(corpora) + 2)}")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{s:.2f}' for s in [*scores, np.mean(scores)])} |")


if __name__ == "__main__":
    main()
