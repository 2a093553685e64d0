"""Score gold words as they are written, and with a case that says nothing.

python benchmarks/case.py CORPORA [--split dev]
"""

import argparse

from accuracy import accuracies
from corpora import add_folder_argument, load, words_of
from recasing import casings

import hmmcore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add_folder_argument(parser)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    print(f"| Corpus | As written | {' | '.join(casings(False))} |\n|---|---|---|---|---|")
    for name in ("en_ewt", "pt_bosque", "tr_imst"):
        training, gold = (
            load(arguments.corpora, name, part) for part in ("train", arguments.split)
        )
        tagger, cells = hmmcore.Tagger(hmmcore.train(training)), []
        for recase in (str, *casings(dotless=name == "tr_imst").values()):
            found = tagger.predict([list(map(recase, words)) for words in words_of(gold)])
            cells.append(f"{accuracies(training, gold, found)[0]:.2f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
