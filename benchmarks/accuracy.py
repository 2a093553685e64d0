"""Train and score tagbeam and its peers on every corpus in a folder, with gold tokens.

    python benchmarks/accuracy.py CORPORA [--split dev] [--only en_ewt:xpos] [--taggers tagbeam,tnt]

Training is timed from Python lists, in CPU seconds.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from corpora import Tagged, add_folder_argument, load, names_in, words_of
from peers import TAGGERS

# A CRF's time grows with the square of the tag set, to hours on Brown.
_MOST_CRF_TAGS = 100


def accuracies(training: Tagged, gold: Tagged, predicted: list[list[str]]) -> list[float]:
    """In percent: of all words, of those that training saw, and of the others."""
    seen = {word for sentence in training for word, _ in sentence}
    right, known = np.array(
        [
            (tag == guess, word in seen)
            for sentence, guesses in zip(gold, predicted, strict=True)
            for (word, tag), guess in zip(sentence, guesses, strict=True)
        ]
    ).T
    return [100 * part.mean() for part in (right, right[known], right[~known])]


def measure(tagger: str, training: Tagged, gold: Tagged) -> str:
    tags = {tag for sentence in training for _, tag in sentence}
    if tagger == "crfsuite" and len(tags) > _MOST_CRF_TAGS:
        return "not run | | | |"
    with tempfile.TemporaryDirectory() as folder:
        TAGGERS[tagger](training[:20], Path(folder, "warm-up"))
        started = time.process_time()
        predict, save = TAGGERS[tagger](training, Path(folder, "model"))
        seconds = time.process_time() - started
        save()
        size = sum(path.stat().st_size for path in Path(folder).glob("model*"))
        scores = accuracies(training, gold, predict(words_of(gold)))
    return " | ".join(f"{score:.2f}" for score in scores) + f" | {seconds:.1f} | {size / 1e6:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--split", default="test")
    parser.add_argument("--only", help="corpora, with commas between")
    parser.add_argument("--taggers", default=",".join(TAGGERS), help="default: %(default)s")
    arguments = parser.parse_args()
    folder, split = arguments.corpora, arguments.split

    print("| Corpus | Tagger | All % | Known % | Unknown % | Training s | Model MB |")
    print("|---|---|---|---|---|---|---|")
    for corpus in arguments.only.split(",") if arguments.only else names_in(folder, split):
        training, gold = load(folder, corpus, "train"), load(folder, corpus, split)
        for tagger in arguments.taggers.split(","):
            print(f"| {corpus} | {tagger} | {measure(tagger, training, gold)} |", flush=True)


if __name__ == "__main__":
    main()
